"""The latest run's rows."""

import sqlite3
from collections.abc import Iterable, Iterator
from operator import itemgetter

import orjson

from titlespider.feeds.formats.values import json_text
from titlespider.items import FIELD_NAMES, FIELDS, Outcome, Row
from titlespider.lists import Entry
from titlespider.lists.passwords import mask_passwords

_LISTS = ("notes", "redirects")
_PLAIN = tuple(name for name in FIELDS if name not in (*_LISTS, "text"))
_plain_values = itemgetter(*_PLAIN)
_WRITTEN = (*_PLAIN, *_LISTS, "own_text", "page", "columns")
_INSERT = f"REPLACE INTO rows ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
_CARRIED = ", ".join(name for name in _WRITTEN if name not in ("line", "columns"))
_CARRY = f"INSERT INTO rows (line, columns, {_CARRIED}) SELECT ?, ?, {_CARRIED} FROM earlier"
_CARRY += " WHERE rowid = ?"


def save(db: sqlite3.Connection, row: Row, page: int | None) -> None:
    own_text = None if page else row["text"]
    # A table's own columns, and whatever a spider middleware has added.
    extras = {name: value for name, value in row.items() if name not in FIELD_NAMES}
    lists = json_text(row["notes"]), json_text(row["redirects"])
    db.execute(_INSERT, (*_plain_values(row), *lists, own_text, page, json_text(extras)))


def load(db: sqlite3.Connection) -> Iterator[Row]:
    for *values, columns in db.execute("SELECT * FROM results ORDER BY line"):
        row = Row(zip(FIELDS, values, strict=True))
        for name in _LISTS:
            row[name] = orjson.loads(row[name])
        row.update(orjson.loads(columns))
        row.from_store = row.is_clean = True
        yield row


def has(db: sqlite3.Connection, line: int) -> bool:
    return db.execute("SELECT 1 FROM rows WHERE line = ?", [line]).fetchone() is not None


def drop_failures(db: sqlite3.Connection) -> None:
    """All but pages and what is known to be no page. A cut page may come whole this time."""
    db.execute(
        "DELETE FROM rows WHERE outcome NOT IN (?, ?) OR notes LIKE '%truncated%'",
        (Outcome.OK, Outcome.NOT_HTML),
    )


def fit_to_list(db: sqlite3.Connection, entries: Iterable[Entry], old_columns: list[str]) -> None:
    """Match rows to entries by URL, since the list may have been edited since they were stored."""
    db.execute("CREATE TEMP TABLE earlier AS SELECT * FROM rows")
    db.execute("CREATE INDEX temp.by_url ON earlier (url, line)")
    db.execute("DELETE FROM rows")
    for entry in entries:
        if found := _earlier_row(db, entry):
            cells = {name: mask_passwords(cell) for name, cell in entry.columns.items()}
            added = {k: v for k, v in orjson.loads(found[1]).items() if k not in old_columns}
            db.execute(_CARRY, (entry.line, json_text(cells | added), found[0]))
    db.execute("DROP TABLE earlier")


def _earlier_row(db: sqlite3.Connection, entry: Entry) -> tuple[int, str] | None:
    url, query = mask_passwords(entry.url), "SELECT rowid, columns FROM earlier WHERE url = ?"
    if url != entry.url:  # no password is stored, so a refused one may since have been put right
        found = db.execute(f"{query} AND line = ? AND outcome = 'ok'", (url, entry.line)).fetchone()
    else:
        found = db.execute(f"{query} AND line = ?", (url, entry.line)).fetchone()
        found = found or db.execute(query, [url]).fetchone()
    return (found[0], found[1]) if found else None


def urls(db: sqlite3.Connection) -> Iterator[str]:
    return (url for (url,) in db.execute("SELECT url FROM rows"))


class Urls:
    """The rows' URLs, for `in`. Indexed on first use, which most runs never make."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __contains__(self, url: str) -> bool:
        self._db.execute("CREATE TEMP TABLE IF NOT EXISTS urls AS SELECT url FROM rows")
        self._db.execute("CREATE INDEX IF NOT EXISTS temp.urls_by_url ON urls (url)")
        return self._db.execute("SELECT 1 FROM urls WHERE url = ?", [url]).fetchone() is not None
