"""Keeps each host's pace (crawl/policy/pace.py): Crawl-delay, Retry-After, 429 and 503."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.crawl.visit import Kind, Visit, header
from titlespider.middlewares.base import Middleware

BUSY_STATUSES = (429, 503)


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


class Pacing(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_wait = crawler.settings.getfloat("TITLESPIDER_MAX_RETRY_AFTER")

    def process_request(self, request: Request) -> Request | None:
        queue = self.scheduler.in_flight.get(request)
        # The host may have asked for a wait since the scheduler let this request out.
        return request if queue and not queue.pace.take_turn(monotonic()) else None

    def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        pace = self.scheduler.pace(visit.host)
        if response.status not in BUSY_STATUSES or "cached" in response.flags:
            was_answering = pace.is_answering
            if visit.kind is not Kind.PROBE:
                pace.served(visit.sent_at)
            if not was_answering:
                self.scheduler.reconsider(visit.host)
            return response
        asked = retry_after(response) or 0
        if asked > self._max_wait:
            request.meta["dont_retry"] = True  # a retry would come sooner than it asked
        pace.refused(
            monotonic(), visit.sent_at, min(asked, self._max_wait), too_fast=response.status == 429
        )
        self.crawler.stats.inc_value("titlespider/slowed")
        return response
