"""A part of the list in a worker process, which is started again if it dies."""

import asyncio
import logging
import sys
from collections import deque

from titlespider.crawl.visit import Visit
from titlespider.errors import UserError
from titlespider.parallel.child import Channel, child
from titlespider.parallel.messages import OnReport, Report
from titlespider.stats import FAILURE_STAT

logger = logging.getLogger(__name__)

_MAX_FALSE_STARTS = 3


class ProcessPart:
    """`setup` is a pickled Setup. `run` lasts until `finish` or `close`, or raises."""

    def __init__(self, setup: bytes, on_report: OnReport) -> None:
        self._setup = setup
        self._on_report = on_report
        self._waiting: deque[Visit] = deque()
        self._sent: dict[int, Visit] = {}
        self._channel: Channel | None = None
        self._finishing = self._closing = False
        self._flush_due = False
        # After a death: what the worker held, and how many of them go to the next one at a time.
        self._suspects: set[int] = set()
        self._at_a_time = sys.maxsize

    def send(self, visit: Visit) -> None:
        self._waiting.append(visit)
        if not self._flush_due:
            self._flush_due = True
            asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        self._flush_due = False
        if self._channel is None:
            return
        room = (self._at_a_time if self._suspects else sys.maxsize) - len(self._sent)
        if visits := [self._waiting.popleft() for _ in range(min(room, len(self._waiting)))]:
            self._sent.update((visit.id, visit) for visit in visits)
            self._channel.send(visits)

    async def run(self) -> None:
        false_starts = 0
        while not self._closing:
            last = await self._run_worker()
            if self._closing or self._finishing:
                return
            stats = (last and last.stats) or {}
            if FAILURE_STAT in stats:
                raise UserError(stats[FAILURE_STAT])
            if last and (reason := last.error or stats.get("finish_reason")):
                raise UserError(f"A worker stopped the crawl: {str(reason).rstrip('.')}.")
            false_starts = 0 if last else false_starts + 1
            if false_starts == _MAX_FALSE_STARTS:
                raise UserError("A worker process cannot start; try -a workers=1.")
            logger.warning("A worker died; another takes over its %d URLs.", len(self._sent))
            await self._take_back(blame=last is not None)

    async def _run_worker(self) -> Report | None:
        """Its last report."""
        last = None
        async with child("titlespider.parallel.worker", self._setup) as channel:
            self._channel = channel
            self._flush()
            if self._closing:
                self.close()
            elif self._finishing:
                self.finish()
            while report := await channel.receive():
                last = report
                await self._take(report)
            self._channel = None
        return last

    async def _take(self, report: Report) -> None:
        for number in report.handed_back:
            del self._sent[number]
            self._suspects.discard(number)
        await self._on_report(report)
        self._flush()

    async def _take_back(self, *, blame: bool) -> None:
        """Each further death narrows the suspects, until a page that kills workers is alone."""
        held, self._sent = self._sent, {}
        if blame and not self._suspects:
            self._suspects, self._at_a_time = set(held), len(held)
        elif blame and self._at_a_time > 1:
            self._suspects, self._at_a_time = set(held), max(1, len(held) // 8)
        elif blame and held:
            await self._on_report(Report(crashed=list(held.values())))
            self._suspects, held = set(), {}
        self._waiting.extendleft(reversed(held.values()))

    def finish(self) -> None:
        """No more visits will come: the worker exits once it is idle."""
        self._finishing = True
        if self._channel:
            self._channel.send([])

    def close(self) -> None:
        """The worker drops what it is doing and exits."""
        self._closing = True
        if self._channel:
            self._channel.stop_sending()
