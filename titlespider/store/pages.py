"""Each URL's last good fetch, and how a new row differs from it.

A change stays `untold`, and is given again, until a run that had it is finished. So none is lost
to a run that is abandoned or retried, and a URL that is listed twice has it in both rows.
"""

import sqlite3
from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from titlespider.crawl.visit import Finds
from titlespider.feeds.formats.values import json_text
from titlespider.items import (
    FIELD_NAMES,
    Change,
    Note,
    Origin,
    Outcome,
    Row,
    Validators,
    fields_from,
)
from titlespider.options import Options
from titlespider.store import runs
from titlespider.store.changes import is_edit, text_diff
from titlespider.store.runs import StoredRun
from titlespider.verdicts import is_gone

# Without `watch`, these are compared, and so is every field past the default row's.
_WATCHED = {"title", "text", "final_url", "h1", "description", "canonical", "meta_robots"}
_OWN_COLUMNS = ("title", "text", "final_url")
_NOT_OF_THE_PAGE = {
    "outcome",
    "detail",
    "fetched_at",
    *fields_from(Origin.LIST),
    *fields_from(Origin.STORE),
}
# A 304 restores all but these.
_OF_THE_WAY = ("redirects", "hops", "redirect_statuses")
# These can change while the page's bytes do not.
_OF_THE_RESPONSE = frozenset({"final_url", "meta_robots", *_OF_THE_WAY})


class _Known(NamedTuple):
    """What the file has on a URL: its page, and last of all its row in the last finished run."""

    id: int | None
    digest: bytes | None
    untold: str | None
    previous: str | None
    final_url: str | None
    etag: str | None
    last_modified: str | None
    title: str | None
    fields: str
    method: int
    from_public: bool | None
    outcome: str | None
    status: int | None


