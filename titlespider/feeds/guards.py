"""Wrappers that turn any failure of a feed into one sentence and the end of the crawl."""

import asyncio
import logging
from collections.abc import Callable
from inspect import isawaitable
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedStorageProtocol, FileFeedStorage, StdoutFeedStorage
from scrapy.utils.defer import ensure_awaitable

from titlespider.crawl.abort import abort, fail
from titlespider.errors import UserError
from titlespider.feeds.formats.base import RowExporter
from titlespider.feeds.places import cannot_write, check_appendable, regular_file
from titlespider.feeds.rowfile import RowFile
from titlespider.lists.passwords import mask_passwords
from titlespider.stats import OUTPUTS_STAT

logger = logging.getLogger(__name__)


class _NotStored(Exception):
    """Makes Scrapy count a feed as failed once the user has been told why."""


def tidy_log(record: logging.LogRecord) -> bool:
    """Keep passwords, and tracebacks of failures already told, out of Scrapy's feed log."""
    record.msg, record.args = mask_passwords(record.getMessage()), ()
    return not (record.exc_info and record.exc_info[0] is _NotStored)


class Output:
    """A feed storage that knows how its one file, batch or upload has fared."""

    def __init__(
        self, crawler: Crawler, storage: FeedStorageProtocol, uri: str, exporter: type
    ) -> None:
        self.storage = storage
        self.place = (
            "standard output" if isinstance(storage, StdoutFeedStorage) else mask_passwords(uri)
        )
        #: What the exporter writes to, from opening until storing.
        self.file: IO[bytes] | RowFile | None = None
        self.failed = False
        self.done = False
        self._crawler = crawler
        self._exporter = exporter
        self._opened: IO[bytes] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.storage, name)

    async def open(self, spider: Spider) -> IO[bytes] | RowFile:
        try:
            self.file = self._opened = await ensure_awaitable(self.storage.open(spider))
            path = None
            if isinstance(self.storage, FileFeedStorage):
                path = regular_file(Path(self.storage.path))
            if path and path.stat().st_size:
                check_appendable(self.place, self._exporter)
            # Other exporters may need the real file, to seek in it or wrap it.
            if issubclass(self._exporter, RowExporter):
                self.file = RowFile(self._opened, path)
        except Exception as error:
            self.fail(error)
            self.file = BytesIO()  # Takes a compressor's header, which must not reach the file.
        return self.file

    def flush(self) -> None:
        if isinstance(self.file, RowFile):
            self.file.flush()
            self.check()

    def check(self) -> None:
        if isinstance(self.file, RowFile) and self.file.error:
            self.fail(self.file.error)

    async def store(self, file: IO[bytes]) -> None:
        self.flush()
        grew = isinstance(self.file, RowFile) and self.file.grew
        self.file, self.done = None, True
        streamed = isinstance(self.storage, FileFeedStorage | StdoutFeedStorage)
        if self._opened is not None:
            try:
                if streamed or not self.failed:
                    await ensure_awaitable(self.storage.store(self._opened))
                else:  # A broken upload must not replace a good one.
                    self._opened.close()
            except Exception as error:
                self.fail(error)
        if not self.failed or (streamed and grew):
            stats = self._crawler.stats
            places = stats.get_value(OUTPUTS_STAT, [])
            places.append(self.place)
            stats.set_value(OUTPUTS_STAT, places)
        if self.failed:
            raise _NotStored

    def abandon(self) -> None:
        """The process is being made to end, as by a third Ctrl-C."""
        if isinstance(self.file, RowFile):
            self.file.abandon()
        fail(self._crawler, f"Stopped before {self.place} was written.")

    def fail(self, error: Exception) -> None:
        if self.failed:
            return
        self.failed = True
        if not isinstance(error, UserError | OSError):
            logger.debug("Writing %s failed", self.place, exc_info=error)
        told = error if isinstance(error, UserError) else cannot_write(self.place, error)
        abort(self._crawler, str(told))


class GuardedExporter:
    """Passes rows to an exporter until its output fails."""

    def __init__(self, output: Output, build: Callable[[], Any]) -> None:
        self.exporter: Any = None
        self._output = output
        if not output.failed:
            try:
                self.exporter = build()
            except Exception as error:
                output.fail(error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.exporter, name)

    async def start_exporting(self) -> None:
        if not self._output.failed:
            await self._call(self.exporter.start_exporting)

    async def export_item(self, item: Any) -> None:
        if not self._output.failed:
            await self._call(self.exporter.export_item, item)

    async def finish_exporting(self) -> None:
        # Also after a failure: the rows that came before it may still be saved.
        if self.exporter is not None:
            try:
                await self._call(self.exporter.finish_exporting)
            except asyncio.CancelledError:
                self._output.abandon()
                raise

    async def _call(self, method: Callable[..., Any], *args: Any) -> None:
        try:
            result = method(*args)
            if result is not None and isawaitable(result):
                await result
        except Exception as error:
            self._output.fail(error)
        self._output.check()
