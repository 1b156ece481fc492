"""Host names to addresses, through the system's resolver."""

import asyncio
import socket
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

from cachetools import TTLCache

from titlespider.crawl.failures import NoPage
from titlespider.downloads.addresses import Address, as_address
from titlespider.items import Outcome
from titlespider.threads import in_own_thread

_known = TTLCache[str, Future[list[Address]]](maxsize=2048, ttl=300)


def _look_up(host: str, port: int) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError:  # an empty or overlong label
        raise socket.gaierror(socket.EAI_NONAME, host) from None
    return list(dict.fromkeys(ip_address(each[4][0]) for each in found))


async def resolve(host: str, port: int, timeout: float) -> list[Address]:
    if literal := as_address(host):
        return [literal]
    answer = _known.get(host)
    if answer is None or (answer.done() and answer.exception()):
        answer = _known[host] = in_own_thread(partial(_look_up, host, port))
    if not answer.done():
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(answer), timeout)
    if not answer.done():
        raise NoPage(Outcome.DNS_ERROR, "Looking up the site's name took too long.", unreached=True)
    return answer.result()
