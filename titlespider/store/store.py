"""A crawl's use of its store: which run this is, what it has already, and each new row."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import NamedTuple

import orjson
from scrapy import signals
from scrapy.crawler import Crawler

from titlespider.crawl.abort import abort, fail
from titlespider.crawl.backlog import Backlog
from titlespider.errors import UserError
from titlespider.feeds import appended
from titlespider.feeds.formats.values import json_text, well_formed
from titlespider.items import Row, Validators
from titlespider.lists import Entry
from titlespider.lists.passwords import mask_passwords
from titlespider.options import Options
from titlespider.stats import DB_STAT, FAILURE_STAT, RESUMED_STAT
from titlespider.store import rows
from titlespider.store.database import as_user_error, open_database
from titlespider.store.pages import Pages, mark_told

_COMMIT_AFTER = 0.25
_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"


class _Run(NamedTuple):
    id: int
    reading: str
    entries: int
    columns: str
    appended: str
    started_at: str
    finished_at: str | None


class Store:
    """Raises UserError for whatever goes wrong with the file, until rows start to come."""

    def __init__(self, crawler: Crawler, arguments: Options) -> None:
        assert arguments.db
        self._crawler = crawler
        self._arguments = arguments
        self._path = arguments.db
        self._reading = f"{arguments.page.text} {arguments.page.encoding or ''}".strip()
        self._opened = ExitStack()
        self._last: _Run | None = None
        self._run: int | None = None
        self._commit_timer: asyncio.TimerHandle | None = None
        self._broken = False
        # A new file is made only once the list has been found good.
        self._existed = self._path.exists()
        if self._existed or not arguments.has_list:
            self._open()
        if arguments.retry_failed and not self._resumed():
            given = self._last and self._last.reading.replace(" ", " encoding=")
            how = f", which was made with text={given}" if given else ""
            raise UserError(f"retry= needs the arguments of a crawl in {self._path}{how}.")
        if arguments.has_list:
            appended.allow_rewriting(crawler.settings, self._appended_sizes())

    def _open(self) -> None:
        with as_user_error(self._path):
            writing = self._arguments.has_list
            self._db = self._opened.enter_context(open_database(self._path, writing=writing))
            if not writing:
                self._db.execute("BEGIN")  # one snapshot, whatever a running crawl does
            query = f"SELECT {', '.join(_Run._fields)} FROM runs ORDER BY id DESC"
            found = self._db.execute(query).fetchone()
        self._last = _Run(*found) if found else None

    def _resumed(self) -> _Run | None:
        last = self._last
        if (
            last
            and last.reading == self._reading
            and (self._arguments.retry_failed or not last.finished_at)
        ):
            return last
        return None

    def _appended_sizes(self) -> appended.Sizes:
        return dict(orjson.loads(run.appended)) if (run := self._resumed()) else {}

    def last_run(self) -> tuple[tuple[str, ...], int]:
        """The columns and number of entries of the run to export."""
        if self._last is None:
            raise UserError(f"{self._path} holds no crawl yet; add -a urls=FILE.")
        return tuple(orjson.loads(self._last.columns)), self._last.entries

    def begin(self, backlog: Backlog, total: int, columns: tuple[str, ...]) -> int:
        """Start or resume a run. Entries that have a row leave the backlog, and are counted."""
        if not self._existed:
            self._open()
        with as_user_error(self._path):
            self._db.execute("BEGIN IMMEDIATE")
            run = self._record_run(backlog, total, columns)
            self._db.execute("COMMIT")
            resumed = (
                backlog.remove([n for n, entry in backlog if rows.has(self._db, entry.line)])
                if self._resumed()
                else 0
            )
        self._run, self._pages = run, Pages(self._db, self._reading)
        # Finishing the outputs can take long, and may be cut short.
        self._crawler.signals.connect(self._commit, signals.spider_closed)
        self._crawler.stats.set_value(DB_STAT, str(self._path.absolute()))
        self._crawler.stats.set_value(RESUMED_STAT, resumed)
        return resumed

    def _record_run(self, backlog: Backlog, total: int, columns: tuple[str, ...]) -> int:
        def is_listed(url: str) -> bool:
            return "***" in url or backlog.has_url(url)

        if self._arguments.retry_failed and not all(map(is_listed, rows.urls(self._db))):
            raise UserError(f"retry= needs the whole list of the crawl in {self._path}.")
        stored, resumed = rows.Urls(self._db), self._resumed()
        sizes = appended.rewind(
            self._crawler, self._appended_sizes(), lambda url: is_listed(url) or url in stored
        )
        if resumed:
            if self._arguments.retry_failed:
                rows.drop_failures(self._db)
            rows.fit_to_list(
                self._db, (entry for _, entry in backlog), orjson.loads(resumed.columns)
            )
        else:
            if self._last and self._last.finished_at:
                mark_told(self._db, self._last.reading)
            self._db.execute("DELETE FROM rows")
        run = resumed.id if resumed else self._last.id + 1 if self._last else 1
        facts = total, json_text(columns), json_text(sizes)
        self._db.execute(
            f"REPLACE INTO runs VALUES (?, ?, ?, ?, ?, coalesce(?, {_NOW}), NULL)",
            (run, self._reading, *facts, resumed and resumed.started_at),
        )
        return run

    def rows(self) -> Iterator[Row]:
        """Those that the run has already."""
        with as_user_error(self._path):
            yield from rows.load(self._db)

    def validators(self, entry: Entry) -> Validators | None:
        with as_user_error(self._path):
            return self._pages.validators(mask_passwords(entry.url)) if self._last else None

    def save(self, row: Row) -> bool:
        """Set the row's `change` and keep it. False once the file cannot be written."""
        if not self._broken:
            try:
                if not self._db.in_transaction:
                    self._db.execute("BEGIN IMMEDIATE")
                    loop = asyncio.get_running_loop()
                    self._commit_timer = loop.call_later(_COMMIT_AFTER, self._commit)
                self._write(row)
            except sqlite3.Error as error:
                self._fail(error)
        return not self._broken

    def _write(self, row: Row) -> None:
        try:
            rows.save(self._db, row, self._pages.compare(row))
        except UnicodeEncodeError:  # a lone surrogate, from a user's component
            row.update({name: well_formed(v) for name, v in row.items() if isinstance(v, str)})
            rows.save(self._db, row, self._pages.compare(row))

    def _commit(self) -> None:
        try:
            self._db.commit()
        except sqlite3.Error as error:
            self._fail(error)

    def _fail(self, error: sqlite3.Error) -> None:
        self._broken = True
        with suppress(sqlite3.Error):
            self._db.rollback()
        abort(self._crawler, f"Cannot write to {self._path}: {error}.")

    def close(self) -> None:
        """Called after the feeds have closed, since a run is finished only when they are whole."""
        if self._commit_timer:
            self._commit_timer.cancel()
        stats = self._crawler.stats
        if self._run and not stats.get_value(FAILURE_STAT):
            try:
                self._db.execute(f"UPDATE runs SET finished_at = {_NOW} WHERE id = ?", [self._run])
            except sqlite3.Error as error:
                self._fail(error)
        elif self._last and not self._arguments.has_list and not self._last.finished_at:
            fail(self._crawler, f"The crawl in {self._path} is unfinished; run it again to resume.")
        self._opened.close()
