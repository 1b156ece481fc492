"""Runs, and how each one read its pages."""

import shlex
import sqlite3
from dataclasses import dataclass
from typing import NamedTuple, Self

import orjson

from titlespider import __version__
from titlespider.feeds.formats.values import json_text
from titlespider.options import Options, Render, Shard

_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"


def reading_of(options: Options) -> str:
    """What decides the text. Pages are compared only with those of the same reading."""
    page = options.page
    render = options.render is not Render.NEVER and options.render
    named = {"select": page.select, "drop": page.drop, "render": render}
    words = [f"{name}={shlex.quote(value)}" for name, value in named.items() if value]
    return " ".join(filter(None, [page.text, page.encoding, *words]))


class Method(NamedTuple):
    """What else turns a page into fields. A page is fetched whole when this has changed."""

    release: str
    fields: dict[str, str | None]  # the page's optional fields, and the user's with their selectors
    own_code: str

    @classmethod
    def of(cls, options: Options, own_code: str) -> Self:
        return cls(__version__, dict.fromkeys(options.page.add) | dict(options.page.own), own_code)


def methods(db: sqlite3.Connection) -> dict[int, Method]:
    found = db.execute("SELECT id, release, fields, own_code FROM methods")
    return {n: Method(release, orjson.loads(fields), code) for n, release, fields, code in found}


def record_method(db: sqlite3.Connection, method: Method) -> int:
    for number, known in methods(db).items():
        if known == method:
            return number
    values = method.release, json_text(method.fields), method.own_code
    return db.execute("INSERT INTO methods VALUES (NULL, ?, ?, ?)", values).lastrowid or 0


@dataclass(slots=True)
class StoredRun:
    id: int
    reading: str
    entries: int
    columns: tuple[str, ...]
    appended: dict[str, int]
    method: Method
    added: tuple[str, ...]
    shard: Shard
    gap: str | None = None
    started_at: str | None = None
    is_finished: bool = False

    @property
    def arguments(self) -> str:
        """Those that a run must share with it to take up its rows."""
        mode, _, rest = self.reading.partition(" ")
        has_encoding = rest and "=" not in rest.partition(" ")[0]
        fields = [
            f"field.{name}={shlex.quote(selector)}" if selector else f"add={name}"
            for name, selector in self.method.fields.items()
        ]
        rest = f"encoding={rest}" if has_encoding else rest
        return " ".join(filter(None, [f"text={mode}", rest, *fields]))


def latest(db: sqlite3.Connection) -> StoredRun | None:
    cursor = db.cursor()
    cursor.row_factory = sqlite3.Row
    run = cursor.execute("SELECT * FROM runs ORDER BY id DESC LIMIT 1").fetchone()
    if run is None:
        return None
    return StoredRun(
        run["id"],
        run["reading"],
        run["entries"],
        tuple(orjson.loads(run["columns"])),
        orjson.loads(run["appended"]),
        methods(db)[run["method"]],
        tuple(orjson.loads(run["added"])),
        Shard.parse(run["shard"]),
        run["gap"],
        run["started_at"],
        run["finished_at"] is not None,
    )


def record(db: sqlite3.Connection, run: StoredRun) -> None:
    db.execute(
        f"REPLACE INTO runs VALUES (?, ?, ?, ?, ?, coalesce(?, {_NOW}), NULL, ?, ?, ?, ?)",
        (
            run.id,
            run.reading,
            run.entries,
            json_text(run.columns),
            json_text(run.appended),
            run.started_at,
            record_method(db, run.method),
            json_text(run.added),
            str(run.shard),
            run.gap,
        ),
    )


def finish(db: sqlite3.Connection, run: StoredRun) -> None:
    db.execute(f"UPDATE runs SET finished_at = {_NOW}, gap = ? WHERE id = ?", (run.gap, run.id))
