"""Spares a dead site's remaining URLs the wait that its first ones had."""

from dataclasses import dataclass
from time import monotonic

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.crawl.scheduler import REMEMBERED_HOSTS, HostScheduler, Pace
from titlespider.crawl.visit import Visit, origin_of
from titlespider.items import Outcome
from titlespider.middlewares.pacing import BUSY_STATUSES
from titlespider.middlewares.retry import has_tries_left
from titlespider.middlewares.robots import IS_ROBOTS

_LEFT_ALONE_FOR = 60
_PROBE_EVERY = 1
_MANY_SILENCES = 12
# A site that answers nothing but 429 or 503 gets no more retries after this many,
_REFUSALS_WITH_RETRIES = 12
# and no more requests once it has gone on for this many times the longest Retry-After.
_LONGEST_WAITS = 3


@dataclass(slots=True)
class _Site:
    answered: bool = False
    served_a_page: bool = False
    silences: int = 0
    down_since: float = 0
    refusals: int = 0
    refusing_since: float = 0
    failure: NoPage | None = None
    dead_until: float = 0

    @property
    def is_silent(self) -> bool:
        """One page that hangs says nothing of the others, least of all if robots.txt came."""
        return not self.served_a_page and self.silences >= (_MANY_SILENCES if self.answered else 2)

    def give_up(self, failure: NoPage) -> None:
        self.failure = NoPage(failure.outcome, failure.detail, unreached=failure.unreached)
        self.dead_until = monotonic() + _LEFT_ALONE_FOR


class DeadSites(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._patience = _LONGEST_WAITS * crawler.settings.getfloat("TITLESPIDER_MAX_RETRY_AFTER")
        self._longest_outage = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._sites = LRUCache[str, _Site](REMEMBERED_HOSTS)

    def _site(self, request: Request) -> _Site:
        origin = origin_of(request.url)
        try:
            return self._sites[origin]
        except KeyError:
            site = self._sites[origin] = _Site()
            return site

    def process_request(self, request: Request) -> None:
        site = self._site(request)
        if site.failure and monotonic() < site.dead_until:
            self.crawler.stats.inc_value("titlespider/dead_site_skips")
            raise site.failure.again()

    def process_response(self, request: Request, response: Response) -> Response:
        site = self._site(request)
        site.answered, site.dead_until, site.down_since = True, 0, 0
        if request.meta.get(IS_ROBOTS):
            return response
        if response.status not in BUSY_STATUSES or "cached" in response.flags:
            site.served_a_page, site.refusals = True, 0
            return response
        if not site.refusals:
            site.refusing_since = monotonic()
        site.refusals += 1
        if site.refusals > _REFUSALS_WITH_RETRIES:
            request.meta["dont_retry"] = True
        if site.refusals > _LONGEST_WAITS and monotonic() - site.refusing_since > self._patience:
            detail = f"Not requested, as the site kept answering {response.status}; try later."
            site.give_up(NoPage(Outcome.HTTP_ERROR, detail))
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        site, failure = self._site(request), failures.of_exception(exception)
        if monotonic() < site.dead_until or failure.outcome is Outcome.PRIVATE_ADDRESS:
            return None
        if failure.outcome is Outcome.TIMEOUT:
            site.silences += 1
            failure.passing = site.served_a_page
        # One proxy says nothing of the site, and robots.txt is followed by a page that will.
        if request.meta.get("proxy") or request.meta.get(IS_ROBOTS):
            return None
        will_retry = failure.passing and has_tries_left(request, self.crawler.settings)
        if failure.unreached and will_retry and site.served_a_page:
            return self._sit_out(site, request, failure)
        silent = failure.outcome is Outcome.TIMEOUT and site.is_silent
        if (failure.unreached or silent) and not will_retry:
            site.give_up(failure)
        return None

    def _sit_out(self, site: _Site, request: Request, failure: NoPage) -> Request | None:
        """A site that was serving is likely restarting, so its whole queue waits for a while."""
        site.down_since = site.down_since or monotonic()
        visit = Visit.of(request)
        if visit.entry.line and monotonic() - site.down_since < self._longest_outage:
            pace = HostScheduler.of(self.crawler).paces.setdefault(visit.host, Pace())
            pace.not_before = max(pace.not_before, monotonic() + _PROBE_EVERY)
            return request
        if visit.entry.line:
            site.give_up(failure)
        return None
