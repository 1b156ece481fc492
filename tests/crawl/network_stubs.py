"""Faults of our own machine and network, as extensions that tests put into a real crawl."""

import json
import os
import socket
import time

from scrapy.exceptions import IgnoreRequest

from titlespider.crawl import scheduler
from titlespider.middlewares import probes, traffic


def stub(name, table="EXTENSIONS"):
    """The setting that switches one on."""
    return f"{table}={json.dumps({f'{__name__}.{name}': 0})}"


class LittleMemory:
    def __init__(self):
        traffic._BYTES_IN_FLIGHT = 3_000_000


class FewHostsRemembered:
    def __init__(self):
        scheduler.REMEMBERED_HOSTS = 1


class OnlyGet:
    def process_request(self, request):
        if request.method != "GET":
            raise IgnoreRequest


class NoRoute:
    def __init__(self):
        probes.has_route = lambda address: False


class ResolverDownForAWhile:
    """Every name leads to $STUB_ADDRESS, but for five seconds from the first that says "later"."""

    def __init__(self):
        real_lookup, down_until = socket.getaddrinfo, []

        def look_up(host, port, **options):
            if host.startswith("later") and not down_until:
                down_until.append(time.monotonic() + 5)
            if down_until and time.monotonic() < down_until[0]:
                raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
            address = os.environ["STUB_ADDRESS"]
            return real_lookup(address, port, **options, flags=socket.AI_NUMERICHOST)

        socket.getaddrinfo = look_up
