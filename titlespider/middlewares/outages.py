"""Holds a failure until it is clear that our own network works (crawl/policy/outage.py).

While it does not, the crawl is paused, and what failed meanwhile is fetched again afterwards.
"""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from time import monotonic, time
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl import failures
from titlespider.crawl.abort import abort
from titlespider.crawl.policy.outage import Outage
from titlespider.crawl.scheduler import HostScheduler
from titlespider.crawl.site_failures import GivenUp
from titlespider.crawl.visit import Kind, Visit
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Outcome
from titlespider.middlewares.retry import again, can_try_plain_http, has_tries_left
from titlespider.middlewares.robots import robots_request

logger = logging.getLogger(__name__)

_NO_ANSWER = (Outcome.DNS_ERROR, Outcome.CONNECTION_ERROR, Outcome.TIMEOUT, Outcome.TLS_ERROR)
_TICK = 0.25
_BETWEEN_PROBES = 1
_PROBE_TIMEOUT = 3  # on top of what the site's answers take
# With no answer for this long, while several hosts are being asked, it is time for a probe.
_QUIET = 5
_SEVERAL_HOSTS = 3
_MAX_REFETCHES = 10
_REFETCHES = "refetches_after_outage"  # request meta key


class _Answered(NamedTuple):
    request: Request
    seconds: float


class Outages(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._longest = crawler.settings.getfloat("TITLESPIDER_MAX_OUTAGE")
        self._quiet = _QUIET + 2 * crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._outage = Outage[_Answered](monotonic())
        self._held = Counter[str]()  # by host
        self._failed_at = self._probed_at = self._let_one_out_at = 0.0
        self._probes: set[asyncio.Task[None]] = set()
        self._news = asyncio.Event()
        self._ticked_at = time()
        self._said = False
        self.every(_TICK, self._tick)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit, now = Visit.of(request), monotonic()
        if "cached" in response.flags or visit.entry.path is not None or not visit.sent_at:
            return response
        if TRUNCATED in response.flags:
            return await self._again_if_ours(request) or response
        self._outage.answered(now, visit.sent_at)
        if visit.is_page and response.status < 400:
            self._outage.remember(visit.host, _Answered(request, now - visit.sent_at))
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        visit, failure = Visit.of(request), failures.of_exception(exception)
        if not visit.is_page or failure.outcome not in _NO_ANSWER or isinstance(failure, GivenUp):
            return None
        will_retry = failure.passing and has_tries_left(request, self.crawler.settings)
        if failure.bad_certificate or (will_retry and not can_try_plain_http(visit, failure)):
            return None
        return await self._again_if_ours(request)

    async def _again_if_ours(self, request: Request) -> Request | None:
        visit, outage = Visit.of(request), self._outage
        failed_at = self._failed_at = monotonic()
        self._note_sleep()
        self._held[visit.host] += 1
        while outage.works_since < failed_at and outage.can_tell:
            if not self.crawler.engine.running:
                raise DownloadCancelledError("The crawl has stopped.")
            if len(HostScheduler.of(self.crawler).in_flight) <= len(self._held):
                self._probe()  # no other answer is on its way
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), 1)
        self._held[visit.host] -= 1
        if not self._held[visit.host]:
            del self._held[visit.host]
        count = request.meta.get(_REFETCHES, 0)
        if outage.past.seconds_within(visit.sent_at, failed_at) and count < _MAX_REFETCHES:
            request.meta[_REFETCHES], visit.retries = count + 1, 0
            return again(request)
        return None

    def _note_sleep(self) -> None:
        """Connections do not survive a laptop's sleep, which only the wall clock shows."""
        slept, self._ticked_at = time() - self._ticked_at, time()
        if slept > self._quiet:
            self._outage.past.add(monotonic() - 2 * _TICK, monotonic() + _TICK)

    def _tick(self) -> None:
        outage, now, scheduler = self._outage, monotonic(), HostScheduler.of(self.crawler)
        self._note_sleep()
        in_doubt = self._held and outage.works_since < self._failed_at and not self._is_answering
        quiet = now - outage.answered_at > self._quiet
        hosts = {queue.host for queue in scheduler.in_flight.values()} if quiet else ()
        if in_doubt or outage.is_down or len(hosts) >= _SEVERAL_HOSTS:
            self._probe()
        self._announce()
        # Now and then a new site is tried, in case it is the known ones that have all gone away.
        if not outage.is_down:
            scheduler.allow_only(None)
        elif now - self._let_one_out_at > self._quiet:
            self._let_one_out_at = now
            scheduler.allow_only(1)
        self._tell_the_held()

    @property
    def _is_answering(self) -> bool:
        return monotonic() - self._outage.answered_at < _BETWEEN_PROBES

    def _tell_the_held(self) -> None:
        if not self._outage.is_down:
            self._news.set()
            self._news.clear()

    def _announce(self) -> None:
        seconds = monotonic() - self._outage.answered_at
        if self._outage.is_down and not self._said:
            logger.warning("No site answers, so the network seems to be down; waiting for it.")
            self.crawler.stats.inc_value("titlespider/outages")
        elif self._said and not self._outage.is_down:
            logger.warning("The network is back; going on.")
        elif self._said and seconds > self._longest and self.crawler.engine.running:
            abort(
                self.crawler, f"No site has answered for {seconds:.0f} seconds; check the network."
            )
        self._said = self._outage.is_down

    def _probe(self) -> None:
        if monotonic() - self._probed_at < _BETWEEN_PROBES or not self._outage.can_tell:
            return
        scheduler = HostScheduler.of(self.crawler)
        for host, site in self._outage.known.items():
            has_place = scheduler.has_place(host, not_counting=self._held[host])
            if has_place and scheduler.pace(host).take_turn(monotonic()):
                self._probed_at = monotonic()
                self._outage.remember(host, site)  # which puts it last
                self._probes.add(task := asyncio.create_task(self._ask(host, site)))
                task.add_done_callback(self._probes.discard)
                return

    async def _ask(self, host: str, site: _Answered) -> None:
        request = robots_request(site.request, Kind.PROBE).replace(method="HEAD")
        timeout = _PROBE_TIMEOUT + 3 * min(site.seconds, _QUIET)
        request.meta.update(download_timeout=timeout, dont_redirect=True, dont_cache=True)
        sent_at = Visit.of(request).sent_at
        with HostScheduler.of(self.crawler).extra_request(host), suppress(Exception):
            await self.crawler.engine.download_async(request)
        if self._outage.works_since < sent_at:
            self._outage.probe_failed(host, sent_at)
        self._tell_the_held()
