"""Each URL's last good fetch, and how a new row differs from it."""

import sqlite3
from hashlib import sha256
from typing import NamedTuple

import orjson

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
    id: int
    run: int
    digest: bytes | None
    digest_before: bytes | None
    fields: str


class Pages:
    def __init__(self, db: sqlite3.Connection, reading: str, run: int) -> None:
        self._db = db
        self._reading = reading
        self._run = run

    def validators(self, url: str) -> Validators | None:
        found = self._db.execute(
            "SELECT final_url, etag, last_modified FROM pages WHERE url = ? AND reading = ?"
            " AND digest NOT NULL AND coalesce(etag, last_modified) NOT NULL",
            (url, self._reading),
        ).fetchone()
        return Validators(*found) if found else None

    def compare(self, row: Row) -> int | None:
        """Set the row's `change`, and keep it if it is a good fetch: then return its page's id."""
        found = self._db.execute(
            "SELECT id, run, digest, digest_before, fields FROM pages"
            " WHERE url = ? AND reading = ?",
            (row["url"], self._reading),
        ).fetchone()
        known = _Known(*found) if found else None
        # A URL that is listed twice is compared with the run before both times.
        before = known and (known.digest_before if known.run == self._run else known.digest)
        if row["outcome"] != Outcome.OK:
            gone = row["outcome"] == Outcome.HTTP_ERROR and row["status"] in (404, 410)
            row["change"] = str(Change.GONE if gone else Change.UNKNOWN)
            if gone and known:  # so it is new if it returns, to an index that has deleted it
                self._mark(known.id, None, before)
            return None
        if known and row["status"] == 304:
            digest, page = self._restore(row, known), known.id
            self._mark(page, digest, before)
        elif known and before and _is_cut(row["notes"]) and not _is_cut(_notes(known)):
            row["change"] = str(Change.UNKNOWN)  # half a page is an outage
            return None
        else:
            digest = _digest(row)
            page = self._keep(row, digest, before, known)
        same = Change.UNCHANGED if digest == before else Change.CHANGED
        row["change"] = str(same if before else Change.NEW)
        return page

    def _mark(self, page: int, digest: bytes | None, before: bytes | None) -> None:
        self._db.execute(
            "UPDATE pages SET run = ?, digest = ?, digest_before = ? WHERE id = ?",
            (self._run, digest, before, page),
        )

    def _restore(self, row: Row, known: _Known) -> bytes:
        row["title"], row["text"] = self._db.execute(
            "SELECT title, text FROM pages JOIN texts ON page = id WHERE id = ?", [known.id]
        ).fetchone()
        row.update(orjson.loads(known.fields))
        return _digest(row)

    def _keep(self, row: Row, digest: bytes, before: bytes | None, known: _Known | None) -> int:
        # A cut page has none, or a 304 would keep it cut.
        validators = None if _is_cut(row["notes"]) else row.validators
        page = self._db.execute(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                known and known.id,
                row["url"],
                self._reading,
                self._run,
                digest,
                before,
                row["final_url"],
                validators and validators.etag,
                validators and validators.last_modified,
                row["title"],
                orjson.dumps({name: row[name] for name in _FIELDS}).decode(),
            ),
        ).lastrowid
        assert page
        if not known or known.digest != digest:
            self._db.execute("REPLACE INTO texts VALUES (?, ?)", (page, row["text"]))
        return page


def _digest(row: Row) -> bytes:
    return sha256(f"{row['title'] or ''}\n{row['text'] or ''}".encode()).digest()[:16]


def _is_cut(notes: list[str]) -> bool:
    return Note.TRUNCATED in notes


def _notes(known: _Known) -> list[str]:
    return list(orjson.loads(known.fields)["notes"])
