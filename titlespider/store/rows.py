"""The latest run's rows."""

import sqlite3
from collections.abc import Iterable, Iterator
from operator import itemgetter

import orjson

from titlespider.items import FIELDS, Outcome, Row
from titlespider.lists import Entry
from titlespider.lists.urls import mask_passwords

_LISTS = ("notes", "redirects")
_PLAIN = tuple(name for name in FIELDS if name not in (*_LISTS, "text"))
_plain_values = itemgetter(*_PLAIN)
_WRITTEN = (*_PLAIN, *_LISTS, "own_text", "page", "columns")
_INSERT = f"REPLACE INTO rows ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
_CARRIED = ", ".join(name for name in _WRITTEN if name not in ("line", "columns"))
_CARRY = (
    f"INSERT INTO rows (line, columns, {_CARRIED}) SELECT :line, :columns, {_CARRIED} FROM earlier"
)


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def save(db: sqlite3.Connection, row: Row, page: int | None, columns: Iterable[str]) -> None:
    own_text = None if page else row["text"]
    own_columns = _json({name: row[name] for name in columns if name in row})
    lists = _json(row["notes"]), _json(row["redirects"])
    db.execute(_INSERT, (*_plain_values(row), *lists, own_text, page, own_columns))


def load(db: sqlite3.Connection) -> Iterator[Row]:
    for *values, columns in db.execute("SELECT * FROM results ORDER BY line"):
        row = Row(zip(FIELDS, values, strict=True))
        for name in _LISTS:
            row[name] = orjson.loads(row[name])
        row.update(orjson.loads(columns))
        row.from_store = True
        yield row


def lines(db: sqlite3.Connection) -> Iterator[int]:
    return (line for (line,) in db.execute("SELECT line FROM rows"))


def drop_failures(db: sqlite3.Connection) -> None:
    """All but pages and what is known to be no page. A cut page may come whole this time."""
    db.execute(
        "DELETE FROM rows WHERE outcome NOT IN (?, ?) OR notes LIKE '%truncated%'",
        (Outcome.OK, Outcome.NOT_HTML),
    )


def fit_to_list(db: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    """Match rows to entries by URL, since the list may have been edited since they were stored."""
    db.execute("CREATE TEMP TABLE earlier AS SELECT * FROM rows")
    db.execute("CREATE INDEX temp.by_url ON earlier (url, line)")
    db.execute("DELETE FROM rows")
    for entry in entries:
        url = mask_passwords(entry.url)
        columns = _json({name: mask_passwords(cell) for name, cell in entry.columns.items()})
        values = {"line": entry.line, "columns": columns, "url": url}
        # No password is stored, so one that was refused may since have been put right.
        same_line = "url = :url AND line = :line" + (
            " AND outcome = 'ok'" if url != entry.url else ""
        )
        carried = db.execute(f"{_CARRY} WHERE {same_line}", values).rowcount
        if not carried and url == entry.url:
            db.execute(f"{_CARRY} WHERE url = :url LIMIT 1", values)
    db.execute("DROP TABLE earlier")


class Urls:
    """The rows' URLs, for `in`. Indexed on first use, which most runs never make."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __contains__(self, url: str) -> bool:
        self._db.execute("CREATE TEMP TABLE IF NOT EXISTS urls AS SELECT url FROM rows")
        self._db.execute("CREATE INDEX IF NOT EXISTS temp.urls_by_url ON urls (url)")
        return self._db.execute("SELECT 1 FROM urls WHERE url = ?", [url]).fetchone() is not None
