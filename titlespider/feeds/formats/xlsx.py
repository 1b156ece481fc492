"""An Excel workbook in list order, written in constant memory.

XlsxWriter makes the workbook with empty sheets. The rows are put into those here, since it takes
several times as long over a page's text, has no compression level and cannot be interrupted.
"""

import asyncio
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from io import BytesIO
from itertools import chain, islice
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from titlespider.feeds.formats.base import TableExporter
from titlespider.feeds.formats.order import Spool
from titlespider.feeds.formats.values import as_text, fit_cell
from titlespider.feeds.rowfile import RowFile
from titlespider.items import Outcome

logger = logging.getLogger(__name__)

MAX_ROWS = 1_048_575  # Excel's limit, less the header.
MAX_COLUMNS = 16_384
MAX_WIDTH = 60
ROW_HEIGHT = 16  # Any height but the default is fixed, so lines of text cannot stretch a row.
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#263445"}
FAILED = {"font_color": "#9C0006", "bg_color": "#FDE7E9"}

_HEADER_STYLE, _FAILED_STYLE = b' s="1"', b' s="2"'  # Styles are numbered in order of first use.
_NUMBER = b"\0"  # Stands for a row's number until the rows are sorted. No escaped text holds it.
_CONTROLS = bytes({*range(32)} - {*b"\t\n\r"})
# ECMA-376, part 1, 22.9.2.19: _xHHHH_ is a character that XML lacks, or a "_" that looks like one.
_LACKING = rb"[%s]|\xef\xbf[\xbe\xbf]" % _CONTROLS
_TO_ESCAPE = re.compile(rb"%s|_(?=x[0-9A-Fa-f]{4}(?:_|%s))" % (_LACKING, _LACKING))


def _escaped(text: str) -> bytes:
    data = text.encode()
    # These tests take a tenth of the time of the search that they nearly always spare.
    if b"_x" in data or b"\xef\xbf" in data or data.translate(None, _CONTROLS) != data:
        data = _TO_ESCAPE.sub(lambda found: b"_x%04X_" % ord(found[0].decode()), data)
    data = data.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
    return data.replace(b"\r", b"&#13;")


class XlsxExporter(TableExporter):
    def configure(self, rows_per_sheet: int = MAX_ROWS) -> None:
        self._rows_per_sheet = min(max(int(rows_per_sheet), 1), MAX_ROWS)

    def begin_table(self) -> None:
        from xlsxwriter.utility import xl_col_to_name

        if len(self.names) > MAX_COLUMNS:
            raise ValueError(f"a sheet holds {MAX_COLUMNS:,} columns, so use CSV or choose fields")
        if self.target:
            self.target.all_or_nothing = True
        self._spool = Spool(self.settings["FEED_TEMPDIR"])
        self._count = 0
        self._starts = [
            b'<c r="%s%s"' % (xl_col_to_name(column).encode(), _NUMBER)
            for column in range(len(self.names))
        ]
        # The filter's button covers the end of a heading.
        self._widths = [len(name) + 3 for name in self.names.values()]

    def add_row(self, line: int, row: dict[str, Any]) -> None:
        style = b"" if row.get("outcome", Outcome.OK) == Outcome.OK else _FAILED_STYLE
        self._spool.add(line, self._encode(map(row.get, self.names), style))
        self._count += 1

    def _encode(self, values: Iterable[Any], style: bytes) -> bytes:
        parts = [b'<row r="%s">' % _NUMBER]
        for column, value in enumerate(values):
            start = self._starts[column] + style
            text = "" if value is None else fit_cell(as_text(value))
            if len(text) > self._widths[column]:
                self._widths[column] = len(text)
            if type(value) is int and abs(value) < 10**15:  # Excel keeps 15 digits of a number.
                parts.append(b"%s><v>%d</v></c>" % (start, value))
            elif text:
                tag = b't xml:space="preserve"' if text != text.strip() else b"t"
                cell = b'%s t="inlineStr"><is><%s>%s</t></is></c>'
                parts.append(cell % (start, tag, _escaped(text)))
            elif style:
                parts.append(start + b"/>")
        return b"".join([*parts, b"</row>"])

    async def end_table(self) -> None:
        if self._spool.size > 100_000_000:  # Seconds without a sign of life.
            logger.info(f"Writing a workbook of {self._count:,} rows")
        # A zip file needs true offsets, and a compressor would give those of its own output.
        file = RowFile(cast("IO[bytes]", self.file))
        with (
            closing(self._spool),
            ZipFile(self._empty_workbook()) as empty,
            ZipFile(cast("IO[bytes]", file), "w", ZIP_DEFLATED, compresslevel=1) as book,
        ):
            rows = self._spool.rows()
            for name in empty.namelist():
                if name.startswith("xl/worksheets/sheet"):
                    await self._write_sheet(book, name, empty.read(name), rows)
                else:
                    book.writestr(name, empty.read(name))
        if file.error:
            raise file.error

    async def _write_sheet(
        self, book: ZipFile, name: str, empty: bytes, rows: Iterator[bytes]
    ) -> None:
        start, end = re.split(rb"(?s)(?<=<sheetData>).*(?=</sheetData>)", empty)
        header = self._encode(self.names.values(), _HEADER_STYLE)
        # Not every reader knows ZIP64, so it is only for a sheet that may pass 2 GiB.
        with book.open(name, "w", force_zip64=self._spool.size > 2**30) as sheet:
            sheet.write(start)
            for number, row in enumerate(chain([header], islice(rows, self._rows_per_sheet)), 1):
                sheet.write(row.replace(_NUMBER, b"%d" % number))
                if number % 100 == 0:
                    await asyncio.sleep(0)  # Ctrl-C is heard only between turns of the loop.
            sheet.write(end)

    def _empty_workbook(self) -> BytesIO:
        from xlsxwriter import Workbook

        content, last_column = BytesIO(), len(self.names) - 1
        with Workbook(content, {"in_memory": True}) as book:
            header, failed = book.add_format(HEADER), book.add_format(FAILED)
            for number, first in enumerate(range(0, self._count or 1, self._rows_per_sheet), 1):
                last_row = min(self._count - first, self._rows_per_sheet)
                sheet = book.add_worksheet("Pages" if number == 1 else f"Pages {number}")
                sheet.set_default_row(ROW_HEIGHT)
                sheet.freeze_panes(1, 0)
                sheet.autofilter(0, 0, last_row, last_column)
                sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
                for column, width in enumerate(self._widths):
                    sheet.set_column(column, column, min(width + 1, MAX_WIDTH))
                # Two opposite corners give the sheet its size, and the workbook both styles.
                sheet.write_blank(last_row, last_column, None, failed)
                sheet.write_blank(0, 0, None, header)
        return content
