"""Measures the downloads, so that concurrency finds its level (crawl/policy/concurrency.py).

A download that our own link, CPU or memory has spoilt is made again.
"""

from dataclasses import dataclass
from time import monotonic

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response

from titlespider.crawl import failures
from titlespider.crawl.failures import GivenUp
from titlespider.crawl.policy.concurrency import Concurrency
from titlespider.crawl.policy.outage import Periods
from titlespider.crawl.visit import Visit
from titlespider.downloads.transfer import TIMED_OUT
from titlespider.internals import response_bytes_in_progress
from titlespider.items import Outcome
from titlespider.middlewares.base import Middleware

# A setting: how many processes share this machine's link and memory.
SHARES = "TITLESPIDER_SHARES"
_TICK = 0.25
# A request that has had no byte for this long loads nothing, so it is not counted.
_SILENT_AFTER = 3
_BYTES_IN_FLIGHT = 256 * 2**20
_SMALL = 256 * 1024  # stopping such a download would free too little
_MAX_REFETCHES = 4
_REFETCHES = "refetches"  # request meta key: their number, and the bytes that the last one got


@dataclass(slots=True)
class _Download:
    sent_at: float
    first_byte_at: float = 0
    size: int = 0
    stopped: bool = False


class Traffic(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings, shares = crawler.settings, crawler.settings.getint(SHARES, 1)
        self._ceiling = settings.getint("CONCURRENT_REQUESTS")
        self._policy = Concurrency(self._ceiling, settings.getfloat("DOWNLOAD_TIMEOUT"), shares)
        self._budget = _BYTES_IN_FLIGHT // shares
        self._downloads: dict[Request, _Download] = {}
        self._failed: set[Request] = set()  # these wait to hear whether the network is down
        self._hindered = Periods()  # in which our own link or CPU was the limit
        self._arriving = 0  # bytes of the downloads under way
        self._received = 0  # bytes since the last tick
        self._idle = 0  # requests in flight that are silent or have failed
        self._ticked_at = monotonic()
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)
        self.every(_TICK, self._tick)

    def _open(self) -> None:
        self._ticked_at = monotonic()
        self._set_limit()

    def process_request(self, request: Request) -> None:
        self._downloads[request] = _Download(monotonic())

    def _on_bytes(self, data: bytes, request: Request) -> None:
        if download := self._downloads.get(request):
            download.first_byte_at = download.first_byte_at or monotonic()
            download.size += len(data)
            self._arriving += len(data)
            self._received += len(data)
            if download.size > _SMALL and self._has_no_room_for(download, request):
                download.stopped = True
                self._policy.back_off(self._busy)
                raise StopDownload(fail=False)

    def _has_no_room_for(self, download: _Download, request: Request) -> bool:
        """One that is well ahead of the others may go on, or all might be stopped for ever."""
        is_ahead = download.size * 8 > self._arriving
        if is_ahead or self._arriving + self.crawler.engine.response_active_size <= self._budget:
            return False  # which spares most chunks the exact count
        return self._bytes_held > self._budget and Visit.of(request).is_page

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (download := self._end(request)):  # from the cache
            return response
        if download.stopped:
            return request.copy()
        if TIMED_OUT in response.flags:
            return self._again_if_hindered(request, download.size) or response
        size = download.size if response.status == 200 and Visit.of(request).is_page else 0
        self._policy.finished(size, monotonic() - download.first_byte_at, self._busy)
        self._set_limit()
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if (download := self._end(request)) and download.stopped:
            return request.copy()
        self._failed.add(request)
        timed_out = failures.of_exception(exception).outcome is Outcome.TIMEOUT
        if timed_out and Visit.of(request).is_page and not isinstance(exception, GivenUp):
            return self._again_if_hindered(request, 0)
        return None

    def _end(self, request: Request) -> _Download | None:
        if download := self._downloads.pop(request, None):
            self._arriving -= download.size
        return download

    def _again_if_hindered(self, request: Request, size: int) -> Request | None:
        sent_at, now = Visit.of(request).sent_at, monotonic()
        self._note_lag(now)
        if not sent_at or self._hindered.seconds_within(sent_at, now) < (now - sent_at) / 3:
            return None
        count, last_size = request.meta.get(_REFETCHES, (0, 0))
        # A page that gets no further with more room is slow or endless by itself.
        if count >= _MAX_REFETCHES or 0 < size < 1.25 * last_size:
            return None
        request.meta[_REFETCHES] = count + 1, size
        self.crawler.stats.inc_value("titlespider/refetched")
        return request.copy()

    @property
    def _busy(self) -> int:
        return len(self.scheduler.in_flight) - self._idle

    @property
    def _bytes_held(self) -> int:
        return self._arriving + response_bytes_in_progress(self.crawler.engine)

    def _note_lag(self, now: float) -> float:
        """A slow pipeline or a stopped process makes the tick late, and reads no socket either."""
        lag = max(now - self._ticked_at - _TICK, 0)
        if lag > 2 * _TICK:
            self._hindered.add(now - lag, now)
        return lag

    def _tick(self) -> None:
        now = monotonic()
        unanswered = [each for each in self._downloads.values() if not each.first_byte_at]
        self._failed &= self.scheduler.in_flight.keys()
        silent = sum(now - each.sent_at > _SILENT_AFTER for each in unanswered)
        self._idle = silent + len(self._failed)
        self._policy.adjust(
            max(now - self._ticked_at, _TICK),
            busy=self._busy,
            receiving=len(self._downloads) - len(unanswered),
            received=self._received,
            lag=self._note_lag(now),
            memory=2 * self._bytes_held / self._budget,
        )
        if self._policy.link_is_full:
            self._hindered.add(self._ticked_at, now)
        self._ticked_at, self._received = now, 0
        self._set_limit()
        self.scheduler.wake()

    def _set_limit(self) -> None:
        self.scheduler.limit = min(self._policy.level + self._idle, self._ceiling)
