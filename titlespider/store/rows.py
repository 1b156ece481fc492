"""The latest run's rows."""

import sqlite3
from collections.abc import Iterator
from operator import itemgetter

import orjson

from titlespider.crawl.visit import Way
from titlespider.feeds.formats.values import json_text
from titlespider.items import FIELD_NAMES, FIELDS, Note, Outcome, Row
from titlespider.lists import Entry
from titlespider.lists.passwords import mask_passwords
from titlespider.store.runs import StoredRun

_LISTS = ("notes", "redirects")
_PLAIN = tuple(name for name in FIELDS if name not in (*_LISTS, "text"))
_plain_values = itemgetter(*_PLAIN)
_WRITTEN = (*_PLAIN, *_LISTS, "own_text", "page", "columns", "added", "led_to")
_INSERT = f"INSERT INTO rows ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
_SELECTED = ", ".join(
    "coalesce(own_text, text)" if name == "text" else f"rows.{name}" for name in FIELDS
)
_SELECT = f"""SELECT {_SELECTED}, columns, added, iif(:links, pages.fields, NULL) FROM rows
    LEFT JOIN texts USING (page) LEFT JOIN pages ON :links AND pages.id = page
    WHERE rows.id = :id"""


def save(db: sqlite3.Connection, row: Row, page: int | None, added: tuple[str, ...]) -> None:
    optional = {name: value for name, value in row.unasked.items() if name != "links"}
    columns = {name: value for name, value in row.items() if name not in FIELD_NAMES}
    optional |= {name: columns.pop(name, None) for name in added}
    db.execute(
        _INSERT,
        (
            *_plain_values(row),
            json_text(row["notes"]),
            json_text(row["redirects"]),
            None if page else row["text"],
            page,
            json_text(columns) if columns else "{}",
            json_text(optional) if optional else "{}",
            json_text(row.led_to) if row.led_to else None,
        ),
    )


def load(db: sqlite3.Connection, number: int, added: tuple[str, ...]) -> Row:
    """The row with the `added` fields, whether or not its run had asked for them."""
    wanted = {"id": number, "links": "links" in added}
    *values, columns, optional, of_page = db.execute(_SELECT, wanted).fetchone()
    row = Row(zip(FIELDS, values, strict=True))
    for name in _LISTS:
        row[name] = orjson.loads(row[name])
    known = orjson.loads(optional)
    if added:
        implied = {"hops": len(row["redirects"]), "depth": 0, "changed_fields": []}
        implied["redirect_statuses"] = None if row["redirects"] else []
        implied["links"] = orjson.loads(of_page).get("links") if of_page else None
        row.update({name: known.pop(name, implied.get(name)) for name in added})
    for name, value in orjson.loads(columns).items():
        row[f"list_{name}" if name in added else name] = value
    row.unasked = known
    row.from_store = row.is_clean = True
    return row


def numbers(db: sqlite3.Connection) -> Iterator[int]:
    """In the list's order."""
    return (n for (n,) in db.execute("SELECT id FROM rows WHERE is_claimed ORDER BY line, id"))


def count_found(db: sqlite3.Connection) -> int:
    query = "SELECT count(*) FROM rows WHERE is_claimed AND json_extract(added, '$.depth')"
    return int(db.execute(query).fetchone()[0])


def listed_urls(db: sqlite3.Connection) -> Iterator[str]:
    query = "SELECT url FROM rows WHERE line AND NOT coalesce(json_extract(added, '$.depth'), 0)"
    return (url for (url,) in db.execute(query))


def has_url(db: sqlite3.Connection, url: str) -> bool:
    _index(db)
    return db.execute("SELECT 1 FROM rows WHERE url = ?", [url]).fetchone() is not None


def _index(db: sqlite3.Connection) -> None:
    """On first use, which a run from scratch never makes."""
    db.execute("CREATE INDEX IF NOT EXISTS rows_by_url ON rows (url, is_claimed, line)")


def clear(db: sqlite3.Connection) -> None:
    db.execute("DROP INDEX IF EXISTS rows_by_url")
    db.execute("DELETE FROM rows")


def drop_failures(db: sqlite3.Connection) -> None:
    """All but pages and what is known to be no page. A cut page may come whole this time."""
    db.execute(
        "DELETE FROM rows WHERE outcome NOT IN (?, ?) OR instr(notes, ?)",
        (Outcome.OK, Outcome.NOT_HTML, Note.TRUNCATED),
    )


class Earlier:
    """The rows of a run that is resumed. Each entry claims one by its URL, since the list may have
    been edited, and the claimed ones wait to be given again."""

    def __init__(self, db: sqlite3.Connection, run: StoredRun) -> None:
        self._db = db
        self._old_columns = run.columns
        _index(db)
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
