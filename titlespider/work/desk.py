"""What the spider has in hand: visits to make, and rows to pass on to the pipelines."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Iterable
from typing import Any

from scrapy.crawler import Crawler

from titlespider.crawl.abort import abort
from titlespider.crawl.failures import NoPage
from titlespider.crawl.scheduler import HostScheduler
from titlespider.crawl.visit import Visit
from titlespider.errors import INTERRUPTED, UserError
from titlespider.items import Outcome, Row
from titlespider.page import Page, extract_page

_MAX_ROWS_IN_PIPELINES = 256
_WATCH_INTERVAL = 0.25


class Desk(ABC):
    """Sees to it that every visit it hands out ends in a row."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._finished = False
        self.drained = False  # all that was added has been taken, and no more will come
        self._batches: deque[Iterable[Any]] = deque()
        self._wake = asyncio.Event()
        self._open: set[Visit] = set()
        self._awaited = False  # whether the spider middlewares are waiting for more

    @abstractmethod
    async def open(self) -> None:
        """Start what will `add` the work and, in the end, `finish`."""

    @abstractmethod
    def on_done(self, visit: Visit) -> None: ...

    async def extract(self, *arguments: Any) -> Page:
        return extract_page(*arguments)

    def add(self, batch: Iterable[Any]) -> None:
        """A generator runs only as fast as the crawl takes what it gives."""
        self._batches.append(batch)
        self._wake.set()

    def finish(self) -> None:
        self._finished = True
        self._wake.set()

    def done(self, visit: Visit) -> None:
        """The spider has given the visit's row."""
        if self.let_go(visit):
            self.on_done(visit)

    def let_go(self, visit: Visit) -> bool:
        HostScheduler.of(self.crawler).release(visit)
        was_open = visit in self._open
        self._open.discard(visit)
        return was_open

    async def tasks(self) -> AsyncIterator[Any]:
        self._watcher = asyncio.create_task(self._watch())
        pipelines = self.crawler.engine.scraper.slot
        assert pipelines
        try:
            await self.open()
            while self._batches or not self._finished:
                if not self._batches:
                    self._wake.clear()
                    self._awaited = True
                    await self._wake.wait()
                    self._awaited = False
                    continue
                for task in self._batches.popleft():
                    while pipelines.itemproc_size > _MAX_ROWS_IN_PIPELINES:
                        await asyncio.sleep(0.005)
                    if isinstance(task, Visit):
                        self._open.add(task)
                    yield task
            self.drained = True
        except UserError as error:
            abort(self.crawler, str(error))

    async def _watch(self) -> None:
        engine = self.crawler.engine
        suspects: set[Visit] = set()
        while engine.running:
            missing = self._missing()
            if lost := missing & suspects:
                self.add(self._rows_for(lost))
            suspects = missing - lost
            await asyncio.sleep(_WATCH_INTERVAL)
        if not self.drained:
            abort(self.crawler, INTERRUPTED)  # also drops the downloads, instead of waiting

    def _missing(self) -> set[Visit]:
        """Visits that are nowhere: a user's component can drop a request without a word."""
        engine, scheduler = self.crawler.engine, HostScheduler.of(self.crawler)
        busy = engine.downloader.active or (engine.scraper.slot and engine.scraper.slot.active)
        if busy or not self._awaited or len(self._open) <= len(scheduler):
            return set()
        return self._open - scheduler.held()

    def _rows_for(self, lost: set[Visit]) -> Iterable[Row]:
        failure = NoPage(
            Outcome.UNREADABLE, "A Scrapy component dropped or held back this address."
        )
        for visit in filter(self._open.__contains__, lost):
            visit.given_up = True
            yield visit.row_without_page(failure)
            self.done(visit)
