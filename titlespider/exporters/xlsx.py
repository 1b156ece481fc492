"""An Excel workbook in list order, written in constant memory."""

from __future__ import annotations

import logging
import marshal
from itertools import count, islice
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any, cast

from titlespider.exporters.base import TableExporter
from titlespider.exporters.order import Spool
from titlespider.exporters.rowfile import RowFile
from titlespider.exporters.values import as_text, fit_cell
from titlespider.items import Outcome

if TYPE_CHECKING:
    from xlsxwriter.format import Format
    from xlsxwriter.workbook import Workbook
    from xlsxwriter.worksheet import Worksheet

Cell = str | int | None

MAX_ROWS = 1_048_575  # Excel's limit, less the header.
MAX_WIDTH = 60
ROW_HEIGHT = 16  # Any height but the default is fixed, so lines of text cannot stretch a row.
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#263445"}
FAILED = {"font_color": "#9C0006", "bg_color": "#FDE7E9"}


def _cell(value: Any) -> Cell:
    # Excel keeps 15 digits of a number.
    if value is None or (type(value) is int and abs(value) < 10**15):
        return value
    return fit_cell(as_text(value))


class XlsxExporter(TableExporter):
    def configure(self, rows_per_sheet: int = MAX_ROWS) -> None:
        self._rows_per_sheet = min(max(rows_per_sheet, 1), MAX_ROWS)

    def begin_table(self) -> None:
        self._spool = Spool(self.settings["FEED_TEMPDIR"])
        self._count = 0
        # The filter's button covers the end of a heading.
        self._widths = [len(name) + 3 for name in self.names.values()]

    def add_row(self, line: int, row: dict[str, Any]) -> None:
        cells = [_cell(row.get(field)) for field in self.names]
        failed = row.get("outcome", Outcome.OK) != Outcome.OK
        self._spool.add(line, marshal.dumps((failed, cells)))
        self._count += 1
        for column, cell in enumerate(cells):
            if cell:
                self._widths[column] = max(self._widths[column], len(str(cell)))

    def end_table(self) -> None:
        from xlsxwriter import Workbook
        from xlsxwriter.exceptions import FileCreateError

        if self._count >= 1000:  # seconds without a sign of life
            logging.getLogger(__name__).info(f"Writing a workbook of {self._count:,} rows")
        if self.target:
            self.target.all_or_nothing = True
        # A zip file needs true offsets, and a compressor would give those of its own output.
        file = RowFile(cast("IO[bytes]", self.file))
        with TemporaryDirectory(dir=self.settings["FEED_TEMPDIR"]) as folder:
            book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
            self._fill(book)
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None
        file.flush()
        if file.error:
            raise file.error

    def _fill(self, book: Workbook) -> None:
        header, failure = book.add_format(HEADER), book.add_format(FAILED)
        rows = map(marshal.loads, self._spool.drain())
        for number in count(1):
            sheet = book.add_worksheet("Pages" if number == 1 else f"Pages {number}")
            sheet.set_default_row(ROW_HEIGHT)
            sheet.freeze_panes(1, 0)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
            for column, width in enumerate(self._widths):
                sheet.set_column(column, column, min(width + 1, MAX_WIDTH))
            _write_row(sheet, 0, [_cell(name) for name in self.names.values()], header)
            last = 0
            for last, (failed, cells) in enumerate(islice(rows, self._rows_per_sheet), 1):
                _write_row(sheet, last, cells, failure if failed else None)
            sheet.autofilter(0, 0, last, len(self.names) - 1)
            if number * self._rows_per_sheet >= self._count:
                next(rows, None)  # Lets the spool delete itself.
                return


def _write_row(sheet: Worksheet, row: int, cells: list[Cell], style: Format | None) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, int):
            sheet.write_number(row, column, cell, style)
        elif cell:
            sheet.write_string(row, column, cell, style)
        elif style:
            sheet.write_blank(row, column, None, style)
