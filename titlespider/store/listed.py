"""The URLs of earlier runs, by which a run can tell which ones have left the list."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator

import orjson
from scrapy.crawler import Crawler

from titlespider.crawl.abort import remark
from titlespider.items import FIELDS, Change, Outcome, Row
from titlespider.options import Shard
from titlespider.store.runs import StoredRun

# Whether a URL, with its line and the shard that last had it, is the given shard's to crawl.
InShard = Callable[[str, int, Shard, Shard], bool]


def remember(db: sqlite3.Connection, run: StoredRun, *, is_told: bool) -> None:
    """Take in the URLs of the rows, whose run `is_told` if it is finished and not to be retried."""
    if is_told:
        db.execute("DELETE FROM listed WHERE is_removed")
    else:
        db.execute("UPDATE listed SET is_removed = 0 WHERE is_removed")
    # After a gap, a new failure may be the sitemap that could not be read. That was no URL of the
    # list, so it gets line 0, as a subclass's own request has.
    db.execute(
        """INSERT INTO listed (url, line, shard, outcome, status)
        SELECT url, iif(:whole OR outcome = :ok, line, 0), :shard,
            iif(:told, outcome, NULL), iif(:told, status, NULL) FROM rows ORDER BY url
        ON CONFLICT (url) DO UPDATE SET line = iif(excluded.line, excluded.line, line),
            shard = excluded.shard,
            outcome = iif(:told, excluded.outcome, outcome),
            status = iif(:told, excluded.status, status)""",
        {"shard": str(run.shard), "told": is_told, "whole": not run.gap, "ok": Outcome.OK},
    )


class Removed:
    """The URLs that have neither a row nor an entry in this run."""

    def __init__(
        self, db: sqlite3.Connection, run: StoredRun, entries: Iterable[str], in_shard: InShard
    ) -> None:
        self._db = db
        self._run = run

        def is_ours(url: str, line: int, shard: str) -> bool:
            return in_shard(url, line, Shard.parse(shard), run.shard)

        db.create_function("is_ours", 3, is_ours)
        db.execute("CREATE TEMP TABLE present AS SELECT url FROM rows WHERE is_claimed")
        db.executemany("INSERT INTO present VALUES (?)", zip(entries))
        ours = "FROM listed WHERE line AND outcome IS NOT ? AND is_ours(url, line, shard)"
        no_url = [Outcome.INVALID_URL]
        db.execute(f"CREATE TEMP TABLE removed AS SELECT url {ours} AND url NOT IN present", no_url)
        self._count: int = db.execute("SELECT count(*) FROM removed").fetchone()[0]
        self._of: int = db.execute(f"SELECT count(*) {ours}", no_url).fetchone()[0]

    def can_be_trusted(self, crawler: Crawler) -> bool:
        """If not, the summary says why. A later run gives them, once the list is whole again."""
        most = crawler.settings.getfloat("TITLESPIDER_MAX_REMOVED")
        if self._run.gap:
            remark(crawler, f"No URL was given as removed, because {self._run.gap}.")
        elif self._count > most * self._of:
            remark(
                crawler,
                f"No URL was given as removed, because {self._count:,} of {self._of:,} have left "
                "the list; if that is right, add -s TITLESPIDER_MAX_REMOVED=1.",
            )
        else:
            return True
        return False

    def mark(self) -> None:
        """An index deletes them now, so any that comes back is new."""
        self._db.execute("UPDATE listed SET is_removed = 1 WHERE url IN removed")
        self._db.execute(
            "UPDATE pages SET untold = ? WHERE digest NOT NULL AND url IN removed", [Change.NEW]
        )

    def rows(self, added: tuple[str, ...]) -> Iterator[Row]:
        """With the values that each last had, but for its text."""
        query = """SELECT line, url, outcome, status, title, final_url, fields
            FROM removed JOIN listed USING (url)
            LEFT JOIN (SELECT * FROM pages WHERE reading = ?) USING (url) ORDER BY line, url"""
        for line, url, outcome, status, title, final_url, fields in self._db.execute(
            query, [self._run.reading]
        ):
            row = Row(dict.fromkeys((*FIELDS, *added, *self._run.columns)))
            last = {"notes": [], "redirects": [], **orjson.loads(fields or "{}")}
            row.update({name: value for name, value in last.items() if name in row})
            row.update(line=line, url=url, title=title, final_url=final_url)
            if outcome:
                row.update(outcome=outcome, status=status)
            else:  # no finished run had it
                row["outcome"] = str(Outcome.OK if fields else Outcome.UNREADABLE)
            row["change"], row["detail"] = str(Change.REMOVED), "This address has left the list."
            row.from_store = row.is_clean = True
            yield row