_KEPT = _Known._fields[1:-2]
_FIND = f"""SELECT {", ".join(_Known._fields)} FROM (SELECT ? AS url) AS wanted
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
        self._methods = runs.methods(db)
        self._watch = options.watch
        self._mode = options.page.text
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

    def _find(self, url: str) -> _Known:
        return _Known(*self._db.execute(_FIND, (url, self._reading)).fetchone())

    def compare(self, row: Row) -> int | None:
        """Say in the row how it has changed. A good fetch is kept, and its page's id returned."""
        known = self._find(row["url"])
        page = previous = None
        if is_gone(row):
            change = self._note_gone(row, known)
        elif row["outcome"] != Outcome.OK or _newly_cut(row, known):
            change = Change.UNKNOWN
        else:
            page, change, previous = self._keep(row, known)
        row["change"] = str(change)
        _say_what_changed(row, known, previous or {}, self._added)
        return page

    def _note_gone(self, row: Row, known: _Known) -> str:
        if known.id and not known.digest:
            return known.untold or Change.UNCHANGED
        self._db.execute(
            "INSERT INTO pages (url, reading, untold) VALUES (?, ?, ?)"
            " ON CONFLICT (url, reading) DO UPDATE SET digest = NULL, untold = excluded.untold",
            (row["url"], self._reading, Change.GONE),
        )
        return Change.GONE

    def _keep(self, row: Row, known: _Known) -> tuple[int, str, dict[str, Any]]:
        """The page's id, its change, and the earlier values of what changed."""
        validators = row.validators
        if known.fields and row["status"] == 304:
            self._restore(row, known)
            validators = Validators(row["final_url"], known.etag, known.last_modified)
        # A 304 would keep a cut page cut, and give a subclass nothing to make its requests from.
        if Note.TRUNCATED in row["notes"] or row.led_to:
            validators = None
        text = None if row["text"] is None else row["text"].encode()
        now = _Known(
            known.id,
            _digest(row["title"], text),
            known.untold,
            known.previous,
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
        previous = orjson.loads(known.previous) if known.previous else {}
        # After `gone` a page is new again, to an index that has deleted it.
        if not known.digest or known.untold == Change.NEW:
            now, previous = now._replace(untold=str(Change.NEW), previous=None), {}
        elif now != known and (differing := self._differing(row, now, known)):
            previous = differing | {n: was for n, was in previous.items() if was != row.get(n)}
            now = now._replace(untold=str(Change.CHANGED), previous=json_text(previous))
        page = self._write(row["url"], now, known)
        if now.digest != known.digest:
            self._db.execute("REPLACE INTO texts VALUES (?, CAST(? AS TEXT))", (page, text))
        return page, now.untold or Change.UNCHANGED, previous

    def _fields(self, row: Row) -> dict[str, Any]:
        apart = self._not_in_fields
        fields = {name: value for name, value in row.items() if name not in apart}
        if "links" in row.unasked:
            fields["links"] = row.unasked["links"]
        return fields

    def _write(self, url: str, now: _Known, known: _Known) -> int:
        if not known.id:
            return self._db.execute(_INSERT, (url, self._reading, *now[1:-2])).lastrowid or 0
        if now != known:
            self._db.execute(_UPDATE, (*now[1:-2], known.id))
        return known.id

    def _text(self, known: _Known) -> str | None:
        found = self._db.execute("SELECT text FROM texts WHERE page = ?", [known.id])
        text: str | None = found.fetchone()[0]
        return text

    def _restore(self, row: Row, known: _Known) -> None:
        fields = orjson.loads(known.fields)
        if self._reads_links:
            row.offer("links", fields.pop("links", None), self._added)
        for name in _OF_THE_WAY:
            fields.pop(name, None)
        row.update(fields, title=known.title, text=self._text(known))

    def _differing(self, row: Row, now: _Known, known: _Known) -> dict[str, Any]:
        """The earlier values of the watched fields that differ, of those that both fetches have."""
        before = {"title": known.title, "final_url": known.final_url, **orjson.loads(known.fields)}
        after = {"title": now.title, "final_url": now.final_url, **orjson.loads(now.fields)}
        if now.digest != known.digest and self._is_watched("text"):
            before["text"], after["text"] = self._text(known), row["text"]
        differing = {
            name: before[name]
            for name in filter(self._is_watched, row)
            if name in before and name in after and before[name] != after[name]
        }
        if now.method == known.method:
            return differing
        return {n: was for n, was in differing.items() if self._is_real(n, was, row, now, known)}

    def _is_watched(self, name: str) -> bool:
        if self._watch:
            return name in self._watch
        return name in _WATCHED or name not in FIELD_NAMES

    def _is_real(self, name: str, was: Any, row: Row, now: _Known, known: _Known) -> bool:
        """Whether a difference is the site's doing, when the method has changed as well."""
        then, today = self._methods[known.method], self._methods[now.method]
        if name in _OF_THE_RESPONSE:
            return True
        if then.fields.get(name) != today.fields.get(name):  # another selector
            return False
        if known.etag and now.etag:
            return known.etag != now.etag
        if known.last_modified and now.last_modified:
            return known.last_modified != now.last_modified
        return then.release == today.release or is_edit(name, was, row[name], self._mode)


def _digest(title: str | None, text: bytes | None) -> bytes:
    digest = sha256(f"{title or ''}\n".encode())
    digest.update(text or b"")
    return digest.digest()[:16]


def _newly_cut(row: Row, known: _Known) -> bool:
    """Half of a page that used to come whole is an outage."""
    if Note.TRUNCATED not in row["notes"] or not (known.digest and known.fields):
        return False
    return Note.TRUNCATED not in orjson.loads(known.fields)["notes"]


def _say_what_changed(
    row: Row, known: _Known, previous: dict[str, Any], asked: tuple[str, ...]
) -> None:
    answer = {"outcome": known.outcome, "status": known.status} if known.outcome else {}
    changed = [name for name, was in answer.items() if was != row[name]]
    if "text" in previous:
        row.offer("text_diff", text_diff(previous["text"], row["text"]), asked)
    if changed or previous or "changed_fields" in asked:
        row.offer("changed_fields", [*changed, *previous], asked)
    if answer and (changed or row["outcome"] != Outcome.OK):
        lost = {"title": known.title} if known.title and row["outcome"] != Outcome.OK else {}
        previous = answer | lost | previous
    if previous:
        row.offer("previous", previous, asked)
