"""A worker process: the same spider and middlewares, with visits in and rows out on a socket."""

import asyncio
import logging
import pickle
import signal
import sys
from collections.abc import AsyncIterator
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.settings import Settings

from titlespider.component import Component, replace
from titlespider.crawl.abort import abort
from titlespider.crawl.scheduler import HostScheduler
from titlespider.crawl.visit import VISIT, Visit
from titlespider.errors import INTERRUPTED, UserError
from titlespider.pipelines.manager import NoPipelines
from titlespider.tuning import tune_process
from titlespider.work.desk import Desk
from titlespider.work.link import Link
from titlespider.work.messages import Report, Setup

# Rows are sent together, since a message costs the main process more than a row does.
_SEND_AFTER = 0.02
_SECONDS_TO_CLOSE = 10


class Assignment(Desk):
    def __init__(self, crawler: Crawler, setup: Setup) -> None:
        super().__init__(crawler)
        self._setup = setup
        self._link: Link | None = None
        self._listener: asyncio.Task[None] | None = None
        self._report: Report | None = None
        crawler.signals.connect(self._move_if_foreign, signals.request_scheduled)
        crawler.signals.connect(self._note_what_is_owed, signals.spider_closed)
        crawler.signals.connect(self._say_goodbye, signals.engine_stopped)

    @property
    def report(self) -> Report:
        """The report that will be sent next."""
        if self._report is None:
            self._report = Report()
            if self._link:
                asyncio.get_running_loop().call_later(_SEND_AFTER, self._send)
        return self._report

    async def open(self) -> None:
        self._link = await Link.to_parent()
        self._send()  # even if empty: it says that this worker could start
        self._listener = asyncio.create_task(self._listen(self._link))

    async def _listen(self, link: Link) -> None:
        while (visits := await link.receive()) is not None:
            self.add(visits)
            if not visits:
                self.finish()
        # The main process was stopped or is dead, and a worker never outlives it for long.
        signal.alarm(_SECONDS_TO_CLOSE)
        abort(self.crawler, INTERRUPTED)

    def on_done(self, visit: Visit) -> None:
        self.report.done.append(visit.entry.line)
        if not self._open and not self._batches:
            asyncio.get_running_loop().call_soon(self._send)  # idle until this is answered

    def _send(self) -> None:
        report, self._report = self._report or Report(), None
        if self._link:
            self._link.send(report)

    def _move_if_foreign(self, request: Request) -> None:
        """A redirect goes to the part that has its host, which alone can keep the host's limits."""
        visit, setup = Visit.of(request), self._setup
        if not visit.redirects or not visit.entry.line or visit.given_up:
            return
        if setup.split.part_of(visit.host) == setup.part:
            return
        meta = {key: value for key, value in request.meta.items() if key != VISIT}
        moved = {"meta": meta, "headers": dict(request.headers.items())}
        try:
            pickle.dumps(moved)
        except (pickle.PickleError, TypeError, AttributeError):
            return  # a user's middleware has tied the request to this process
        visit.moved_request = moved
        self.let_go(visit)
        self.report.moved.append(visit)
        raise IgnoreRequest

    def _note_what_is_owed(self) -> None:
        paces = HostScheduler.of(self.crawler).paces.values()
        self._owed = max([0, *(pace.not_before - monotonic() for pace in paces)])

    async def _say_goodbye(self) -> None:
        self._link = self._link or await Link.to_parent()
        if self._listener:
            self._listener.cancel()
        self.report.stats, self.report.owed = dict(self.crawler.stats.get_stats()), self._owed
        self._send()
        await self._link.close()


class Outbox(Component):
    """A spider middleware past the user's. Items leave here, for the main process to pipe."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._desk: Assignment = crawler.spider.desk  # type: ignore[union-attr]

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Request]:
        async for each in start:
            if isinstance(each, Request):
                yield each
            elif each is not None:
                self._desk.report.items.append(each)

    async def process_spider_output(
        self, response: object, result: AsyncIterator[Any]
    ) -> AsyncIterator[Request]:
        async for request in self.process_start(result):
            yield request


class _LogForwarder(logging.Handler):
    def __init__(self, desk: Assignment, level: str | int) -> None:
        super().__init__(level)
        self._desk = desk

    def emit(self, record: logging.LogRecord) -> None:
        fields = {"name": record.name, "levelno": record.levelno, "levelname": record.levelname}
        try:
            self._desk.report.logs.append({**fields, "msg": self.format(record)})
        except RuntimeError:  # from another thread, or after the loop has closed
            self.handleError(record)


def _leave_output_to_main(settings: Settings) -> None:
    ours = [key for key in settings.getdict("EXTENSIONS") if str(key).startswith("titlespider.")]
    replace(settings, "EXTENSIONS", settings.getdict("EXTENSIONS") | dict.fromkeys(ours))
    replace(settings, "SPIDER_MIDDLEWARES", settings.getdict("SPIDER_MIDDLEWARES") | {Outbox: -1})
    replace(settings, "ITEM_PROCESSOR", NoPipelines)
    for name in ("CLOSESPIDER_TIMEOUT_NO_ITEM", "CLOSESPIDER_PAGECOUNT_NO_ITEM"):
        replace(settings, name, 0)


def _crawl() -> None:
    setup: Setup = pickle.load(sys.stdin.buffer)
    settings = Settings()
    settings.setdict({**setup.settings, "LOG_INSTALL_ROOT_HANDLER": False}, "project")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(setup.spider)
    _leave_output_to_main(crawler.settings)
    desk = Assignment(crawler, setup)
    logging.root.setLevel(settings["LOG_LEVEL"])
    logging.root.addHandler(_LogForwarder(desk, settings["LOG_LEVEL"]))
    crawl = process.crawl(crawler, _desk=desk, **setup.arguments)
    tune_process()
    process.start(install_signal_handlers=False)
    crawl.result()


async def _tell(error: Exception) -> None:
    link = await Link.to_parent()
    link.send(Report(error=str(error)))
    await link.close()


if __name__ == "__main__":
    try:
        _crawl()
    except (UserError, ImportError) as error:  # it could not start, so it has no link yet
        asyncio.run(_tell(error))
