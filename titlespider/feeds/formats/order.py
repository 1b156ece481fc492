"""Rows back in list order, in flat memory."""

import sqlite3
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO


class LineIndex:
    """Where each row lies in a file that was written in completion order."""

    def __init__(self) -> None:
        # An empty name gives a database that spills to a temporary file and is deleted on closing.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE row (line, start, size)")
        self._last_line = 0
        self.in_order = True

    def add(self, line: int, start: int, size: int) -> None:
        self._db.execute("INSERT INTO row VALUES (?, ?, ?)", (line, start, size))
        self.in_order &= line >= self._last_line
        self._last_line = line

    def read(self, file: IO[bytes]) -> Iterator[bytes]:
        for start, size in self._db.execute("SELECT start, size FROM row ORDER BY line, start"):
            file.seek(start)
            yield file.read(size)

    def close(self) -> None:
        self._db.close()


class Spool:
    """Holds encoded rows in a temporary file until all have come."""

    def __init__(self, folder: str | None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._index = LineIndex()
        self.size = 0

    def add(self, line: int, row: bytes) -> None:
        self._file.write(row)
        self._index.add(line, self.size, len(row))
        self.size += len(row)

    def rows(self) -> Iterator[bytes]:
        return self._index.read(self._file)

    def close(self) -> None:
        self._index.close()
        self._file.close()
