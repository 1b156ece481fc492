"""Faults of our own machine and network, as extensions that tests put into a real crawl."""

import asyncio
import json
import os
import socket

from scrapy.exceptions import IgnoreRequest

from titlespider.crawl import scheduler
from titlespider.middlewares import memory_limit, probes, traffic


def stub(name, table="EXTENSIONS"):
    """The setting that switches one on."""
    return f"{table}={json.dumps({f'{__name__}.{name}': 0})}"


class LittleMemory:
    def __init__(self):
        traffic._BYTES_IN_FLIGHT = 3_000_000


class FewHostsRemembered:
    def __init__(self):
        scheduler.REMEMBERED_HOSTS = 1


class KeepsResponses:
    def __init__(self):
        traffic._BYTES_IN_FLIGHT, memory_limit._BYTES_BEING_READ = 3_000_000, 1_000_000
        memory_limit._LONGEST_WAIT = 1000  # so that a page that waited would fail the test
        self.kept = []

    def process_response(self, request, response):
        request.meta["response"] = response
        self.kept.append(response)
        return response


class SlowToRead:
    """Rows say how many pages were being read at once."""

    def __init__(self):
        memory_limit._BYTES_BEING_READ = 1_000_000
        self.reading = 0

    async def process_item(self, item):
        self.reading += 1
        item["at_once"] = self.reading
        await asyncio.sleep(0.1)
        self.reading -= 1
        return item


class OnlyGet:
    def process_request(self, request):
        if request.method != "GET":
            raise IgnoreRequest


class NoRoute:
    def __init__(self):
        probes.has_route = lambda address: False
        probes.is_public = lambda address: True


class ResolverDown:
    """Every name leads to $STUB_ADDRESS. From the first "later" on, $STUB_FAILURES fail.

    With $STUB_ANSWERS, they begin to fail after so many answers.
    """

    def __init__(self):
        real_lookup, failed, failures = socket.getaddrinfo, [], int(os.environ["STUB_FAILURES"])
        answers = iter(range(int(os.environ.get("STUB_ANSWERS", 10**6))))

        def look_up(host, port, **options):
            has_begun = failed or host.startswith("later") or next(answers, None) is None
            is_down = has_begun and len(failed) < failures
            if is_down:
                failed.append(host)
            if is_down or host.startswith("broken"):
                raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
            address = os.environ["STUB_ADDRESS"]
            return real_lookup(address, port, **options, flags=socket.AI_NUMERICHOST)

        socket.getaddrinfo = look_up
