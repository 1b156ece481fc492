"""The sheets of rows and the summary, written in XlsxWriter's constant-memory mode."""

from collections import Counter
from collections.abc import AsyncIterator
from functools import cache
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple, cast

from titlespider.feeds.formats.table import SpooledExporter
from titlespider.feeds.formats.values import as_text, fit_cell, well_formed
from titlespider.feeds.formats.xlsx.cells import MAX_DIGITS, CodeColumns, typed
from titlespider.feeds.rowfile import RowFile
from titlespider.lists.tables.own_output import CRAWL_MARK
from titlespider.stats import Totals
from titlespider.verdicts import Verdict, verdict_of

MAX_ROWS = 1_048_575  # Excel's limit, less the header.
MAX_COLUMNS = 16_384
MAX_WIDTH = 60
ROW_HEIGHT = 16  # Any height but the default is fixed, so lines of text cannot stretch a row.
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#263445"}
COLORS = {
    Verdict.DOUBTFUL: {"font_color": "#6B4A00", "bg_color": "#FFF4D6"},
    Verdict.BROKEN: {"font_color": "#9C0006", "bg_color": "#FDE7E9"},
}
MOST_WANTED = ("title", "outcome", "status", "detail", "notes", "final_url")
NEXT_WANTED = ("change", "description", "h1", "canonical", "meta_robots", "lang", "redirects")
LAST = ("line", "text")


class _Row(NamedTuple):
    line: int | None
    verdict: Verdict
    cells: dict[str, str | float]  # by field, without the empty ones


class XlsxExporter(SpooledExporter):
    def configure(self, rows_per_sheet: int = MAX_ROWS) -> None:
        self._rows_per_sheet = min(max(int(rows_per_sheet), 1), MAX_ROWS)
        self._count = 0
        self._widths = Counter[str]()
        self._kept_as_text = self.original.kept_as_text if self.original else None
        self._code_columns = CodeColumns()
        self._indexes: dict[str, int] = {}  # of the fields in the user's table
        if table := self.original:
            names = iter(self.columns)
            self._indexes = {
                "url" if i == table.url_column else next(names): i for i in table.headings
            }

    def prepare(self, row: dict[str, Any]) -> _Row:
        if len(self.names) > MAX_COLUMNS:
            raise ValueError(f"a sheet holds {MAX_COLUMNS:,} columns, so use CSV or choose fields")
        self._count += 1
        cells: dict[str, str | float] = {}
        for field in self.names:
            value: Any = row.get(field)
            if value is not None and (text := fit_cell(as_text(value))):
                is_number = type(value) in (int, float, bool) and abs(value) < 10**MAX_DIGITS
                cells[field] = value if is_number else text
                self._widths[field] = max(self._widths[field], len(text))
        if self._kept_as_text is None:  # else the list is a workbook, which has types of its own
            for field in self.columns:
                self._code_columns.see(field, str(cells.get(field)))
        verdict = verdict_of(row) if "outcome" in row else Verdict.WORKING
        return _Row(row.get("line"), verdict, cells)

    async def write(self, rows: AsyncIterator[_Row]) -> None:
        from xlsxwriter import Workbook
        from xlsxwriter.exceptions import FileCreateError

        self._headings = self._choose_headings(self._their_headings())
        # A zip file needs true offsets, and a compressor would give those of its own output.
        file = RowFile(cast("IO[bytes]", self.file))
        with TemporaryDirectory(
            dir=self.settings["FEED_TEMPDIR"], ignore_cleanup_errors=True
        ) as folder:
            book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
            self._header_style = book.add_format(HEADER)
            self._style = cache(
                lambda verdict, shown: book.add_format(
                    COLORS.get(verdict, {}) | {"num_format": shown or "General"}
                )
            )
            for number, first in enumerate(range(0, self._count or 1, self._rows_per_sheet), 1):
                sheet = book.add_worksheet("Pages" if number == 1 else f"Pages {number}")
                await self._write_sheet(sheet, rows, min(self._count - first, self._rows_per_sheet))
            if self.stats:
                self._write_summary(book, Totals.of(self.stats.get_stats()))
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError, which says why
        if file.error:
            raise file.error

    def _their_headings(self) -> dict[str, str]:
        """By field, `url` included, in the order of the user's table."""
        if self.original:
            return {f: self.original.headings[i] or f for f, i in self._indexes.items()}
        clashes = {f"list_{field}": field for field in self.options.row_fields}
        return {name: clashes.get(name, name) for name in ("url", *self.columns)}

    def _choose_headings(self, theirs: dict[str, str]) -> dict[str, str]:
        """By field, in the sheet's order. Excel's filters and tables need them to differ."""
        headings = self.names
        if not self.fields_to_export:
            first = (*theirs, *MOST_WANTED, *self.options.added, *NEXT_WANTED)
            order = (*first, *(field for field in self.names if field not in LAST), *LAST)
            headings = {f: theirs.get(f, self.names[f]) for f in order if f in self.names}
        unique: dict[str, str] = {}
        taken: set[str] = set()
        counts: dict[str, int] = {}  # the last number tried after each heading
        for field in sorted(headings, key=lambda field: field not in theirs):
            heading = wanted = fit_cell(as_text(headings[field]))
            while heading.casefold() in taken:
                count = counts[wanted] = counts.get(wanted, 1) + 1
                is_ours = count == 2 and field not in theirs
                heading = wanted + (CRAWL_MARK if is_ours else f" ({count})")
            taken.add(heading.casefold())
            unique[field] = heading
        return {field: unique[field] for field in headings}

    async def _write_sheet(self, sheet: Any, rows: AsyncIterator[_Row], count: int) -> None:
        sheet.set_default_row(ROW_HEIGHT)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, len(self._headings) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for column, (field, heading) in enumerate(self._headings.items()):
            width = max(self._widths[field], len(heading) + 3)  # 3 for the filter's button
            sheet.set_column(column, column, min(width + 1, MAX_WIDTH))
            sheet.write_string(0, column, heading, self._header_style)
        for number in range(1, count + 1):
            row = await anext(rows)
            for column, field in enumerate(self._headings):
                if field in row.cells or row.verdict in COLORS:
                    value: Any = row.cells.get(field)
                    shown = ""
                    if isinstance(value, str) and not self._is_text(row, field):
                        value, shown = typed(value)
                    _write_cell(sheet, number, column, value, self._style(row.verdict, shown))

    def _is_text(self, row: _Row, field: str) -> bool:
        if field not in self.columns:  # What a page said is never taken for a number or a date.
            return True
        if self._kept_as_text is not None:
            return (row.line, self._indexes[field]) in self._kept_as_text
        return field in self._code_columns.names

    def _write_summary(self, book: Any, totals: Totals) -> None:
        sheet = book.add_worksheet("Summary")
        sheet.set_column(0, 1, 36)
        sheet.write_row(0, 0, ["Summary", None], self._header_style)
        style = book.add_format({"align": "left", "num_format": "#,##0"})
        for number, cells in enumerate(totals.table(), 1):
            for column, value in enumerate(cells):
                _write_cell(sheet, number, column, value, style)


def _write_cell(sheet: Any, row: int, column: int, value: object, style: Any) -> None:
    if isinstance(value, str):  # `write` would make a formula or a link of some texts.
        sheet.write_string(row, column, well_formed(value), style)
    else:
        sheet.write(row, column, value, style)
