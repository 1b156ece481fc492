"""Brings a new or older file to today's version, in one transaction."""

import sqlite3
from importlib.resources import files
from typing import Any

import orjson

from titlespider.feeds.formats.values import json_text
from titlespider.lists.passwords import mask_passwords

APPLICATION_ID = int.from_bytes(b"ttsp")
VERSION = 2

_SET_ASIDE_VERSION_1 = """
CREATE TEMP TABLE rows_1 AS SELECT * FROM rows;
DROP VIEW results;
DROP TABLE rows;
ALTER TABLE runs ADD COLUMN method INTEGER NOT NULL DEFAULT 1;
ALTER TABLE runs ADD COLUMN added TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN shard TEXT NOT NULL DEFAULT '1/1';
ALTER TABLE runs ADD COLUMN gap TEXT;
ALTER TABLE pages ADD COLUMN method INTEGER DEFAULT 1;
ALTER TABLE pages ADD COLUMN previous TEXT;
ALTER TABLE pages ADD COLUMN from_public INTEGER;
"""
_TAKE_IN_VERSION_1 = """
INSERT INTO methods VALUES (1, '', '{}', '');
INSERT INTO rows SELECT NULL, *, '{}', NULL, 1 FROM rows_1;
DROP TABLE rows_1;

-- Version 1 did not mask TOKEN@host. URLs that differ only in their token become one page.
PRAGMA secure_delete = ON;
UPDATE rows SET url = mask(url), detail = mask(detail), canonical = mask(canonical),
    columns = mask_json(columns) WHERE mask(url) != url OR mask_json(columns) != columns;
UPDATE OR IGNORE pages SET url = mask(url) WHERE mask(url) != url;
CREATE TEMP TABLE merged AS SELECT id FROM pages WHERE mask(url) != url;
UPDATE rows SET own_text = (SELECT text FROM texts WHERE page = rows.page), page = NULL
    WHERE page IN merged;
DELETE FROM texts WHERE page IN merged;
DELETE FROM pages WHERE id IN merged;

-- URLs that left the list before the upgrade may still be in an index. Their lines are unknown.
INSERT INTO listed (url, line, shard) SELECT DISTINCT url, 1, '1/1' FROM pages
    WHERE digest NOT NULL AND url NOT IN (SELECT url FROM rows WHERE line = 0);
"""


def migrate(db: sqlite3.Connection, version: int) -> None:
    """`version` is the file's, and 0 for an empty one."""
    script = files(__package__).joinpath("schema.sql").read_text("utf-8")
    if version == 1:
        db.create_function("mask", 1, _mask)
        db.create_function("mask_json", 1, _mask_json)
        script = _SET_ASIDE_VERSION_1 + script + _TAKE_IN_VERSION_1
    db.executescript(
        f"BEGIN IMMEDIATE; PRAGMA application_id = {APPLICATION_ID};"
        f"PRAGMA user_version = {VERSION}; {script} COMMIT;"
    )


def _mask(value: Any) -> Any:
    return mask_passwords(value) if isinstance(value, str) else value


def _mask_json(text: str) -> str:
    if "@" not in text:
        return text
    return json_text({name: _mask(value) for name, value in orjson.loads(text).items()})
