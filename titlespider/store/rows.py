"""The latest run's rows."""

import sqlite3
from collections.abc import Iterator
from operator import itemgetter

import orjson

from titlespider.feeds.formats.values import json_text
from titlespider.items import FIELD_NAMES, FIELDS, Outcome, Row
from titlespider.verdicts import PASSING_NOTES

_LISTS = ("notes", "redirects")
_PLAIN = tuple(name for name in FIELDS if name not in (*_LISTS, "text"))
_plain_values = itemgetter(*_PLAIN)
_WRITTEN = (*_PLAIN, *_LISTS, "own_text", "page", "columns", "added", "led_to")
_INSERT = f"INSERT INTO rows ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
_SELECTED = ", ".join(
    "coalesce(own_text, text)" if name == "text" else f"rows.{name}" for name in FIELDS
)
_SELECT = f"""SELECT {_SELECTED}, columns, added, pages.previous, iif(:links, fields, NULL)
    FROM rows LEFT JOIN texts USING (page) LEFT JOIN pages ON pages.id = page WHERE rows.id = :id"""


def save(db: sqlite3.Connection, row: Row, page: int | None, added: tuple[str, ...]) -> None:
    """Unasked links and an earlier text are long, and their page has them already."""
    optional = {name: value for name, value in row.unasked.items() if name != "links"}
    columns = {name: value for name, value in row.items() if name not in FIELD_NAMES}
    optional |= {name: columns.pop(name, None) for name in added}
    if "text" in (optional.get("previous") or ()):
        optional["previous"] = optional["previous"] | {"text": None}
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
    *values, columns, optional, previous, of_page = db.execute(_SELECT, wanted).fetchone()
    row = Row(zip(FIELDS, values, strict=True))
    for name in _LISTS:
        row[name] = orjson.loads(row[name])
    known = orjson.loads(optional)
    if previous and "text" in (known.get("previous") or ()):
        known["previous"]["text"] = orjson.loads(previous).get("text")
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
    index_by_url(db)
    return db.execute("SELECT 1 FROM rows WHERE url = ?", [url]).fetchone() is not None


def index_by_url(db: sqlite3.Connection) -> None:
    """On first use, which a run from scratch never makes."""
    db.execute("CREATE INDEX IF NOT EXISTS rows_by_url ON rows (url, is_claimed, line)")


def clear(db: sqlite3.Connection) -> None:
    db.execute("DROP INDEX IF EXISTS rows_by_url")
    db.execute("DELETE FROM rows")


def drop_failures(db: sqlite3.Connection) -> None:
    """All but pages and what is known to be no page. A cut or blank page may come this time."""
    noted = " OR instr(notes, ?)" * len(PASSING_NOTES)
    db.execute(
        f"DELETE FROM rows WHERE outcome NOT IN (?, ?){noted}",
        (Outcome.OK, Outcome.NOT_HTML, *PASSING_NOTES),
    )
