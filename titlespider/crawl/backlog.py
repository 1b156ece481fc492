"""The frontier's entries that have not been handed out, on disk, so that memory stays flat."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from titlespider.lists import Entry

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE entries (id INTEGER PRIMARY KEY, host, line, url, columns, path, problem);
-- The hosts that have entries and have not been started.
CREATE TABLE hosts (host PRIMARY KEY, size, first_id) WITHOUT ROWID;
"""
_SELECT = "SELECT id, line, url, columns, path, problem FROM entries"
_BIGGEST_HOSTS = "SELECT host, size, first_id FROM hosts ORDER BY size DESC, first_id LIMIT ?"


def _to_disk(host: str, entry: Entry) -> tuple[Any, ...]:
    columns = orjson.dumps(entry.columns) if entry.columns else None
    path = entry.path and os.fsencode(entry.path)  # a file's name need not be valid text
    return host, entry.line, entry.url, columns, path, entry.problem


def _from_disk(row: tuple[Any, ...]) -> tuple[int, Entry]:
    number, line, url, columns, path, problem = row
    cells = orjson.loads(columns) if columns else {}
    return number, Entry(line, url, cells, path and os.fsdecode(path), problem)


class Backlog:
    """Entries are numbered from 1, in the order in which they were added."""

    def __init__(self) -> None:
        # A nameless file, gone when the process ends. The list is read in another thread.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def add(self, entries: Iterable[tuple[str, Entry]]) -> int:
        """Take each entry with its host, and return how many they were."""
        insert = "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        return self._db.executemany(insert, (_to_disk(*pair) for pair in entries)).rowcount

    def remove(self, numbers: Iterable[int]) -> int:
        """`numbers` may be reading the backlog: SQLite allows that for entries already read."""
        delete = "DELETE FROM entries WHERE id = ?"
        return max(self._db.executemany(delete, zip(numbers)).rowcount, 0)

    def __iter__(self) -> Iterator[tuple[int, Entry]]:
        return map(_from_disk, self._db.execute(f"{_SELECT} ORDER BY id"))

    def has(self, number: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM entries WHERE id = ?", [number]).fetchone())

    def has_url(self, url: str) -> bool:
        self._db.execute("CREATE INDEX IF NOT EXISTS by_url ON entries (url)")
        return bool(self._db.execute("SELECT 1 FROM entries WHERE url = ?", [url]).fetchone())

    def last_number(self) -> int:
        return self._db.execute("SELECT max(id) FROM entries").fetchone()[0] or 0

    def count_hosts(self) -> None:
        """Once, when the list is in: this is far quicker than counting entry by entry."""
        self._db.execute("CREATE INDEX by_host ON entries (host)")
        self._db.execute("INSERT INTO hosts SELECT host, count(*), min(id) FROM entries GROUP BY 1")
        self._db.execute("CREATE INDEX by_size ON hosts (size DESC, first_id)")

    def grow_hosts(self, sizes: Counter[str], first_number: int) -> None:
        """Count entries that were added later, of which none is numbered below `first_number`."""
        self._db.executemany(
            "INSERT INTO hosts VALUES (?, ?, ?)"
            " ON CONFLICT (host) DO UPDATE SET size = size + excluded.size",
            ((host, size, first_number) for host, size in sizes.items()),
        )

    def biggest_hosts(self, count: int) -> list[tuple[str, int, int]]:
        """Each with its number of entries, and the number from which those start."""
        return self._db.execute(_BIGGEST_HOSTS, [count]).fetchall()

    def start_hosts(self, count: int) -> list[tuple[str, int, int]]:
        """The biggest, since they take longest. The caller counts their entries from now on."""
        hosts = self.biggest_hosts(count)
        self._db.executemany("DELETE FROM hosts WHERE host = ?", [each[:1] for each in hosts])
        return hosts

    def entries_of(self, host: str, first_number: int, count: int) -> list[tuple[int, Entry]]:
        query = f"{_SELECT} WHERE host = ? AND id >= ? ORDER BY id LIMIT ?"
        return list(map(_from_disk, self._db.execute(query, (host, first_number, count))))

    def close(self) -> None:
        self._db.close()
