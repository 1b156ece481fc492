"""CSV and TSV in list order: for Excel by default, or plain for programs."""

import codecs
import csv
import logging
import sqlite3
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import StringIO
from itertools import chain, starmap
from pathlib import Path
from typing import Any

from titlespider.errors import UserError
from titlespider.feeds.formats.base import Codec
from titlespider.feeds.formats.order import RowIndex, Spool
from titlespider.feeds.formats.table import TableExporter
from titlespider.feeds.formats.values import CUT_MARK, LIST_SEPARATOR, as_text, fit_cell
from titlespider.feeds.places import cannot_append, size_of
from titlespider.feeds.rowfile import BUFFER_SIZE, RowFile
from titlespider.lists.tables.apostrophes import protect_inside, protect_start

logger = logging.getLogger(__name__)


def excel_cell(text: str, delimiter: str = ",") -> str:
    """Text that fits a cell and does not run as a formula.

    >>> excel_cell("=1+1"), excel_cell("-5"), excel_cell("a;=1")
    ("'=1+1", '-5', "a;'=1")
    """
    return protect_start(fit_cell(protect_inside(text, delimiter)))


def _quoted(text: str, delimiter: str) -> str:
    """RFC 4180, section 2, rules 6 and 7."""
    if '"' in text or delimiter in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


class CsvExporter(TableExporter):
    appendable = True
    dialect = "excel"

    def configure(
        self,
        include_headers_line: bool = True,
        join_multivalued: str = LIST_SEPARATOR,
        errors: str | None = None,
        **dialect: Any,
    ) -> None:
        """Options are those of Scrapy's own CSV exporter."""
        self._plain = self.settings.getbool("TITLESPIDER_CSV_PLAIN")
        self.has_header = include_headers_line
        self._separator = join_multivalued
        self._codec = Codec(self.encoding, errors or "replace")
        if self._codec.name == "utf-8" and not self._plain:
            self._codec.bom = codecs.BOM_UTF8
        self._standard = not dialect
        self._buffer = StringIO()
        self._writer = csv.writer(self._buffer, **{"dialect": self.dialect, **dialect})
        self._delimiter = self._writer.dialect.delimiter
        self._line_end = self._codec.encode(self._writer.dialect.lineterminator)

    def begin_table(self) -> None:
        #: For each column that the first row lacked, the offset of the first row that has it.
        self._late_columns: list[int] = []
        if self.appending and self.target and self.target.path:
            self._adopt_header(self.target.path)
            if self.direct and self.direct.lacks_line_end():
                self.file.write(self._line_end)
        self._rows: _LiveRows | Spool
        if self.direct and self.direct.lock:
            self.file.write(self._header())
            self._rows = _LiveRows(self.direct, RowIndex(self.list_order()))
        else:
            self._rows = Spool(self.list_order(), self.settings["FEED_TEMPDIR"])

    def add_column(self, field: str) -> None:
        if self.appending and self.has_header and self.target:
            raise cannot_append(self.target.path, f"which has no column for {field!r}")
        super().add_column(field)
        self._late_columns.append(self._rows.size)

    def add_row(self, row: dict[str, Any]) -> None:
        if not self._plain and isinstance(text := row.get("text"), str):
            # Where Excel expects semicolons it breaks records at quoted line ends, and elsewhere
            # it makes such rows as tall as the screen.
            row = row | {"text": text.replace("\n", " ")}
        self._rows.add(row, self._encode(map(row.get, self.names)))

    def end_table(self) -> None:
        with closing(self._rows):
            content = chain([self._header()], starmap(self._padded, self._rows.rows()))
            if isinstance(self._rows, Spool):
                for chunk in content:
                    self.file.write(chunk)
            elif self._late_columns or not self._rows.index.in_order:
                self._rows.replace_with(content)

    def _header(self) -> bytes:
        if self.appending:
            return b""
        return self._codec.bom + (self._encode(self.names.values()) if self.has_header else b"")

    def _padded(self, start: int, record: bytes) -> bytes:
        """With an empty cell for each column that came after it."""
        if missing := len(self._late_columns) - bisect(self._late_columns, start):
            cells = self._codec.encode(self._delimiter * missing)
            return record.removesuffix(self._line_end) + cells + self._line_end
        return record

    def check_header(
        self, path: Path, names: Iterable[str], *, more_may_follow: bool = False
    ) -> None:
        """Refuse to append to a file whose columns are not these."""
        wanted, found = self._as_read(names), self._header_in(path)
        if self.has_header and wanted != (found[: len(wanted)] if more_may_follow else found):
            raise cannot_append(path, "which has other columns")

    def _adopt_header(self, path: Path) -> None:
        """Take the columns of the file that is added to, which may be more than a row has."""
        if self.fields_to_export:
            self.check_header(path, self.names.values())
        elif self.has_header:
            fields = dict(zip(self._as_read(self.names.values()), self.names, strict=True))
            self.names = {
                fields.get(heading, heading): heading for heading in self._header_in(path)
            }

    def _header_in(self, path: Path) -> list[str]:
        return next(self._records(self._codec.lines(path)), [])

    def _as_read(self, names: Iterable[str]) -> list[str]:
        return next(self._records([self._encode(names).decode(self._codec.name)]), [])

    def read_back(self, path: Path, start: int) -> Iterator[dict[str, Any]]:
        fields = list(self.names or self.expected)
        lines = (line for line in self._codec.lines(path, start) if line.endswith(("\n", "\r")))
        records = self._records(lines)
        if self.has_header and not start:
            next(records, None)
        # What shows that a cell may have been altered, for Excel or for a legacy encoding.
        marks = ["'", CUT_MARK, *([] if self._codec.name.startswith("utf") else "?&\\")]
        for record in records:
            cells = zip(fields, record, strict=False)
            yield {field: cell for field, cell in cells if not any(m in cell for m in marks)}

    def _records(self, lines: Iterable[str]) -> Iterator[list[str]]:
        csv.field_size_limit(2**31 - 1)
        with suppress(csv.Error):
            yield from csv.reader(lines, self._writer.dialect)

    def _encode(self, values: Iterable[Any]) -> bytes:
        cells = ["" if value is None else self._cell(value) for value in values]
        if self._standard and len(cells) > 1:
            # The csv module goes character by character, which a page's text makes slow.
            delimiter = self._delimiter
            record = delimiter.join([cell and _quoted(cell, delimiter) for cell in map(str, cells)])
            return self._codec.encode(record + "\r\n")
        self._buffer.seek(0)
        self._buffer.truncate()
        self._writer.writerow(cells)
        return self._codec.encode(self._buffer.getvalue())

    def _cell(self, value: Any) -> str | float:
        if isinstance(value, int | float):
            return value
        text = as_text(value, self._separator)
        return text if self._plain else excel_cell(text, self._delimiter)


