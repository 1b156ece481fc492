"""Rows back in list order, in flat memory."""

import sqlite3
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any

from titlespider.lists.several import ListOrder


class RowIndex:
    """Where each row lies in a file that was written in completion order."""

    def __init__(self, order: ListOrder) -> None:
        self._order = order
        # An empty name gives a database that spills to a temporary file and is deleted on closing.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE row (file, line, depth, url, start, size)")
        self._last = (0, 0, 0, "")
        self.in_order = True

    def add(self, row: dict[str, Any], start: int, size: int) -> None:
        place = self._order.place(row)
        self._db.execute("INSERT INTO row VALUES (?, ?, ?, ?, ?, ?)", (*place, start, size))
        self.in_order &= place >= self._last
        self._last = place

    def read(self, file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        """Each row's offset in the file, and its bytes."""
        query = "SELECT start, size FROM row ORDER BY file, line, depth, url, start"
        for start, size in self._db.execute(query):
            file.seek(start)
            yield start, file.read(size)

    def close(self) -> None:
        self._db.close()


class Spool:
    """Holds encoded rows in a temporary file until all have come."""

    def __init__(self, order: ListOrder, folder: str | None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._index = RowIndex(order)
        self.size = 0

    def add(self, row: dict[str, Any], data: bytes) -> None:
        self._file.write(data)
        self._index.add(row, self.size, len(data))
        self.size += len(data)

    def rows(self) -> Iterator[tuple[int, bytes]]:
        return self._index.read(self._file)

    def close(self) -> None:
        self._index.close()
        self._file.close()
