"""Holds a failure until it is clear that our own network works (crawl/policy/outage.py).

While it does not, the crawl is paused, and what failed meanwhile is fetched again afterwards.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic, time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from titlespider.crawl import failures
from titlespider.crawl.abort import abort
from titlespider.crawl.failures import GivenUp, NoPage
from titlespider.crawl.policy.outage import FirstFailures, Outage
from titlespider.crawl.scheduler import BACKOFF
from titlespider.crawl.visit import Visit
from titlespider.downloads.addresses import Address
from titlespider.downloads.resolver import resolver_is_down
from titlespider.downloads.transfer import TRUNCATED, size_limit
from titlespider.items import Outcome
from titlespider.middlewares.base import Middleware
from titlespider.middlewares.probes import NO_ANSWER, KnownSite, Probes
from titlespider.middlewares.retry import can_try_plain_http, has_tries_left

logger = logging.getLogger(__name__)

_TICK = 0.25
# With no answer for this long it is time for a probe: soon if something has failed, and later if
# several hosts are merely being waited for.
_QUIET_AFTER_A_FAILURE = 0.5
_QUIET = 5
_SEVERAL_HOSTS = 3
_BETWEEN_FIRST_TRIES = 3  # seconds, while no site has answered
_MAX_REFETCHES = 10
_REFETCHES = "refetches_after_outage"  # request meta key


class Outages(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._longest = crawler.settings.getfloat("TITLESPIDER_MAX_OUTAGE")
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._quiet = _QUIET + 2 * crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._outage = Outage(monotonic(), KnownSite.rank)
        self._first_failures = FirstFailures(self._timeout)
        self._held = Counter[str]()  # by host
        self._probes = Probes(crawler, self._outage, self._held, self._wake_held_requests)
        self._failed_at = self._let_one_out_at = 0.0
        self._may_be_settled = asyncio.Event()
        self._ticked_at = time()
        self._is_announced = False
        self._resolver_watch: asyncio.Task[None] | None = None  # while it is down
        self._resolver_failed_at = 0.0
        self.every(_TICK, self._tick)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit, now, outage = Visit.of(request), monotonic(), self._outage
        if "cached" in response.flags or visit.entry.path is not None or not visit.sent_at:
            return response
        if TRUNCATED in response.flags and not self._is_too_big(request, response):
            return await self._again_if_ours(request) or response
        outage.answered(now, visit.sent_at)
        if visit.host not in outage.known and response.status < 429:  # busy ones get no probes
            site = KnownSite(request, response.ip_address, now - visit.sent_at)
            outage.remember(visit.host, site)
        return response

    def _is_too_big(self, request: Request, response: Response) -> bool:
        return len(response.body) > size_limit(request, self._max_size, response.status)

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        visit, failure = Visit.of(request), failures.of_exception(exception)
        if not visit.is_page or failure.outcome not in NO_ANSWER or isinstance(failure, GivenUp):
            return None
        if failure.resolver_is_down:  # though sites whose addresses we have may still answer
            return await self._again_with_a_resolver(request)
        may_be_ours = self._is_one_of_many_first(visit, failure)
        will_retry = failure.passing and has_tries_left(request, self.crawler.settings)
        if failure.bad_certificate or (will_retry and not can_try_plain_http(visit, failure)):
            return None
        again = await self._again_if_ours(request, failure.addresses)
        if not again and may_be_ours and (again := _again(request)):
            again.meta[BACKOFF] = _BETWEEN_FIRST_TRIES
        return again

    def _is_one_of_many_first(self, visit: Visit, failure: NoPage) -> bool:
        """A look-up's failure is left to the resolver, which knows more."""
        if self._outage.has_answered or failure.outcome is Outcome.DNS_ERROR:
            return False
        return self._first_failures.is_in_doubt(visit.sent_at, self.scheduler.hosts)

    async def _again_if_ours(
        self, request: Request, addresses: Sequence[Address] = ()
    ) -> Request | None:
        visit, failed_at = Visit.of(request), monotonic()
        self._note_sleep()
        self._probes.look_for_a_route(request, addresses)
        # With no second site to ask, the resolver stands in for one.
        if not self._outage.can_tell and await resolver_is_down(self._timeout):
            return await self._again_with_a_resolver(request)
        await self._hold(visit.host, failed_at)
        was_ours = self._outage.past.seconds_within(visit.sent_at, failed_at)
        return _again(request) if was_ours else None

    async def _again_with_a_resolver(self, request: Request) -> Request | None:
        if not self._resolver_watch:
            self._resolver_failed_at = monotonic()
            self._resolver_watch = asyncio.create_task(self._watch_the_resolver())
        while self._resolver_watch:
            self._check_running()
            await asyncio.wait([self._resolver_watch], timeout=1)
        return _again(request)

    async def _watch_the_resolver(self) -> None:
        await asyncio.sleep(1)
        while await resolver_is_down(self._timeout):
            await asyncio.sleep(1)
        self._outage.past.add(self._resolver_failed_at, monotonic())  # for look-ups that still hang
        self._resolver_watch = None

    def _check_running(self) -> None:
        if not self.crawler.engine.running:
            raise DownloadCancelledError("The crawl has stopped.")

    async def _hold(self, host: str, failed_at: float) -> None:
        self._failed_at = failed_at
        self._held[host] += 1
        try:
            while self._outage.is_in_doubt(failed_at):
                self._check_running()
                if len(self.scheduler.in_flight) <= len(self._held):
                    self._probes.send()  # no other answer is on its way
                with suppress(TimeoutError):
                    async with asyncio.timeout(1):
                        await self._may_be_settled.wait()
        finally:
            self._held[host] -= 1
            if not self._held[host]:
                del self._held[host]

    def _wake_held_requests(self) -> None:
        if not self._outage.is_down:
            self._may_be_settled.set()
            self._may_be_settled.clear()

    def _note_sleep(self) -> None:
        """Connections do not survive a laptop's sleep, which only the wall clock shows."""
        slept, self._ticked_at = time() - self._ticked_at, time()
        if slept > self._quiet:
            self._outage.past.add(monotonic() - _TICK, monotonic())

    def _tick(self) -> None:
        now, scheduler = monotonic(), self.scheduler
        self._note_sleep()
        if self._outage.is_down or self._is_too_quiet(now - self._outage.answered_at):
            self._probes.send()
        elif not (scheduler.in_flight or self._held or scheduler.has_pending_requests()):
            self._probes.drop()
        self._announce(now)
        if not self._outage.is_down:
            scheduler.allow_only(None)
        elif now - self._let_one_out_at > self._quiet:
            # Now and then a new site is tried, in case it is the known ones that have gone away.
            self._let_one_out_at = now
            scheduler.allow_only(1)
        self._wake_held_requests()

    def _is_too_quiet(self, seconds: float) -> bool:
        if self._held and self._outage.is_in_doubt(self._failed_at):
            return seconds > _QUIET_AFTER_A_FAILURE
        queues = self.scheduler.in_flight.values()
        return seconds > self._quiet and len({queue.host for queue in queues}) >= _SEVERAL_HOSTS

    def _announce(self, now: float) -> None:
        is_down = self._outage.is_down or self._resolver_watch is not None
        seconds = now - (
            self._outage.answered_at if self._outage.is_down else self._resolver_failed_at
        )
        who = "site" if self._outage.is_down else "name server"
        if is_down and not self._is_announced:
            logger.warning("No %s answers, so the network seems to be down; waiting for it.", who)
            self.crawler.stats.inc_value("titlespider/outages")
        elif self._is_announced and not is_down:
            logger.warning("The network is back; going on.")
        elif is_down and seconds > self._longest and self.crawler.engine.running:
            sentence = f"No {who} has answered for {seconds:.0f} seconds; check the network."
            abort(self.crawler, sentence)
        self._is_announced = is_down


def _again(request: Request) -> Request | None:
    """With all its retries, since the failure was not the site's."""
    count = request.meta.get(_REFETCHES, 0)
    if count >= _MAX_REFETCHES:
        return None
    request.meta[_REFETCHES], Visit.of(request).retries = count + 1, 0
    return request.copy()
