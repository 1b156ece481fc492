"""Scrapy's feed export, made to write promptly and to fail loudly."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.misc import build_from_crawler

from titlespider.crawl.abort import abort
from titlespider.feeds.guards import GuardedExporter, Output, tidy_log
from titlespider.stats import FAILURE_STAT

logger = logging.getLogger(__name__)

FLUSH_INTERVAL = 0.5


class Feeds(FeedExporter):
    """Puts a guard around every storage and exporter, users' own included.

    Scrapy alone logs a traceback for each row that cannot be written, and exits with 0.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._outputs: list[Output] = []
        self._disabled = False
        try:
            super().__init__(crawler)
        except NotConfigured:
            if not self.feeds:
                raise
            self._disabled = True
            return
        self._exporter_classes = self.exporters
        self.storages = _factories(self.storages, self._build_storage)
        self.exporters = _factories(self.exporters, self._build_exporter)
        logging.getLogger(FeedExporter.__module__).addFilter(tidy_log)

    def open_spider(self, spider: Spider) -> None:
        self._flusher = create_looping_call(self._flush)
        self._flusher.start(FLUSH_INTERVAL, now=False)
        if self._disabled:
            self.feeds = {}
        super().open_spider(spider)
        if self._disabled or len(self.slots) < len(self.feeds):
            abort(self.crawler, "An output cannot be used; the error logged above says why.")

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
            # A run that failed before its first row leaves the last run's files alone.
            for slot in self.slots:
                slot.store_empty = False
        await super().close_spider(spider)
        for output in self._outputs:
            if output.file is not None:
                output.fail(OSError("it could not be finished"))

    def _flush(self) -> None:
        self._outputs = [output for output in self._outputs if not output.done]
        for output in self._outputs:
            output.flush()

    def _build_storage(self, cls: Any, uri: str, *, feed_options: dict[str, Any]) -> Output:
        storage = build_from_crawler(cls, self.crawler, uri, feed_options=feed_options)
        # Scrapy names its stats after the storage's class.
        named: type[Output] = type(type(storage).__name__, (Output,), {})
        output = named(self.crawler, storage, uri, self._exporter_classes[feed_options["format"]])
        self._outputs.append(output)
        return output

    def _build_exporter(self, cls: Any, file: IO[bytes], **options: Any) -> GuardedExporter:
        opened = file.file if isinstance(file, PostProcessingManager) else file
        output = next(output for output in reversed(self._outputs) if output.file is opened)
        return GuardedExporter(
            output, partial(build_from_crawler, cls, self.crawler, file, **options)
        )


@dataclass
class _Factory:
    """Stands in for a component's class, which Scrapy builds through `from_crawler`."""

    cls: Any
    build: Callable[..., Any]

    def from_crawler(self, crawler: Crawler, *args: Any, **kwargs: Any) -> Any:
        return self.build(self.cls, *args, **kwargs)


def _factories(classes: dict[str, Any], build: Callable[..., Any]) -> dict[str, Any]:
    return {name: _Factory(cls, build) for name, cls in classes.items()}
