"""CSV and TSV in list order: for Excel by default, or plain for programs."""

import codecs
import csv
import logging
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import StringIO
from pathlib import Path
from typing import Any

from titlespider.errors import UserError
from titlespider.feeds.formats.base import Codec, TableExporter
from titlespider.feeds.formats.order import LineIndex, Spool
from titlespider.feeds.formats.values import CUT_MARK, LIST_SEPARATOR, as_text, fit_cell
from titlespider.feeds.places import cannot_append
from titlespider.feeds.rowfile import BUFFER_SIZE, RowFile

logger = logging.getLogger(__name__)

_SIGN = "[-+=@－＋＝＠]"  # Excel in East Asian locales also takes the full-width ones.
_FORMULA = re.compile(rf"[\t\r]|[\s\0]*{_SIGN}")
_HARMLESS = re.compile(r" *(?:[-+][\d.,]*\d(?:[eE][-+]?\d+)?%?|-+) *")
# Where Excel expects semicolons, one starts a new cell even within quotes. ";-)" is no formula.
_INNER_FORMULA = re.compile(rf';(?="*{_SIGN}(?!\)))')


def excel_cell(text: str, delimiter: str = ",") -> str:
    """Text that fits a cell and does not run as a formula.

    >>> excel_cell("=1+1"), excel_cell("-5"), excel_cell("a;=1")
    ("'=1+1", '-5', "a;'=1")
    """
    if delimiter == "," and ";" in text:
        text = _INNER_FORMULA.sub(";'", text)
    text = fit_cell(text)
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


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

    def begin_table(self) -> None:
        if not self.appending:
            header = self._encode(self.names.values()) if self.has_header else b""
            self.file.write(self._codec.bom + header)
        elif self.target and self.target.path:
            self.check_header(self.target.path, self.names.values())
            if self.direct and self.direct.lacks_line_end():
                self.file.write(self._codec.encode(self._writer.dialect.lineterminator))
        file = self.direct
        self._rows = (
            _LiveRows(file, file.path)
            if file and file.path and os.access(file.path.parent, os.W_OK)
            else Spool(self.settings["FEED_TEMPDIR"])
        )

    def add_row(self, line: int, row: dict[str, Any]) -> None:
        if not self._plain and isinstance(text := row.get("text"), str):
            # Where Excel expects semicolons it breaks records at quoted line ends, and elsewhere
            # it makes such rows as tall as the screen.
            row = row | {"text": text.replace("\n", " ")}
        self._rows.add(line, self._encode(map(row.get, self.names)))

    def end_table(self) -> None:
        if isinstance(self._rows, _LiveRows):
            self._rows.sort()
        else:
            with closing(self._rows):
                for row in self._rows.rows():
                    self.file.write(row)

    def check_header(
        self, path: Path, names: Iterable[str], *, more_may_follow: bool = False
    ) -> None:
        """Refuse to append to a file whose columns are not these."""
        if not self.has_header:
            return
        wanted = next(self._records([self._encode(names).decode(self._codec.name)]), [])
        found = next(self._records(self._codec.lines(path)), [])
        if wanted != (found[: len(wanted)] if more_may_follow else found):
            raise cannot_append(path, "which has other columns")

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

    def __init__(self, file: RowFile, path: Path) -> None:
        self._file = file
        self._path = path
        self._first_row = file.tell()
        self._index = LineIndex()

    def add(self, line: int, row: bytes) -> None:
        self._index.add(line, self._file.tell(), len(row))
        self._file.write(row)

    def sort(self) -> None:
        with closing(self._index):
            self._file.flush()
            if self._file.error or self._index.in_order:
                return
            if not self._path.exists() or self._path.stat().st_size != self._file.tell():
                logger.warning("%s was changed by another program and stays unsorted.", self._path)
                return
            try:
                self._file.rewrite(self._sorted_content())
            except (OSError, sqlite3.Error) as error:
                raise UserError(
                    f"{self._path} holds every row but could not be put in list order: "
                    f"{getattr(error, 'strerror', None) or error}."
                ) from error

    def _sorted_content(self) -> Iterator[bytes]:
        with self._path.open("rb", buffering=0) as file:
            while chunk := file.read(min(BUFFER_SIZE, self._first_row - file.tell())):
                yield chunk
            yield from self._index.read(file)
