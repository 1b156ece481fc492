"""The whole crawl, as the main process runs it: list -> backlog -> parts -> rows."""

import asyncio
from collections.abc import Iterator
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from titlespider.crawl import failures
from titlespider.crawl.abort import fail
from titlespider.crawl.visit import Visit
from titlespider.errors import INTERRUPTED
from titlespider.feeds.checks import check_columns, prepare_feeds
from titlespider.feeds.outputs import add_default_feed, protect_inputs
from titlespider.items import Row
from titlespider.lists import Entry
from titlespider.lists.urls import InvalidUrl
from titlespider.options import Options
from titlespider.page import Page
from titlespider.stats import ENTRIES_STAT
from titlespider.store.memory import Memory
from titlespider.work.backlog import Backlog
from titlespider.work.desk import Desk
from titlespider.work.messages import Report
from titlespider.work.source import Source
from titlespider.work.team import Team


class Job(Desk):
    def __init__(
        self, crawler: Crawler, spider: Spider, arguments: Options, given: dict[str, Any]
    ) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        add_default_feed(settings, arguments, given.get("_job"))
        protect_inputs(settings, arguments)
        self.memory = Memory(crawler, arguments) if arguments.db else None
        prepare_feeds(settings, spider)
        self._spider = spider
        self._arguments = arguments
        self._source = Source(crawler, arguments)
        self._team = Team(crawler, arguments, given, self._on_report)
        self._backlog: Backlog | None = None
        self._refill_due = False
        self._ending: asyncio.Task[None] | None = None
        crawler.signals.connect(self._close, signals.spider_closed)
        crawler.signals.connect(self._after_feeds, signals.engine_stopped)

    async def open(self) -> None:
        if self.memory and not self._arguments.has_list:
            columns, total = self.memory.last_run()
            self._announce(columns, total)
            check_columns(self.crawler.settings, self._spider)
            self.add(self.memory.rows())
            self.finish()
            return
        backlog = self._backlog = await self._source.read()
        self._announce(self._source.columns, backlog.unfinished)
        if self.memory:
            self.memory.begin(backlog, self._source.columns)
            self.add(self.memory.rows())
        check_columns(self.crawler.settings, self._spider)  # after a resume's rewind
        await self._team.start(backlog.unfinished, backlog.start())
        self._ask_for_refill()

    def _announce(self, columns: tuple[str, ...], total: int) -> None:
        self._spider.columns = columns  # type: ignore[attr-defined]
        self.crawler.stats.set_value(ENTRIES_STAT, total)

    def _ask_for_refill(self) -> None:
        if not self._refill_due:
            self._refill_due = True
            self.add(self._refill())

    def _refill(self) -> Iterator[Visit | Row]:
        assert self._backlog
        self._refill_due = False
        for entry in self._backlog.take(self._team.allowance):
            try:
                visit = self._begin(entry)
            except InvalidUrl as error:
                yield Visit(entry).row_without_page(failures.of_exception(error))
                self._entry_done(entry.line)
                continue
            if self._team.parts:
                self._team.send(visit)
            else:
                yield visit
        if not self._backlog.unfinished and not self._ending:
            self._ending = asyncio.create_task(self._end())

    async def _end(self) -> None:
        await self._team.finish()  # a worker may still be on a subclass's further requests
        self.finish()

    def _begin(self, entry: Entry) -> Visit:
        visit = Visit.begin(entry)
        visit.public_only = self._source.public
        if self.memory:
            visit.remembered, visit.validators = True, self.memory.validators(entry)
        return visit

    async def extract(self, *arguments: Any) -> Page:
        if self._team.extractors:
            extractor = min(self._team.extractors, key=lambda each: len(each.waiting))
            return await extractor.extract(*arguments)
        return await super().extract(*arguments)

    def on_done(self, visit: Visit) -> None:
        self._entry_done(visit.entry.line)

    def _entry_done(self, line: int) -> None:
        assert self._backlog
        self._backlog.done(line)
        self._ask_for_refill()

    def _on_report(self, report: Report) -> None:
        self.add(self._pass_on(report))

    def _pass_on(self, report: Report) -> Iterator[Any]:
        yield from report.items
        for line in report.done:
            self._entry_done(line)

    async def _close(self) -> None:
        if not self.drained:
            fail(self.crawler, INTERRUPTED)
        await self._team.close()

    def _after_feeds(self) -> None:
        if self._backlog:
            self._backlog.close()
        if self.memory:
            self.memory.close()
