"""A worker's frontier: the visits that the main process has sent, and the reports back to it."""

import asyncio
import pickle
import signal
from time import monotonic

from scrapy import Request, signals
from scrapy.crawler import Crawler

from titlespider.crawl.abort import abort
from titlespider.crawl.frontier import Frontier
from titlespider.crawl.scheduler import HostScheduler
from titlespider.crawl.visit import VISIT, Finds, Visit
from titlespider.errors import INTERRUPTED
from titlespider.parallel.child import Channel
from titlespider.parallel.messages import Report, Setup

# Rows are sent together, since a message costs the main process more than a row does.
_SEND_AFTER = 0.1
_SECONDS_TO_CLOSE = 10


class WorkerFrontier(Frontier):
    def __init__(self, crawler: Crawler, setup: Setup) -> None:
        super().__init__()
        self._crawler = crawler
        self._setup = setup
        self._listener: asyncio.Task[None] | None = None
        self._report: Report | None = None
        self._timer: asyncio.Handle | None = None
        self._more_will_come = True
        self._owed = 0.0
        self.channel: Channel | None = None
        crawler.signals.connect(self._connect, signals.engine_started)
        crawler.signals.connect(self._note_what_is_owed, signals.spider_closed)
        crawler.signals.connect(self._send_last_report, signals.engine_stopped)

    @property
    def report(self) -> Report:
        """The report that will be sent next."""
        if self._report is None:
            self._report = Report()
            self._send_in(_SEND_AFTER)
        return self._report

    @property
    def is_done(self) -> bool:
        return not (self._more_will_come or self._ready or self.in_flight)

    def _refill(self) -> None:
        """The main process decides how much there is room for."""

    def finish(self, number: int, finds: Finds | None = None) -> None:
        super().finish(number)
        self.report.finished.append(number)
        if finds:
            self.report.finds[number] = finds
        # More visits come only in answer to a report, so it must not wait until none are left.
        if len(self.report.finished) >= len(self.in_flight) + len(self._ready):
            self._send_in(0)

    def redirected(self, visit: Visit, request: Request) -> bool:
        """It goes to the part that has its new host, which alone can keep that host's limits."""
        if self._setup.split.part_of(visit.host) != self._setup.part and _pack(visit, request):
            del self.in_flight[visit.id]
            self.report.moved.append(visit)
            return False
        if visit.has_left_host:
            self.report.left_host.append(visit.id)
        return True

    async def _connect(self) -> None:
        self.channel = await Channel.to_parent()
        self._send()  # even if empty: it says that this worker could start
        self._listener = asyncio.create_task(self._listen(self.channel))

    async def _listen(self, channel: Channel) -> None:
        while (visits := await channel.receive()) is not None:
            self._ready.extend(visits)
            self._more_will_come = bool(visits)
            self._changed.set()
        # The main process was stopped or is dead, and a worker never outlives it for long.
        signal.alarm(_SECONDS_TO_CLOSE)
        abort(self._crawler, INTERRUPTED)

    def _send_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        if self.channel:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._send)

    def _send(self) -> None:
        report, self._report = self._report or Report(), None
        if self.channel:
            self.channel.send(report)

    def _note_what_is_owed(self) -> None:
        self._owed = max(HostScheduler.of(self._crawler).last_pause_ends() - monotonic(), 0)

    async def _send_last_report(self) -> None:
        self.channel = self.channel or await Channel.to_parent()
        if self._listener:
            self._listener.cancel()
        self.report.stats, self.report.owed = dict(self._crawler.stats.get_stats()), self._owed
        self._send()
        await self.channel.close()


def _pack(visit: Visit, request: Request) -> bool:
    """Put the request in its visit. False if a user's middleware has tied it to this process."""
    meta = {key: value for key, value in request.meta.items() if key != VISIT}
    moved = {"meta": meta, "headers": dict(request.headers.items())}
    try:
        pickle.dumps(moved)
    except (pickle.PickleError, TypeError, AttributeError):
        return False
    visit.moved_request = moved
    return True
