"""Components that tests put into a real crawl, as a user would."""

import asyncio
import json
import os
import signal
import socket
import time
from ipaddress import IPv4Address

from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest

import titlespider.parallel.parsers
import titlespider.spiders.titles


class StubNetwork:
    """Names come from $STUB_NAMES alone, and 127.9.x.x passes for the public internet."""

    def __init__(self):
        names = json.loads(os.environ.get("STUB_NAMES", "{}"))
        real_lookup, really_global = socket.getaddrinfo, IPv4Address.is_global.fget

        def look_up(host, port, *args, **options):
            if host.startswith("slow"):
                time.sleep(1)
                host = "slow.test"
            addresses = [host] if host == "127.0.0.1" else names.get(host)
            if not addresses:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
            options["flags"] = socket.AI_NUMERICHOST
            return [each for a in addresses for each in real_lookup(a, port, *args[:2], **options)]

        socket.getaddrinfo = look_up
        IPv4Address.is_global = property(lambda a: a.packed[:2] == b"\x7f\x09" or really_global(a))


class FragileParser:
    """Pages can make the parser raise, or take its whole process down."""

    def __init__(self):
        real = titlespider.spiders.titles.extract_page

        def extract(decoded, *rest):
            if "RAISE" in decoded.text:
                raise ZeroDivisionError("on purpose")
            if "CRASH" in decoded.text:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(decoded, *rest)

        titlespider.spiders.titles.extract_page = extract
        titlespider.parallel.parsers.extract_page = extract


class Stamp:
    def process_request(self, request):
        if request.url.endswith("/ignored"):
            raise IgnoreRequest("not this one")
        request.headers["X-Stamp"] = str(os.getpid())

    def process_response(self, request, response):
        if request.url.endswith("/rewritten"):
            return response.replace(body=response.text.replace("/rewritten", "Réécrit"))
        return response


class Swallow:
    async def process_start(self, start):
        async for each in start:
            if not (isinstance(each, Request) and each.url.endswith("/swallowed")):
                yield each


class WaitsForAToken:
    async def process_start(self, start):
        async for each in start:
            await asyncio.sleep(0.8)
            yield each


class OneBehind:
    async def process_start(self, start):
        held = []
        async for each in start:
            held.append(each)
            while len(held) > 1 or (held and not isinstance(each, Request)):
                yield held.pop(0)
        for each in held:
            yield each


class Copy:
    def process_item(self, item):
        return dict(item)


class CopyWithSize:
    async def process_spider_output(self, response, result):
        async for item in result:
            yield {**item, "size": len(response.body)}


class FailsToCommit:
    def close_spider(self):
        raise OSError("on purpose")


class Stall:
    def process_item(self, item):
        time.sleep(2 if item["line"] == 1 else 0)
        return item


class AddLength:
    def process_item(self, item):
        if item["url"].endswith("/dropped"):
            raise DropItem("unwanted")
        if item["url"].endswith("/breaks-pipeline"):
            raise KeyError("on purpose")
        item["length"] = len(item["title"] or "")
        return item
