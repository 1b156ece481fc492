"""The rows that a resumed run has from before.

Each entry claims one by its URL, since the list may have been edited, and a found page may not be
found again. The claimed ones wait to be given to the outputs.
"""

import sqlite3
from collections.abc import Iterator

import orjson

from titlespider.crawl.visit import Way
from titlespider.feeds.formats.values import json_text
from titlespider.items import Row
from titlespider.lists import Entry
from titlespider.lists.passwords import mask_passwords
from titlespider.store import rows
from titlespider.store.runs import StoredRun


class Earlier:
    def __init__(self, db: sqlite3.Connection, run: StoredRun) -> None:
        self._db = db
        self._old_columns = run.columns
        rows.index_by_url(db)
        # Only by fetching a page again does a subclass repeat the requests that it made from it.
        while db.execute(
            "DELETE FROM rows WHERE led_to NOT NULL AND EXISTS (SELECT 1 FROM json_each(led_to)"
            " WHERE NOT EXISTS (SELECT 1 FROM rows WHERE url = value AND line = 0))"
        ).rowcount:
            pass
        db.execute("UPDATE rows SET is_claimed = (line = 0)")
        db.execute("CREATE TEMP TABLE waiting AS SELECT id FROM rows WHERE line = 0")
        db.execute("CREATE TEMP TABLE own AS SELECT url FROM rows WHERE line = 0")
        db.execute("CREATE INDEX temp.own_by_url ON own (url)")
        self._given = 0
        self.has_waiting = True

    def claim(self, entry: Entry, way: Way | None) -> bool:
        """Whether the entry has a row, which then gets its line, columns and depth."""
        url = mask_passwords(entry.url)
        query = "SELECT id, columns, added FROM rows WHERE url = ? AND is_claimed = 0"
        # No password is stored, so a refused one may since have been put right.
        is_masked = url != entry.url
        same_line = f"{query} AND line = ?" + " AND outcome = 'ok'" * is_masked
        found = self._db.execute(same_line, (url, entry.line)).fetchone()
        if not found and not is_masked:
            found = self._db.execute(query, [url]).fetchone()
        if not found:
            return False
        number, columns, added = found[0], orjson.loads(found[1]), orjson.loads(found[2])
        cells = {name: mask_passwords(cell) for name, cell in entry.columns.items()}
        cells |= {name: value for name, value in columns.items() if name not in self._old_columns}
        if way or "depth" in added:
            added |= (way or Way(0)).fields
        self._db.execute(
            "UPDATE rows SET is_claimed = 1, line = ?, columns = ?, added = ? WHERE id = ?",
            (entry.line, json_text(cells), json_text(added), number),
        )
        self._db.execute("INSERT INTO waiting VALUES (?)", [number])
        self.has_waiting = True
        return True

    def waiting(self) -> Iterator[int]:
        """The ids of the claimed rows that have not been given."""
        query = "SELECT id FROM waiting WHERE rowid = ?"
        while found := self._db.execute(query, [self._given + 1]).fetchone():
            self._given += 1
            yield found[0]
        self.has_waiting = False

    def is_repeat(self, row: Row) -> bool:
        """Whether the row is of a subclass's own request that has had its row already."""
        delete = "DELETE FROM own WHERE rowid = (SELECT rowid FROM own WHERE url = ?)"
        return not row["line"] and self._db.execute(delete, [row["url"]]).rowcount > 0

    def drop_unclaimed(self) -> None:
        self._db.execute("DELETE FROM rows WHERE NOT is_claimed")
