"""A crawl's use of its store: which run this is, what it has already, and each new row."""

import asyncio
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress

from scrapy import signals
from scrapy.crawler import Crawler

from titlespider.crawl.abort import abort
from titlespider.crawl.backlog import Backlog
from titlespider.crawl.visit import Finds, Way
from titlespider.errors import UserError
from titlespider.feeds import appended
from titlespider.feeds.formats.values import well_formed
from titlespider.items import Row, Validators
from titlespider.lists import Entry
from titlespider.lists.passwords import mask_passwords
from titlespider.options import Options
from titlespider.stats import COMPARED_STAT, DB_STAT, FAILURE_STAT, RESUMED_STAT
from titlespider.store import listed, rows, runs
from titlespider.store.database import as_user_error, open_to_write
from titlespider.store.earlier import Earlier
from titlespider.store.listed import InShard, Removed
from titlespider.store.pages import Pages, mark_told
from titlespider.store.runs import Method, StoredRun

_COMMIT_AFTER = 0.25


class Store:
    """Raises UserError for whatever goes wrong with the file, but in `save` and `close`."""

    def __init__(self, crawler: Crawler, options: Options, own_code: str) -> None:
        assert options.db
        self._crawler = crawler
        self._options = options
        self._path = options.db
        self._reading = runs.reading_of(options)
        self._method = Method.of(options, own_code)
        self._opened = ExitStack()
        self._last: StoredRun | None = None
        self._run: StoredRun | None = None
        self._earlier: Earlier | None = None
        self._commit_timer: asyncio.TimerHandle | None = None
        self._broken = False
        # A new file is made only once the list has been found good.
        self._existed = self._path.exists()
        if self._existed:
            self._open()
        if options.retry_failed and not self._resumed():
            how = f", which was made with {self._last.arguments}" if self._last else ""
            raise UserError(f"retry= needs the arguments of a crawl in {self._path}{how}.")
        appended.allow_rewriting(crawler.settings, self._appended_sizes())

    def _open(self) -> None:
        with as_user_error(self._path):
            self._db = self._opened.enter_context(open_to_write(self._path))
            self._last = runs.latest(self._db)

    def _resumed(self) -> StoredRun | None:
        last = self._last
        if last and (last.reading, last.method.fields) == (self._reading, self._method.fields):
            return last if self._options.retry_failed or not last.is_finished else None
        return None

    def _appended_sizes(self) -> appended.Sizes:
        return run.appended if (run := self._resumed()) else {}

    def begin(self, backlog: Backlog, total: int, columns: tuple[str, ...], gap: str | None) -> int:
        """Start or resume a run. Entries that have a row leave the backlog, and are counted.

        `gap` says why the backlog is not the whole list.
        """
        if not self._existed:
            self._open()
        with as_user_error(self._path):
            self._db.execute("BEGIN IMMEDIATE")
            sizes = self._rewind_outputs(backlog)
            self._put_last_run_away()
            resumed, last = self._resumed(), self._last
            run = StoredRun(
                resumed.id if resumed else last.id + 1 if last else 1,
                self._reading,
                total,
                columns,
                sizes,
                self._method,
                self._options.added,
                self._options.shard,
                gap,
                resumed.started_at if resumed else None,
            )
            runs.record(self._db, run)
            self._pages = Pages(self._db, run, self._options)
            self._crawler.stats.set_value(RESUMED_STAT, 0)
            done = backlog.remove(n for n, entry in backlog if self.claim(entry)) if resumed else 0
            self._db.execute("COMMIT")
        self._run = run
        # Finishing the outputs can take long, and may be cut short.
        self._crawler.signals.connect(self._commit, signals.spider_closed)
        self._crawler.stats.set_value(DB_STAT, str(self._path.absolute()))
        self._crawler.stats.set_value(COMPARED_STAT, run.id > 1)
        return done

    def _rewind_outputs(self, backlog: Backlog) -> appended.Sizes:
        def is_listed(url: str) -> bool:
            return "***" in url or backlog.has_url(url)

        def is_ours(url: str) -> bool:
            return is_listed(mask_passwords(url)) or rows.has_url(self._db, url)

        if self._options.retry_failed and not all(map(is_listed, rows.listed_urls(self._db))):
            raise UserError(f"retry= needs the whole list of the crawl in {self._path}.")
        return appended.rewind(self._crawler, self._appended_sizes(), is_ours)

    def _put_last_run_away(self) -> None:
        if not (last := self._last):
            return
        resumes = self._resumed() is not None
        is_told = last.is_finished and not resumes
        listed.remember(self._db, last, is_told=is_told)
        if is_told:
            mark_told(self._db, last.reading)
        if self._options.retry_failed:
            rows.drop_failures(self._db)
        if resumes:
            self._earlier = Earlier(self._db, last)
        else:
            rows.clear(self._db)

    def claim(self, entry: Entry, way: Way | None = None) -> bool:
        """Whether the entry had its row before the run was resumed. `rows` will give it again."""
        if not self._earlier:
            return False
        with as_user_error(self._path):
            self._begin_writing()
            is_claimed = self._earlier.claim(entry, way)
        self._crawler.stats.inc_value(RESUMED_STAT, is_claimed)
        return is_claimed

    def rows(self) -> Iterator[Row]:
        """The claimed ones that have not been given yet."""
        if self._earlier and self._earlier.has_waiting:
            with as_user_error(self._path):
                for number in self._earlier.waiting():
                    yield rows.load(self._db, number, self._options.added)

    def validators(self, entry: Entry) -> Validators | None:
        with as_user_error(self._path):
            return self._pages.validators(mask_passwords(entry.url)) if self._last else None

    def finds(self, entry: Entry) -> Finds | None:
        """The links of its last good fetch."""
        with as_user_error(self._path):
            return self._pages.finds(mask_passwords(entry.url))

    def note_gap(self, gap: str) -> None:
        assert self._run
        self._run.gap = gap

    def removed_rows(self, entries: Iterable[Entry], in_shard: InShard) -> Iterator[Row]:
        """Once every entry is known."""
        assert self._run
        with as_user_error(self._path):
            self._begin_writing()
            urls = (mask_passwords(entry.url) for entry in entries)
            removed = Removed(self._db, self._run, urls, in_shard)
            if removed.can_be_trusted(self._crawler):
                removed.mark()
                self._db.commit()
                yield from removed.rows(self._options.added)

    def save(self, row: Row) -> bool:
        """Say in the row how it has changed, and keep it. False if it is not to be given."""
        if self._broken:
            return False
        try:
            self._begin_writing()
            if self._earlier and self._earlier.is_repeat(row):
                return False
            self._write(row)
        except sqlite3.Error as error:
            self._fail(error)
        return not self._broken

    def _begin_writing(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")
            self._commit_timer = asyncio.get_running_loop().call_later(_COMMIT_AFTER, self._commit)

    def _write(self, row: Row) -> None:
        added = self._options.added
        try:
            rows.save(self._db, row, self._pages.compare(row), added)
        except UnicodeEncodeError:  # a lone surrogate, from a user's component
            row.update({name: well_formed(v) for name, v in row.items() if isinstance(v, str)})
            rows.save(self._db, row, self._pages.compare(row), added)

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
        if self._run and not self._crawler.stats.get_value(FAILURE_STAT):
            try:
                if self._earlier:
                    self._earlier.drop_unclaimed()
                runs.finish(self._db, self._run)
                self._db.commit()
            except sqlite3.Error as error:
                self._fail(error)
        self._opened.close()
