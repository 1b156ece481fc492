"""Each URL's last good fetch, and how a new row differs from it.

A change stays `untold`, and is given again, until a run that had it is finished. So none is lost
to a run that is abandoned or retried, and a URL that is listed twice has it in both rows.
"""

import sqlite3
from hashlib import sha256
from typing import NamedTuple

import orjson

from titlespider.feeds.formats.values import json_text
from titlespider.items import FIELDS, Change, Note, Outcome, Row, Validators

# A 304 restores all but these.
_OF_THE_FETCH = (
    "line",
    "url",
    "outcome",
    "detail",
    "final_url",
    "redirects",
    "fetched_at",
    "change",
)
_FIELDS = tuple(name for name in FIELDS if name not in (*_OF_THE_FETCH, "title", "text"))


class _Known(NamedTuple):
    id: int | None = None
    digest: bytes | None = None
    untold: str | None = None
    fields: str | None = None


def mark_told(db: sqlite3.Connection, reading: str) -> None:
    """The rows' run is finished and will not be retried, so its changes have been given."""
    db.execute(
        "UPDATE pages SET untold = NULL WHERE untold NOT NULL AND reading = ?"
        " AND url IN (SELECT url FROM rows WHERE change NOT IN (?, ?))",
        (reading, Change.UNCHANGED, Change.UNKNOWN),
    )


class Pages:
    def __init__(self, db: sqlite3.Connection, reading: str) -> None:
        self._db = db
        self._reading = reading

    def validators(self, url: str) -> Validators | None:
        found = self._db.execute(
            "SELECT final_url, etag, last_modified FROM pages WHERE url = ? AND reading = ?"
            " AND digest NOT NULL AND coalesce(etag, last_modified) NOT NULL",
            (url, self._reading),
        ).fetchone()
        return Validators(*found) if found else None

    def compare(self, row: Row) -> int | None:
        """Set the row's `change`, and keep it if it is a good fetch: then return its page's id."""
        query = f"SELECT {', '.join(_Known._fields)} FROM pages WHERE url = ? AND reading = ?"
        known = _Known(*self._db.execute(query, (row["url"], self._reading)).fetchone() or ())
        if row["outcome"] == Outcome.HTTP_ERROR and row["status"] in (404, 410):
            self._note(row, known, None)
            return None
        if row["outcome"] != Outcome.OK or _newly_cut(row, known):
            row["change"] = str(Change.UNKNOWN)
            return None
        restored = known.fields and row["status"] == 304
        if restored:
            self._restore(row, known)
        digest = _digest(row)
        page = self._note(row, known, digest)
        if not restored:
            self._keep(page, row)
            if digest != known.digest:
                self._db.execute("REPLACE INTO texts VALUES (?, ?)", (page, row["text"]))
        return page

    def _note(self, row: Row, known: _Known, digest: bytes | None) -> int:
        """Set the row's `change` by its digest, which is None for a gone page."""
        if known.id and digest == known.digest:
            row["change"] = known.untold or str(Change.UNCHANGED)
            return known.id
        if digest is None:
            change = Change.GONE
        else:  # After `gone` a page is new again, to an index that has deleted it.
            change = Change.CHANGED if known.digest and known.untold != Change.NEW else Change.NEW
        row["change"] = str(change)
        if known.id:
            update = "UPDATE pages SET digest = ?, untold = ? WHERE id = ?"
            self._db.execute(update, (digest, change, known.id))
            return known.id
        insert = "INSERT INTO pages (url, reading, digest, untold) VALUES (?, ?, ?, ?)"
        page = self._db.execute(insert, (row["url"], self._reading, digest, change)).lastrowid
        assert page
        return page

    def _restore(self, row: Row, known: _Known) -> None:
        row["title"], row["text"], fields = self._db.execute(
            "SELECT title, text, fields FROM pages JOIN texts ON page = id WHERE id = ?", [known.id]
        ).fetchone()
        row.update(orjson.loads(fields))

    def _keep(self, page: int, row: Row) -> None:
        # A cut page has none, or a 304 would keep it cut.
        validators = None if Note.TRUNCATED in row["notes"] else row.validators
        self._db.execute(
            "UPDATE pages SET final_url = ?, etag = ?, last_modified = ?, title = ?, fields = ?"
            " WHERE id = ?",
            (
                row["final_url"],
                validators and validators.etag,
                validators and validators.last_modified,
                row["title"],
                json_text({name: row[name] for name in _FIELDS}),
                page,
            ),
        )


def _digest(row: Row) -> bytes:
    return sha256(f"{row['title'] or ''}\n{row['text'] or ''}".encode()).digest()[:16]


def _newly_cut(row: Row, known: _Known) -> bool:
    """Half of a page that used to come whole is an outage."""
    if Note.TRUNCATED not in row["notes"] or not (known.digest and known.fields):
        return False
    return Note.TRUNCATED not in orjson.loads(known.fields)["notes"]