class TsvExporter(CsvExporter):
    dialect = "excel-tab"


class _LiveRows:
    """Rows that go to a local file as they come, so that a kill loses none, and are sorted last."""

    def __init__(self, file: RowFile, index: RowIndex) -> None:
        assert file.path
        self._file = file
        self._path = file.path
        self._kept = file.tell() if file.start else 0  # the bytes of earlier runs
        self.index = index

    @property
    def size(self) -> int:
        return self._file.tell()

    def add(self, row: dict[str, Any], data: bytes) -> None:
        self.index.add(row, self.size, len(data))
        self._file.write(data)

    def rows(self) -> Iterator[tuple[int, bytes]]:
        with self._path.open("rb", buffering=0) as file:
            yield from self.index.read(file)

    def replace_with(self, content: Iterable[bytes]) -> None:
        self._file.flush()
        if self._file.error or not self._path.exists():  # The storage's guard reports both.
            return
        if size_of(self._path) != self.size:
            logger.warning("%s was changed by another program and stays unsorted.", self._path)
            return
        try:
            self._file.rewrite(chain(self._earlier_runs(), content))
        except (OSError, sqlite3.Error) as error:
            raise UserError(
                f"{self._path} holds every row but could not be put in list order: "
                f"{getattr(error, 'strerror', None) or error}."
            ) from error

    def _earlier_runs(self) -> Iterator[bytes]:
        with self._path.open("rb", buffering=0) as file:
            while chunk := file.read(min(BUFFER_SIZE, self._kept - file.tell())):
                yield chunk

    def close(self) -> None:
        self.index.close()
