"""What the main process does around the fetching: the outputs, the list, the store, the workers."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.crawler import Crawler

from titlespider.cli.arguments import check_watch
from titlespider.crawl.abort import fail, remark
from titlespider.crawl.failures import NoPage
from titlespider.crawl.following.frontier import FollowingFrontier
from titlespider.crawl.frontier import ListFrontier
from titlespider.crawl.visit import Visit
from titlespider.errors import INTERRUPTED
from titlespider.feeds.checks import check_columns, prepare_feeds
from titlespider.feeds.outputs import add_default_feed, protect_inputs
from titlespider.items import Change, Outcome, Row
from titlespider.options import Options
from titlespider.parallel.parsers import Parsers
from titlespider.parallel.plan import check_splittable, most_parsers
from titlespider.parallel.split import was_in_shard
from titlespider.parallel.workers import Workers
from titlespider.spiders.list_reader import ListReader
from titlespider.spiders.own_code import digest_of_own_code, own_classes
from titlespider.stats import ENTRIES_STAT, FOUND_STAT, ROWS_STAT
from titlespider.store.export import Export
from titlespider.store.store import Store

if TYPE_CHECKING:
    from titlespider.spiders.titles import TitlesSpider


class Run:
    """Iterate over it for what the spider starts from: visits, and rows that are ready."""

    def __init__(
        self, crawler: Crawler, spider: "TitlesSpider", options: Options, arguments: dict[str, Any]
    ) -> None:
        settings = crawler.settings
        check_splittable(settings, options)
        if not arguments.get("_rows_go_to_caller"):
            add_default_feed(settings, options, arguments.get("_job"))
        protect_inputs(settings, options)
        self.store: Store | None = None
        self._export: Export | None = None
        if options.db and options.has_list:
            if not (own_classes(crawler) or own_classes(crawler, "ITEM_PIPELINES")):
                check_watch(options)
            self.store = Store(crawler, options, digest_of_own_code(crawler))
        elif options.db:
            self._export = Export(crawler, options)
            spider.options = options = replace(options, added=self._export.added)
            spider.columns = self._export.columns
        prepare_feeds(settings, spider)
        self._crawler = crawler
        self._spider = spider
        self._options = options
        self._longest_url = settings.getint("URLLENGTH_LIMIT")
        self._list = ListReader(crawler, options)
        self._following = options.follow and FollowingFrontier(
            self._prepare, options.follow, self.store, self._count_found
        )
        self.frontier = self._following or ListFrontier(self._prepare)
        self.workers = Workers(crawler, self.frontier, arguments)
        self.parsers = Parsers(most_parsers(options), self._pages_left)
        self.is_complete = False  # whether every row has been given
        crawler.signals.connect(self._stop_workers, signals.spider_closed)
        crawler.signals.connect(self._close_store, signals.engine_stopped)

    async def __aiter__(self) -> AsyncIterator[Any]:
        if self._options.has_list:
            await self._read_list()
        check_columns(self._crawler.settings, self._spider)  # after a resume has cut files back
        for row in self._stored_rows():
            yield row
        async for each in self.workers.results() if self.workers.parts else self.frontier:
            yield each
            for row in self._stored_rows() if self._following else ():  # of pages found again
                yield row
        await self.workers.finish()
        self._note_bounds()
        for row in chain(self.store.rows() if self.store else (), self._removed_rows()):
            yield row
        self.is_complete = True

    def _stored_rows(self) -> Iterable[Row]:
        source = self.store or self._export
        return source.rows() if source else ()

    def _removed_rows(self) -> Iterable[Row]:
        if Change.REMOVED not in (self._options.changes or ()):
            return ()
        if self._export:
            return self._export.removed_rows(was_in_shard)
        assert self.store
        return self.store.removed_rows((entry for _, entry in self.frontier.backlog), was_in_shard)

    async def _read_list(self) -> None:
        backlog = self.frontier.backlog
        entries = await self._list.read_into(backlog)
        self._spider.columns = self._list.columns
        self._spider.original_table = self._list.original
        self._crawler.stats.set_value(ENTRIES_STAT, entries)
        if self._following:
            self._following.note_list()
        if self.store:
            gap = "part of the list could not be read" if self._list.is_incomplete else None
            entries -= self.store.begin(backlog, entries, self._list.columns, gap)
        self.frontier.start(entries)
        await self.workers.start(self._options, entries)

    def _count_found(self, count: int) -> None:
        stats = self._crawler.stats
        stats.inc_value(FOUND_STAT, count)
        stats.inc_value(ENTRIES_STAT, count)

    def _pages_left(self) -> int:
        stats = self._crawler.stats
        return int(stats.get_value(ENTRIES_STAT, 0) - stats.get_value(ROWS_STAT, 0))

    def _note_bounds(self) -> None:
        if self._following:
            for sentence in self._following.remarks():
                remark(self._crawler, sentence)
            if self.store and (gap := self._following.gap):
                self.store.note_gap(gap)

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
        await self.parsers.close()

    def _close_store(self) -> None:
        """After the feeds, since a run is finished only when they are whole."""
        if opened := self.store or self._export:
            opened.close()
        if not self._list.is_reading:
            self.frontier.close()
