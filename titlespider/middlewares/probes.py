"""Asks sites that have answered before whether they still do, for outages.py."""

import asyncio
import errno
import socket
from collections import Counter
from collections.abc import Callable, Sequence
from time import monotonic
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler

from titlespider.crawl import failures
from titlespider.crawl.policy.outage import Outage
from titlespider.crawl.scheduler import HostScheduler
from titlespider.crawl.visit import Kind, Visit
from titlespider.downloads.addresses import Address, is_public
from titlespider.items import Outcome
from titlespider.middlewares.robots_requests import robots_request

# The outcomes that a fault of our own network can cause.
NO_ANSWER = (Outcome.DNS_ERROR, Outcome.CONNECTION_ERROR, Outcome.TIMEOUT, Outcome.TLS_ERROR)
_BETWEEN_PROBES = 1
_SHORTEST_TIMEOUT, _LONGEST_TIMEOUT = 3, 18


class KnownSite(NamedTuple):
    request: Request
    address: Address | None
    seconds: float  # that its answer took

    def rank(self) -> tuple[bool, float]:
        """Quick ones first, but not those of our own network, which answer in an outage too."""
        return self.address is not None and not is_public(self.address), self.seconds


def has_route(address: Address) -> bool:
    """Connecting a UDP socket sends nothing: the system only picks a route."""
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as udp:
            udp.connect((str(address), 443))
    except OSError as error:
        return error.errno not in (errno.ENETUNREACH, errno.ENETDOWN, errno.EHOSTUNREACH)
    return True


class Probes:
    """`held` counts each host's requests that have failed, and so no longer load it."""

    def __init__(
        self,
        crawler: Crawler,
        outage: Outage[KnownSite],
        held: Counter[str],
        on_result: Callable[[], None],
    ) -> None:
        self._crawler = crawler
        self._outage = outage
        self._held = held
        self._on_result = on_result
        self._next_at = 0.0
        self._tasks: dict[str, asyncio.Task[None]] = {}  # by host

    def look_for_a_route(self, request: Request, addresses: Sequence[Address]) -> None:
        """With one known site or none, only the system can say that the fault is ours."""
        outage = self._outage
        if outage.can_tell:
            return
        for site in outage.known.values():
            outage.is_down = bool(site.address and not has_route(site.address))
        # A working network may well have no route to a private address, or none for IPv6.
        telling = [each for each in addresses if each.version == 4 and is_public(each)]
        if not outage.has_answered and telling and not any(map(has_route, addresses)):
            outage.remember(Visit.of(request).host, KnownSite(request, telling[0], 0))
            outage.is_down = True

    def send(self) -> None:
        """One probe, if it is time, to the next site whose limit and pace allow it."""
        now, scheduler = monotonic(), HostScheduler.of(self._crawler)
        if now < self._next_at or not self._outage.can_tell:
            return
        for host in self._outage.hosts_to_probe():
            has_place = scheduler.has_place(host, not_counting=self._held[host])
            if has_place and host not in self._tasks and scheduler.pace(host).take_turn(now):
                self._next_at, site = now + _BETWEEN_PROBES, self._outage.known[host]
                self._outage.remember(host, site)  # which puts it last
                self._tasks[host] = asyncio.create_task(self._ask(host, site))
                self._tasks[host].add_done_callback(lambda _: self._tasks.pop(host))  # noqa: B023
                return

    def drop(self) -> None:
        """The engine would wait for them before it closes."""
        for task in self._tasks.values():
            task.cancel()

    async def _ask(self, host: str, site: KnownSite) -> None:
        request = robots_request(site.request, Kind.PROBE).replace(method="HEAD")
        timeout = min(_SHORTEST_TIMEOUT + 3 * site.seconds, _LONGEST_TIMEOUT)
        request.meta.update(download_timeout=timeout, dont_redirect=True, dont_cache=True)
        sent_at = Visit.of(request).sent_at
        try:
            with HostScheduler.of(self._crawler).extra_request(host):
                await self._crawler.engine.download_async(request)
            was_sent = True
        except Exception as error:  # a user's middleware, or the address guard, may refuse it
            was_sent = failures.of_exception(error).outcome in NO_ANSWER
        if self._outage.works_since < sent_at:  # so it got no answer
            if not was_sent:
                self._outage.known.pop(host, None)
            elif self._outage.probe_failed(host, sent_at):
                self._next_at = 0
                self.send()
        self._on_result()
