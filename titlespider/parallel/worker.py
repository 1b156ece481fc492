"""A worker process: the same spider and middlewares, with visits in and rows out on a socket."""

import asyncio
import logging
import pickle
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from titlespider.component import Component, replace
from titlespider.errors import UserError
from titlespider.items import Row
from titlespider.options import Options
from titlespider.parallel.child import Channel
from titlespider.parallel.messages import Report, Setup
from titlespider.parallel.plan import CLEANS
from titlespider.parallel.worker_frontier import WorkerFrontier
from titlespider.pipelines.manager import NoPipelines
from titlespider.pipelines.whitespace import Whitespace
from titlespider.store.digest import digest_of
from titlespider.tuning import tune_process

_EXTENSIONS_OF_THE_MAIN_PROCESS = (
    "titlespider.feeds.extension.Feeds",
    "titlespider.extensions.progress.Progress",
    "titlespider.extensions.summary.Summary",
)


class SendItems(Component):
    """A spider middleware past the user's. Items leave here, for the main process's pipelines."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._frontier: WorkerFrontier = crawler.spider.frontier  # type: ignore[union-attr]
        self._whitespace = Whitespace(crawler) if crawler.settings.getbool(CLEANS) else None
        self._has_db = Options.of(crawler).db is not None

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Request]:
        async for each in start:
            if isinstance(each, Request):
                yield each
            elif each is not None:
                if self._frontier.channel:
                    await self._frontier.channel.drain()
                self._prepare(each)
                self._frontier.report.items.append(each)

    def _prepare(self, item: Any) -> None:
        """Do the pipelines' costly steps here, since all workers wait for one main process."""
        if self._whitespace:
            self._whitespace.process_item(item)
        if self._has_db and isinstance(item, Row):
            with suppress(Exception):  # the store will meet it again, and deal with it
                digest_of(item)

    async def process_spider_output(
        self, response: object, result: AsyncIterator[Any]
    ) -> AsyncIterator[Request]:
        async for request in self.process_start(result):
            yield request


class _LogForwarder(logging.Handler):
    def __init__(self, frontier: WorkerFrontier, level: str | int) -> None:
        super().__init__(level)
        self._frontier = frontier

    def emit(self, record: logging.LogRecord) -> None:
        fields = {"name": record.name, "levelno": record.levelno, "levelname": record.levelname}
        try:
            self._frontier.report.logs.append({**fields, "msg": self.format(record)})
        except RuntimeError:  # from another thread, or after the loop has closed
            self.handleError(record)


def _leave_output_to_main(settings: Settings) -> None:
    """They are removed, since a component that is only switched off is still imported."""
    extensions = settings.getdict("EXTENSIONS")
    for path in _EXTENSIONS_OF_THE_MAIN_PROCESS:
        extensions.pop(path, None)
    replace(settings, "EXTENSIONS", extensions)
    replace(settings, "ITEM_PIPELINES", {})
    sender = {"titlespider.parallel.worker.SendItems": -2}
    replace(settings, "SPIDER_MIDDLEWARES", settings.getdict("SPIDER_MIDDLEWARES") | sender)
    replace(settings, "ITEM_PROCESSOR", NoPipelines)
    replace(settings, "CLOSESPIDER_TIMEOUT_NO_ITEM", 0)


def _crawl() -> None:
    setup: Setup = pickle.load(sys.stdin.buffer)
    settings = Settings()
    # It has its spider. Looking for others would import the outputs, the lists and the store.
    own = {"LOG_INSTALL_ROOT_HANDLER": False, "SPIDER_MODULES": []}
    settings.setdict(setup.settings | own, "project")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(setup.spider)
    _leave_output_to_main(crawler.settings)
    frontier = WorkerFrontier(crawler, setup)
    logging.root.setLevel(settings["LOG_LEVEL"])
    logging.root.addHandler(_LogForwarder(frontier, settings["LOG_LEVEL"]))
    crawl = process.crawl(crawler, _frontier=frontier, **setup.arguments)
    tune_process()
    process.start(install_signal_handlers=False)
    crawl.result()


async def _tell(error: Exception) -> None:
    channel = await Channel.to_parent()
    channel.send(Report(error=str(error)))
    await channel.close()


if __name__ == "__main__":
    try:
        _crawl()
    except (UserError, ImportError) as error:  # it could not start, so it has no channel yet
        asyncio.run(_tell(error))
