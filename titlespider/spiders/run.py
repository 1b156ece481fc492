"""What the main process does around the fetching: the outputs, the list, the store, the workers."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from titlespider.crawl.abort import fail
from titlespider.crawl.failures import NoPage
from titlespider.crawl.frontier import ListFrontier
from titlespider.crawl.visit import Visit
from titlespider.errors import INTERRUPTED
from titlespider.feeds.checks import check_columns, prepare_feeds
from titlespider.feeds.outputs import add_default_feed, protect_inputs
from titlespider.items import Outcome
from titlespider.options import Options
from titlespider.parallel.plan import check_splittable
from titlespider.parallel.workers import Workers
from titlespider.spiders.list_reader import ListReader
from titlespider.stats import ENTRIES_STAT
from titlespider.store.store import Store


class Run:
    """Iterate over it for what the spider starts from: visits, and rows that are ready."""

    def __init__(
        self, crawler: Crawler, spider: Spider, options: Options, arguments: dict[str, Any]
    ) -> None:
        settings = crawler.settings
        check_splittable(settings, options)
        add_default_feed(settings, options, arguments.get("_job"))
        protect_inputs(settings, options)
        self.store = Store(crawler, options) if options.db else None
        prepare_feeds(settings, spider)
        self._crawler = crawler
        self._spider = spider
        self._options = options
        self._longest_url = settings.getint("URLLENGTH_LIMIT")
        self._list = ListReader(crawler, options)
        self.frontier = ListFrontier(self._prepare)
        self.workers = Workers(crawler, self.frontier, arguments)
        self.is_complete = False  # whether every row has been given
        crawler.signals.connect(self._stop_workers, signals.spider_closed)
        crawler.signals.connect(self._close_store, signals.engine_stopped)

    async def __aiter__(self) -> AsyncIterator[Any]:
        if self._options.has_list:
            await self._read_list()
        elif self.store:
            self._announce(*self.store.last_run())
        check_columns(self._crawler.settings, self._spider)  # after a resume has cut files back
        for row in self.store.rows() if self.store else ():
            yield row
        async for each in self.workers.results() if self.workers.parts else self.frontier:
            yield each
        await self.workers.finish()
        self.is_complete = True

    async def _read_list(self) -> None:
        backlog = self.frontier.backlog
        entries = await self._list.read_into(backlog)
        self._announce(self._list.columns, entries)
        if self.store:
            entries -= self.store.begin(backlog, entries, self._list.columns)
        self.frontier.start(entries)
        await self.workers.start(self._options, entries)

    def _announce(self, columns: tuple[str, ...], total: int) -> None:
        self._spider.columns = columns  # type: ignore[attr-defined]
        self._crawler.stats.set_value(ENTRIES_STAT, total)

    def _prepare(self, visit: Visit) -> None:
        visit.public_only = self._list.is_public
        if 0 < self._longest_url < len(visit.url):
            detail = f"This address is longer than the URLLENGTH_LIMIT of {self._longest_url}."
            visit.failure = NoPage(Outcome.INVALID_URL, detail)
        if self.store:
            visit.validators = self.store.validators(visit.entry)

    async def _stop_workers(self) -> None:
        if not self.is_complete:
            fail(self._crawler, INTERRUPTED)
        await self.workers.close()

    def _close_store(self) -> None:
        """After the feeds, since a run is finished only when they are whole."""
        if self.store:
            self.store.close()
        if not self._list.is_reading:
            self.frontier.backlog.close()
