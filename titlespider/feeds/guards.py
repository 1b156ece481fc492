"""Wrappers that turn any failure of a feed into one sentence and the end of the crawl."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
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
from titlespider.feeds.locks import OutputLock
from titlespider.feeds.places import cannot_write, check_mode, local_path, regular_file, size_of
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


def _is_gone(file: IO[bytes], path: Path) -> bool:
    """Writing to a deleted file gives no error. It has no links left, except on NFS."""
    return not file.closed and not (os.fstat(file.fileno()).st_nlink and path.exists())


class GuardedStorage:
    """A feed storage that knows how its one file, batch or upload has fared."""

    def __init__(
        self,
        crawler: Crawler,
        storage: FeedStorageProtocol,
        uri: str,
        mode: str | None,
        exporter: type,
        locks: Mapping[Path, OutputLock],
    ) -> None:
        self.place = (
            "standard output" if isinstance(storage, StdoutFeedStorage) else mask_passwords(uri)
        )
        #: What the exporter writes to, from opening until storing.
        self.file: IO[bytes] | RowFile | None = None
        self.failed = False
        self.done = False
        self._crawler = crawler
        self._storage = storage
        self._path = regular_file(local_path(uri)) if isinstance(storage, FileFeedStorage) else None
        self._mode = mode
        self._exporter = exporter
        self._locks = locks
        self._opened: IO[bytes] | None = None
        self._drafting: OutputLock | None = None  # set if `_opened` is this lock's draft
        self._cleanup = ExitStack()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    async def open(self, spider: Spider) -> IO[bytes] | RowFile:
        try:
            self.file = await self._open(spider)
        except Exception as error:
            self.fail(error)
            self.file = BytesIO()  # Takes a compressor's header, which must not reach the file.
        return self.file

    async def _open(self, spider: Spider) -> IO[bytes] | RowFile:
        lock = None
        if path := self._path:
            if (lock := self._locks.get(path)) is None:  # a later batch, or a name with the time
                lock = OutputLock(path)
                self._cleanup.callback(lock.release)
            check_mode(path, self._mode, self._exporter)
            if lock.held and self._needs_draft(path):
                self._opened, self._drafting = lock.open_draft(), lock
                return RowFile(self._opened)
        self._opened = await ensure_awaitable(self._storage.open(spider))
        # Other exporters may need the real file, to seek in it or wrap it.
        is_ours = issubclass(self._exporter, RowExporter)
        return RowFile(self._opened, path, lock) if is_ours else self._opened

    def _needs_draft(self, path: Path) -> bool:
        # A user's subclass of the storage must get its `open` and `store` calls.
        if type(self._storage) is not FileFeedStorage or not issubclass(
            self._exporter, RowExporter
        ):
            return False
        return self._exporter.needs_draft(replacing=size_of(path) > 0)

    def flush(self) -> None:
        if isinstance(self.file, RowFile):
            self.file.flush()
            self.check()
        path = self._drafting.draft if self._drafting else self._path
        if path and self._opened and _is_gone(self._opened, path):
            self.fail(OSError("it was deleted or moved while the crawl ran"))

    def check(self) -> None:
        if isinstance(self.file, RowFile) and self.file.error:
            self.fail(self.file.error)

    async def store(self, file: IO[bytes]) -> None:
        self.flush()
        has_rows = isinstance(self.file, RowFile) and self.file.grew
        self.file, self.done = None, True
        try:
            with self._cleanup:
                if self._opened is not None:
                    await self._store(self._opened)
        except Exception as error:
            self.fail(error)
        if has_rows or not self.failed:
            places = self._crawler.stats.get_value(OUTPUTS_STAT, [])
            places.append(self.place)
            self._crawler.stats.set_value(OUTPUTS_STAT, places)
        if self.failed:
            raise _NotStored

    async def _store(self, file: IO[bytes]) -> None:
        is_local = isinstance(self._storage, FileFeedStorage | StdoutFeedStorage)
        if self.failed and (self._drafting or not is_local):
            file.close()  # A broken draft or upload must not replace a good file.
        elif self._drafting:
            self._drafting.publish(file)
        else:
            await ensure_awaitable(self._storage.store(file))

    def abandon(self) -> None:
        """The process is being made to end, as by a third Ctrl-C."""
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
    """Passes rows to an exporter until its storage fails. A call is async if the exporter's is."""

    def __init__(self, storage: GuardedStorage, build: Callable[[], Any]) -> None:
        self._exporter: Any = None
        self._storage = storage
        if not storage.failed:
            try:
                self._exporter = build()
            except Exception as error:
                storage.fail(error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._exporter, name)

    def start_exporting(self) -> Awaitable[None] | None:
        return None if self._storage.failed else self._call(self._exporter.start_exporting)

    def export_item(self, item: Any) -> Awaitable[None] | None:
        return None if self._storage.failed else self._call(self._exporter.export_item, item)

    def finish_exporting(self) -> Awaitable[None] | None:
        # Also after a failure: the rows that came before it may still be saved.
        return None if self._exporter is None else self._call(self._exporter.finish_exporting)

    def _call(self, method: Callable[..., Any], *args: Any) -> Awaitable[None] | None:
        try:
            result = method(*args)
            if result is not None and isawaitable(result):
                return self._wait_for(result)
        except Exception as error:
            self._storage.fail(error)
        self._storage.check()
        return None

    async def _wait_for(self, result: Awaitable[Any]) -> None:
        try:
            await result
        except asyncio.CancelledError:
            self._storage.abandon()
            raise
        except Exception as error:
            self._storage.fail(error)
        self._storage.check()
