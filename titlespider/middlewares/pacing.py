"""Keeps each host's pace: its Crawl-delay, its Retry-After, and slower after a 429 or 503."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl.scheduler import HostScheduler, Pace
from titlespider.crawl.visit import Visit, header
from titlespider.middlewares.robots import IS_ROBOTS

BUSY_STATUSES = (429, 503)
# The gap between requests doubles with each refusal and shrinks with each other answer.
_FIRST_SLOWDOWN = 0.25
_MAX_SLOWDOWN = 2.0
_RECOVERY = 0.8


def retry_after(response: Response) -> float | None:
    """Seconds, from either form of the header (RFC 9110, section 10.2.3)."""
    value = header(response, "Retry-After") or ""
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    try:
        # Against the server's own clock, which may be wrong.
        sent = header(response, "Date")
        now = _moment(sent) if sent else datetime.now(UTC)
        return max(0, (_moment(value) - now).total_seconds())
    except (ValueError, OverflowError):
        return None


def _moment(date: str) -> datetime:
    moment = parsedate_to_datetime(date)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Pacing(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_wait = crawler.settings.getfloat("TITLESPIDER_MAX_RETRY_AFTER")

    def process_request(self, request: Request) -> Request | None:
        paces = HostScheduler.of(self.crawler).paces
        if not paces or not (visit := Visit.of(request)).entry.line:
            return None
        if pace := paces.get(visit.host):
            if monotonic() < pace.not_before:
                return request  # let out before the pace was known, so back to the queue
            pace.not_before = monotonic() + pace.gap
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        scheduler, visit = HostScheduler.of(self.crawler), Visit.of(request)
        scheduler.release(visit)  # the host's next request need not wait for this page's parse
        paces = scheduler.paces
        if response.status in BUSY_STATUSES:
            if "cached" not in response.flags and not request.meta.get(IS_ROBOTS):
                self._slow(paces.setdefault(visit.host, Pace()), request, response)
        elif paces and (pace := paces.get(visit.host)):
            recovered = pace.slowdown < _FIRST_SLOWDOWN / 4
            pace.slowdown = 0 if recovered else pace.slowdown * _RECOVERY
        return response

    def _slow(self, pace: Pace, request: Request, response: Response) -> None:
        pace.slowdown = min(max(pace.slowdown * 2, _FIRST_SLOWDOWN), _MAX_SLOWDOWN)
        asked = retry_after(response) or 0
        if asked > self._max_wait:
            request.meta["dont_retry"] = True  # a retry would come sooner than it asked
        wait = max(min(asked, self._max_wait), pace.gap)
        pace.not_before = max(pace.not_before, monotonic() + wait)
        self.crawler.stats.inc_value("titlespider/slowed")
