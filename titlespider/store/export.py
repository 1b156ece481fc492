"""The latest run's rows, given again without the network and without a write to the file."""

from collections.abc import Iterator
from contextlib import ExitStack

from scrapy.crawler import Crawler

from titlespider.crawl.abort import fail
from titlespider.errors import UserError
from titlespider.items import Origin, Row, fields_from
from titlespider.options import Options
from titlespider.stats import COMPARED_STAT, ENTRIES_STAT, FOUND_STAT
from titlespider.store import rows, runs
from titlespider.store.database import as_user_error, open_to_read
from titlespider.store.listed import InShard, Removed


class Export:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        assert options.db
        self._crawler = crawler
        self._path = options.db
        self._opened = ExitStack()
        with as_user_error(self._path):
            self._db = self._opened.enter_context(open_to_read(self._path))
            run = runs.latest(self._db)
        if run is None:
            raise UserError(f"{self._path} holds no crawl yet; add -a urls=FILE.")
        for name in options.added:
            if name in fields_from(Origin.PAGE) and name not in run.method.fields:
                raise UserError(
                    f"The crawl in {self._path} did not read {name}; crawl again with add={name}."
                )
        self._run = run
        self.added = tuple(dict.fromkeys((*run.added, *options.added)))
        self.columns = tuple(f"list_{n}" if n in self.added else n for n in run.columns)

    def rows(self) -> Iterator[Row]:
        stats = self._crawler.stats
        with as_user_error(self._path):
            found = rows.count_found(self._db) if "depth" in self._run.added else 0
            stats.set_value(ENTRIES_STAT, self._run.entries + found)
            stats.set_value(FOUND_STAT, found)
            stats.set_value(COMPARED_STAT, self._run.id > 1)
            for number in rows.numbers(self._db):
                yield rows.load(self._db, number, self.added)

    def removed_rows(self, in_shard: InShard) -> Iterator[Row]:
        if self._run.is_finished:
            with as_user_error(self._path):
                removed = Removed(self._db, self._run, (), in_shard)
                if removed.can_be_trusted(self._crawler):
                    yield from removed.rows(self.added)

    def close(self) -> None:
        if not self._run.is_finished:
            fail(self._crawler, f"The crawl in {self._path} is unfinished; run it again to resume.")
        self._opened.close()
