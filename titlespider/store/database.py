"""Opening the file: ours, of a version that we know, and in use by no other crawl."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from titlespider.errors import UserError
from titlespider.store.migration import APPLICATION_ID, VERSION, migrate

_APPLICATION_ID_AT = slice(68, 72)  # in SQLite's header


@contextmanager
def as_user_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot use {path} as the db: {cause}.") from None


@contextmanager
def open_to_write(path: Path) -> Iterator[sqlite3.Connection]:
    """Statements run as they are given: the caller begins and commits."""
    _refuse_foreign(path, writing=True)
    with _lock(path), closing(_connect(path)) as db:
        db.execute("PRAGMA page_size = 16384")  # for a new file: a text takes fewer writes
        if (version := _version(db, path)) < VERSION:
            migrate(db, version)
        # People can query while a crawl writes, and a crash loses at most the last commits.
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA secure_delete = OFF")  # some builds would write each old row again
        yield db


@contextmanager
def open_to_read(path: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot, whatever a running crawl does. The file stays as it is."""
    _refuse_foreign(path, writing=False)
    real = path.resolve()
    # SQLite reads by way of a log beside the file, unless it is told that nothing will change.
    # Without a log no crawl is running, and the file is whole.
    is_frozen = not (os.access(real.parent, os.W_OK) or Path(f"{real}-wal").exists())
    with ExitStack() as opened:
        db = opened.enter_context(closing(_connect(path, "immutable=1" if is_frozen else "")))
        if (version := _version(db, path)) < VERSION:
            copy = opened.enter_context(closing(sqlite3.connect("", isolation_level=None)))
            db.backup(copy)
            migrate(db := copy, version)
        db.execute("BEGIN")
        yield db


def _connect(path: Path, query: str = "") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{query}"
    return sqlite3.connect(uri, isolation_level=None, timeout=30, uri=True)


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise UserError(f"{path} was made by a newer titlespider; upgrade to use it.")
    return version


def _refuse_foreign(path: Path, *, writing: bool) -> None:
    """By the header alone, since SQLite may write beside a file that it merely opens."""
    if writing and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        return
    with path.open("rb") as file:
        head = file.read(100)
    if int.from_bytes(head[_APPLICATION_ID_AT]) != APPLICATION_ID and (head or not writing):
        raise UserError(f"{path} is not a titlespider db, so it was left alone; name another.")


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    try:
        held = FileLock(f"{path.resolve()}.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another crawl is using {path}; wait for it, or name another db."
        ) from None
    with held:
        yield
