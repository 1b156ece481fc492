"""Each URL's last good fetch, and how a new row differs from it.

A change stays `untold`, and is given again, until a run that had it is finished. So none is lost
to a run that is abandoned or retried, and a URL that is listed twice has it in both rows.
"""

import sqlite3
from typing import Any

import orjson

from titlespider.crawl.visit import Finds
from titlespider.feeds.formats.values import json_text
from titlespider.items import Change, Note, Origin, Outcome, Row, Validators, fields_from
from titlespider.options import Options
from titlespider.store import runs
from titlespider.store.comparison import OF_THE_REDIRECTS, Comparison, Known
from titlespider.store.digest import digest_of
from titlespider.store.runs import StoredRun
from titlespider.verdicts import HARMLESS_NOTES, is_gone, is_stand_in

_OWN_COLUMNS = ("title", "text", "final_url")
_OF_THE_FETCH = ("outcome", "detail", "fetched_at")
_NOT_OF_THE_PAGE = {*_OF_THE_FETCH, *fields_from(Origin.LIST), *fields_from(Origin.STORE)}

_KEPT = Known._fields[1:-2]
_FIND = f"""SELECT {", ".join(Known._fields)} FROM (SELECT ? AS url) AS wanted
    LEFT JOIN pages ON pages.url = wanted.url AND reading = ?
    LEFT JOIN listed ON listed.url = wanted.url"""
_INSERT = f"INSERT INTO pages (url, reading, {', '.join(_KEPT)}) VALUES (?, ?{', ?' * len(_KEPT)})"
_UPDATE = f"UPDATE pages SET {', '.join(f'{name} = ?' for name in _KEPT)} WHERE id = ?"


def mark_told(db: sqlite3.Connection, reading: str) -> None:
    """The rows' run is finished and will not be retried, so its changes have been given."""
    db.execute(
        "UPDATE pages SET untold = NULL, previous = NULL WHERE untold NOT NULL AND reading = ?"
        " AND url IN (SELECT url FROM rows WHERE change NOT IN (?, ?))",
        (reading, Change.UNCHANGED, Change.UNKNOWN),
    )


class Pages:
    def __init__(self, db: sqlite3.Connection, run: StoredRun, options: Options) -> None:
        self._db = db
        self._reading = run.reading
        self._method = runs.record_method(db, run.method)
        self._comparison = Comparison(options, runs.methods(db))
        self._added = options.added
        self._reads_links = "links" in options.page.add
        # Under the name of an optional field that nobody asked for, a subclass may have its own.
        ours = _NOT_OF_THE_PAGE.intersection(options.row_fields)
        self._not_in_fields = frozenset({*_OWN_COLUMNS, *ours, *run.columns})

    def validators(self, url: str) -> Validators | None:
        found = self._db.execute(
            "SELECT final_url, etag, last_modified FROM pages WHERE url = ? AND reading = ?"
            " AND method = ? AND digest NOT NULL AND coalesce(etag, last_modified) NOT NULL",
            (url, self._reading, self._method),
        ).fetchone()
        return Validators(*found) if found else None

    def finds(self, url: str) -> Finds | None:
        known = self._find(url)
        links = orjson.loads(known.fields).get("links") if known.digest else None
        if links is None or not known.final_url:
            return None
        return Finds(known.final_url, links, known.from_public != 0)

    def _find(self, url: str) -> Known:
        return Known(*self._db.execute(_FIND, (url, self._reading)).fetchone())

    def compare(self, row: Row) -> int | None:
        """Say in the row how it has changed. A good fetch is kept, and its page's id returned."""
        known = self._find(row["url"])
        page = previous = None
        if is_gone(row):
            change = self._note_gone(row, known)
        elif row["outcome"] != Outcome.OK or _is_worse(row, known):
            change = Change.UNKNOWN
        else:
            page, change, previous = self._keep(row, known)
        row["change"] = str(change)
        self._comparison.describe(row, known, previous or {})
        return page

    def _note_gone(self, row: Row, known: Known) -> str:
        if known.id and not known.digest:
            return known.untold or Change.UNCHANGED
        self._db.execute(
            "INSERT INTO pages (url, reading, untold) VALUES (?, ?, ?)"
            " ON CONFLICT (url, reading) DO UPDATE SET digest = NULL, untold = excluded.untold",
            (row["url"], self._reading, Change.GONE),
        )
        return Change.GONE

    def _keep(self, row: Row, known: Known) -> tuple[int, str, dict[str, Any]]:
        """The page's id, its change, and the earlier values of what changed."""
        validators = row.validators
        if known.fields and row["status"] == 304:
            self._restore(row, known)
            validators = Validators(row["final_url"], known.etag, known.last_modified)
        # A 304 would keep a cut page cut, and give a subclass nothing to make its requests from.
        if Note.TRUNCATED in row["notes"] or row.led_to:
            validators = None
        # After `gone` a page is new again, to an index that has deleted it.
        is_new = not known.digest or known.untold == Change.NEW
        now = Known(
            known.id,
            digest_of(row),
            str(Change.NEW) if is_new else known.untold,
            None if is_new else known.previous,
            row["final_url"],
            validators.etag if validators else None,
            validators.last_modified if validators else None,
            row["title"],
            json_text(self._fields(row)),
            self._method,
            row.from_public,
            known.outcome,
            known.status,
        )
        previous = orjson.loads(now.previous) if now.previous else {}
        if not is_new and now != known and (differing := self._differing(row, now, known)):
            previous = differing | {n: was for n, was in previous.items() if was != row.get(n)}
            now = now._replace(untold=str(Change.CHANGED), previous=json_text(previous))
        page = self._write(row["url"], now, known)
        if now.digest != known.digest:
            self._db.execute("REPLACE INTO texts VALUES (?, ?)", (page, row["text"]))
        return page, now.untold or Change.UNCHANGED, previous

    def _fields(self, row: Row) -> dict[str, Any]:
        apart = self._not_in_fields
        fields = {name: value for name, value in row.items() if name not in apart}
        if "links" in row.unasked:
            fields["links"] = row.unasked["links"]
        return fields

    def _write(self, url: str, now: Known, known: Known) -> int:
        if not known.id:
            return self._db.execute(_INSERT, (url, self._reading, *now[1:-2])).lastrowid or 0
        if now != known:
            self._db.execute(_UPDATE, (*now[1:-2], known.id))
        return known.id

    def _text(self, known: Known) -> str | None:
        found = self._db.execute("SELECT text FROM texts WHERE page = ?", [known.id])
        text: str | None = found.fetchone()[0]
        return text

    def _restore(self, row: Row, known: Known) -> None:
        fields = orjson.loads(known.fields)
        if self._reads_links:
            row.offer("links", fields.pop("links", None), self._added)
        for name in OF_THE_REDIRECTS:
            fields.pop(name, None)
        row.update(fields, title=known.title, text=self._text(known))

    def _differing(self, row: Row, now: Known, known: Known) -> dict[str, Any]:
        is_needed = now.digest != known.digest and self._comparison.is_watched("text")
        text = self._text(known) if is_needed else row["text"]
        return self._comparison.differing(row, now, known, text)


def _is_worse(row: Row, known: Known) -> bool:
    """Half of a page that used to come whole is an outage, and so is a stand-in for it."""
    if HARMLESS_NOTES.issuperset(row["notes"] or ()) or not (known.digest and known.fields):
        return False
    new = set(row["notes"]).difference(HARMLESS_NOTES, orjson.loads(known.fields)["notes"])
    if Note.TRUNCATED in new:
        return True
    return bool(new) and is_stand_in(row) and digest_of(row) != known.digest
