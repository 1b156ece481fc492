"""Waits for a site that may come back, and spares a dead one's other URLs the wait.

crawl/policy/patience.py says how long.
"""

from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.crawl import failures
from titlespider.crawl.failures import GivenUp, NoPage, RobotsFailure
from titlespider.crawl.policy.patience import Patience
from titlespider.crawl.scheduler import BACKOFF_WHILE_BUSY, REMEMBERED_HOSTS
from titlespider.crawl.visit import Kind, Visit, header, origin_of
from titlespider.items import Outcome
from titlespider.middlewares.base import Middleware
from titlespider.middlewares.pacing import BUSY_STATUSES
from titlespider.middlewares.retry import can_try_plain_http, has_tries_left, tries_allowed
from titlespider.page import challenge_detail

# How long a site is left alone: longer where finding out again would cost a timeout.
_LEFT_ALONE_FOR = 60
_LEFT_ALONE_IF_SILENT = 600
_LAST_LOOK_AFTER = 20
_MAX_REFUSALS_OF_A_PAGE = 20
# Request meta keys, for what a page has had so far.
_REFUSALS, _TIMED_OUT = "refusals", "timed_out"


@dataclass(slots=True)
class _Site:
    patience: Patience = field(default_factory=Patience)
    failure: NoPage | None = None
    left_alone_until: float = 0
    gets_a_last_look: bool = False

    @property
    def is_left_alone(self) -> bool:
        return monotonic() < self.left_alone_until and self.failure is not None

    def give_up(self, failure: NoPage, *, gets_a_last_look: bool = False) -> None:
        silent = failure.outcome is Outcome.TIMEOUT
        self.failure, self.gets_a_last_look = GivenUp.like(failure), gets_a_last_look
        self.failure.passing = False
        self.left_alone_until = monotonic() + (_LEFT_ALONE_IF_SILENT if silent else _LEFT_ALONE_FOR)


class SitePatience(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._longest_wait = crawler.settings.getfloat("TITLESPIDER_MAX_RETRY_AFTER")
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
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
        if not site.failure or not site.is_left_alone:
            return
        visit = Visit.of(request)
        if visit.kind is not Kind.PROBE and not (site.gets_a_last_look and visit.is_last_look):
            self.crawler.stats.inc_value("titlespider/dead_site_skips")
            raise GivenUp.like(site.failure)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        is_page = visit.is_page
        # A failure of robots.txt is judged when it has become its page's.
        is_news = is_page or (response.status < 429 and visit.kind is not Kind.PROBE)
        if not is_news or "cached" in response.flags:
            return response
        site, refused = self._site(request), response.status in BUSY_STATUSES
        site.patience.answered(monotonic(), with_a_page=is_page and not refused)
        if refused:
            return self._after_refusal(site, request, response) or response
        site.failure = None
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        visit, failure = Visit.of(request), failures.of_exception(exception)
        # One proxy of a user's says nothing of the site.
        if not visit.is_page or request.meta.get("proxy"):
            return None
        site = self._site(request)
        if isinstance(failure, GivenUp):
            return self._last_look(request, failure) if site.gets_a_last_look else None
        site.patience.at_stake(self.scheduler.left_on_host(visit))
        if site.patience.has_answered:
            visit.scheme_guessed = False  # the guess was right, so http is no way out
        if failure.outcome is Outcome.TIMEOUT:
            return self._after_timeout(site, request, failure)
        if failure.outcome is Outcome.PRIVATE_ADDRESS or not _is_of_the_site(failure):
            return None
        # After an answer, a bad certificate or an unknown name may be one server's of several.
        may_pass = failure.passing or (failure.unreached and site.patience.has_answered)
        if not may_pass or can_try_plain_http(visit, failure):
            site.give_up(failure)
        elif not (failure.passing and has_tries_left(request, self.crawler.settings)):
            return self._after_the_retries(site, request, failure)
        return None

    def _after_refusal(self, site: _Site, request: Request, response: Response) -> Request | None:
        """Like the other `_after` methods, it returns the request again if that is worth it."""
        patience, status = site.patience, response.status
        patience.at_stake(self.scheduler.left_on_host(Visit.of(request)))
        wall = challenge_detail(status, partial(header, response), response.body)
        if not patience.bears_refusal(monotonic(), self._longest_wait):
            busy = f"Not requested, as the site kept answering {status}; try later."
            site.give_up(NoPage(Outcome.BLOCKED if wall else Outcome.HTTP_ERROR, wall or busy))
            request.meta["dont_retry"] = True
        refusals = request.meta[_REFUSALS] = request.meta.get(_REFUSALS, 0) + 1
        will_pass = not wall and patience.refuses_all(too_fast=status == 429)
        if will_pass and refusals <= _MAX_REFUSALS_OF_A_PAGE and self._may_wait(request):
            return request.copy()
        return None

    def _after_timeout(self, site: _Site, request: Request, failure: NoPage) -> Request | None:
        visit, patience = Visit.of(request), site.patience
        may_be_the_page = patience.has_answered and not _is_of_the_site(failure)
        hung_before = may_be_the_page and _TIMED_OUT in request.meta
        if patience.is_silence(visit.sent_at, hung_before=hung_before):
            if can_try_plain_http(visit, failure) or not patience.bears_silence(monotonic()):
                site.give_up(failure)
                return None
            self.scheduler.pace(visit.host).is_answering = False
            self.scheduler.skip_ahead(visit.host)
        if may_be_the_page:  # then it gets a second try and no third
            if hung_before or not patience.other_pages_may_work:
                return None
            request.meta[_TIMED_OUT] = True
        return request.copy() if self._may_wait(request) and not site.is_left_alone else None

    def _after_the_retries(self, site: _Site, request: Request, failure: NoPage) -> Request | None:
        now = monotonic()
        wait = site.patience.wait_if_unreachable(now, self._timeout)
        if wait and self._may_wait(request):
            pace = self.scheduler.pace(Visit.of(request).host)
            pace.is_answering = False
            pace.pause(now, wait)
            return request.copy()
        last_look = self._last_look(request, failure)
        site.give_up(failure, gets_a_last_look=last_look is not None)
        return last_look

    def _last_look(self, request: Request, failure: NoPage) -> Request | None:
        """One more try later on, which costs nothing while there are other sites to crawl."""
        visit = Visit.of(request)
        if visit.is_last_look or can_try_plain_http(visit, failure):
            return None
        if not (self._may_wait(request) and len(self.scheduler.hosts) > 1):
            return None
        visit.is_last_look, request.meta[BACKOFF_WHILE_BUSY] = True, _LAST_LOOK_AFTER
        return request.copy()

    def _may_wait(self, request: Request) -> bool:
        """Waiting for a site is a kind of retry, so it is off where retries are."""
        return tries_allowed(request, self.crawler.settings) > 0


def _is_of_the_site(failure: NoPage) -> bool:
    """Whether the site's other pages would fail in the same way."""
    return failure.unreached or isinstance(failure, RobotsFailure)
