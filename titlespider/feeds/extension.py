"""Scrapy's feed export, made to write promptly and to fail loudly."""

import logging
import weakref
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.misc import build_from_crawler, load_object

from titlespider.crawl.abort import abort
from titlespider.errors import UserError
from titlespider.feeds.guards import GuardedExporter, GuardedStorage, tidy_log
from titlespider.feeds.locks import OutputLock, remove_leftovers
from titlespider.feeds.outputs import each_feed
from titlespider.feeds.places import regular_file
from titlespider.internals.feeds import WrappingFeedExporter, file_beneath
from titlespider.stats import FAILURE_STAT

logger = logging.getLogger(__name__)

FLUSH_INTERVAL = 0.5


class Feeds(WrappingFeedExporter):
    """Puts a guard around every storage and exporter, users' own included.

    Scrapy alone logs a traceback for each row that cannot be written, and exits with 0.
    """

    def __init__(self, crawler: Crawler) -> None:
        try:
            super().__init__(crawler)
        except NotConfigured:
            if crawler.settings.getdict("FEEDS"):
                raise UserError("An output cannot be used; the error above says why.") from None
            raise
        self.build_with(self._guard_storage, self._guard_exporter)
        logging.getLogger("scrapy.extensions.feedexport").addFilter(tidy_log)
        self._guarded: list[GuardedStorage] = []
        self._locks: dict[Path, OutputLock] = {}
        self._lock_outputs()

    def _lock_outputs(self) -> None:
        """Extensions are built before the spider starts, so a refused run has touched nothing."""
        assert self.crawler.spider
        with ExitStack() as taken:
            for feed in each_feed(self.crawler.settings, self.crawler.spider):
                if path := regular_file(feed.path):
                    remove_leftovers(path.parent)
                    self._locks[path] = OutputLock(path)
                    taken.callback(self._locks[path].release)
            # This also runs at exit, for a crawl that never gets to `close_spider`.
            self._unlock_outputs = weakref.finalize(self, taken.pop_all().close)

    def open_spider(self, spider: Spider) -> None:
        self._flusher = create_looping_call(self._flush)
        self._flusher.start(FLUSH_INTERVAL, now=False)
        super().open_spider(spider)

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            await super().item_scraped(item, spider)
        except Exception as error:  # from a feed's item_filter, item_processor or uri_params
            logger.debug("Exporting a row failed", exc_info=True)
            abort(self.crawler, f"A row could not be exported ({error!r:.200}).")

    async def close_spider(self, spider: Spider) -> None:
        self._flusher.stop()
        self._flush()  # finishing one feed can take long, and the others' last rows must not wait
        if self.crawler.stats.get_value(FAILURE_STAT):
            self.skip_empty_feeds()  # a run that fails before its first row keeps the old files
        await super().close_spider(spider)
        for storage in self._guarded:
            if storage.file is not None:
                storage.fail(OSError("it could not be finished"))
        self._unlock_outputs()

    def _flush(self) -> None:
        self._guarded = [storage for storage in self._guarded if not storage.done]
        for storage in self._guarded:
            storage.flush()

    def _guard_storage(
        self, cls: Any, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]
    ) -> GuardedStorage:
        storage = build_from_crawler(cls, crawler, uri, feed_options=feed_options)
        exporter = crawler.settings.getwithbase("FEED_EXPORTERS")[feed_options["format"]]
        # Scrapy names its stats after the storage's class.
        named: type[GuardedStorage] = type(type(storage).__name__, (GuardedStorage,), {})
        guarded = named(
            crawler, storage, uri, feed_options["mode"], load_object(exporter), self._locks
        )
        self._guarded.append(guarded)
        return guarded

    def _guard_exporter(
        self, cls: Any, crawler: Crawler, file: IO[bytes], **options: Any
    ) -> GuardedExporter:
        storage = next(each for each in reversed(self._guarded) if each.file is file_beneath(file))
        return GuardedExporter(storage, partial(build_from_crawler, cls, crawler, file, **options))
