"""What following links has to remember. It is on disk, so that memory stays flat."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache

from titlespider.crawl.visit import Finds, Way
from titlespider.lists import Entry

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE listed (number INTEGER PRIMARY KEY, entry);
CREATE TABLE seen (url PRIMARY KEY) WITHOUT ROWID;
-- How each found entry in the backlog was reached.
CREATE TABLE ways (number INTEGER PRIMARY KEY, listed, site, depth, linked_from, from_public);
-- Pages whose links wait for their turn.
CREATE TABLE unread (id INTEGER PRIMARY KEY, queue, depth, page);
CREATE INDEX in_turn ON unread (queue, depth);
"""

Unread = tuple[str, Way, Finds]  # a page's URL as its row has it, the way to it, and its links


class Ledger:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a nameless file, gone when the process ends
        self._db.executescript(_SCHEMA)
        self.listed = lru_cache(maxsize=256)(self._listed)

    def add_listed(self, number: int, entry: Entry) -> None:
        self._db.execute("INSERT INTO listed VALUES (?, ?)", (number, pickle.dumps(entry)))

    def _listed(self, number: int) -> Entry:
        found = self._db.execute("SELECT entry FROM listed WHERE number = ?", [number])
        entry: Entry = pickle.loads(found.fetchone()[0])
        return entry

    def listed_numbers(self) -> Iterator[int]:
        return (number for (number,) in self._db.execute("SELECT number FROM listed"))

    def has_seen(self, url: str) -> bool:
        return self._db.execute("SELECT 1 FROM seen WHERE url = ?", [url]).fetchone() is not None

    def see(self, url: str) -> bool:
        """Whether it is new."""
        return self._db.execute("INSERT OR IGNORE INTO seen VALUES (?)", [url]).rowcount > 0

    def add_ways(self, numbers: Iterable[int], ways: Iterable[Way]) -> None:
        values = ((number, *way) for number, way in zip(numbers, ways, strict=False))
        self._db.executemany("INSERT INTO ways VALUES (?, ?, ?, ?, ?, ?)", values)

    def way(self, number: int) -> Way | None:
        found = self._db.execute("SELECT * FROM ways WHERE number = ?", [number]).fetchone()
        return Way(*found[1:]) if found else None

    def put(self, queue: str, page: Unread) -> None:
        values = queue, page[1].depth, pickle.dumps(page)
        self._db.execute("INSERT INTO unread VALUES (NULL, ?, ?, ?)", values)

    def take(self, queue: str, deepest: int) -> Unread | None:
        """The queue's least deep page, unless it is deeper than this."""
        query = "SELECT id, page FROM unread WHERE queue = ? AND depth <= ? ORDER BY depth, id"
        if not (found := self._db.execute(f"{query} LIMIT 1", (queue, deepest)).fetchone()):
            return None
        self._db.execute("DELETE FROM unread WHERE id = ?", found[:1])
        page: Unread = pickle.loads(found[1])
        return page

    def close(self) -> None:
        self._db.close()
