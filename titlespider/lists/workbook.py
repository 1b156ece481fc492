"""XLSX, XLS, XLSB and ODS -> the rows of the sheet that holds the URLs."""

import datetime
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
)

from titlespider.errors import UserError
from titlespider.lists.cells import TableRow, has_scheme, trim
from titlespider.lists.entries import UrlList
from titlespider.lists.formats import SAVE_AS_LIST, ZIP
from titlespider.lists.formulas import hyperlink_target
from titlespider.lists.layout import sample_rows
from titlespider.lists.markup import Markup, ods_markup, xlsx_markup
from titlespider.lists.source import CHUNK, Source, check_size
from titlespider.lists.table import no_urls, read_table

_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_OTHER_DOCUMENTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "Index/Document.iwa": "a Numbers or Pages file",
    "content.xml": "an OpenDocument file but no spreadsheet",
}
# What zipfile, lxml and the look-up of a part raise between them on a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError)


@dataclass
class _Sheet:
    cells: CalamineSheet
    markup: Markup
    links: dict[int, dict[int, str]]  # by row, then column

    def rows(self) -> Iterator[TableRow]:
        # calamine yields rows from the sheet's first, but columns from the first in use.
        margin = [""] * (self.cells.start or (0, 0))[1]
        rows: Iterator[Sequence[object]] = self.cells.iter_rows(preserve_errors=True)
        for index, values in enumerate(rows):
            texts = margin + [value if type(value) is str else _shown(value) for value in values]
            for column, text in self.markup.shown.get(index, {}).items():
                if column < len(texts):
                    texts[column] = text
            links = self.links.get(index, {})
            if links or any(map(trim, texts)):
                yield TableRow(index + 1, texts, links)


def read_workbook(source: Source, column: str | None, sheet: str | None) -> UrlList:
    try:
        sheets = _load(source, sheet)
    except PasswordError:
        raise UserError(f"{source.name} needs a password; save a copy without one.") from None
    except (CalamineError, *_DAMAGE, RuntimeError) as error:
        if "limit exceeded" in str(error):
            raise UserError(
                f"A sheet of {source.name} spans too many cells; "
                "delete stray cells far from the table, or save it as CSV."
            ) from None
        raise UserError(
            f"{source.name} is damaged, or an Office file but no workbook; {SAVE_AS_LIST}."
        ) from None

    with_urls = [name for name, found in sheets.items() if sample_rows(found.rows())]
    if not with_urls and source.head(len(ZIP)) != ZIP:
        raise UserError(
            f"{source.name} shows no URLs, and an XLS file's hyperlinks cannot be read; "
            "save it as XLSX."
        )
    if not with_urls:
        name = source.name if sheet is None else f"Sheet {sheet!r} of {source.name}"
        raise no_urls(name, (row for found in sheets.values() for row in found.rows()))
    if len(with_urls) > 1:
        raise UserError(
            f"{source.name} has URLs on the sheets {', '.join(map(repr, with_urls))}; "
            "choose one with -a sheet=NAME."
        )
    return read_table(source.name, sheets[with_urls[0]].rows, column)


def _load(source: Source, wanted: str | None) -> dict[str, _Sheet]:
    markup: dict[str, Markup] = {}
    is_xlsx = False
    if source.head(len(ZIP)) == ZIP:
        with zipfile.ZipFile(source.file) as archive:
            _check_unpacked_size(source.name, archive)
            parts = archive.namelist()
            if is_xlsx := "xl/workbook.xml" in parts:
                markup = xlsx_markup(archive)
            elif "mimetype" in parts and archive.read("mimetype").startswith(_ODS_TYPE):
                markup = ods_markup(archive)
            elif "xl/workbook.bin" not in parts:
                kinds = (kind for part, kind in _OTHER_DOCUMENTS.items() if part in parts)
                if kind := next(kinds, None):
                    raise UserError(f"{source.name} is {kind}; {SAVE_AS_LIST}.")
                raise UserError(f"{source.name} is a zip archive; unpack it first.")

    source.file.seek(0)
    sheets = {}
    with CalamineWorkbook.from_filelike(source.file) as book:
        names = [info.name for info in book.sheets_metadata if info.typ == SheetTypeEnum.WorkSheet]
        for name in names if wanted is None else [_choose(source.name, names, wanted)]:
            cells = book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=is_xlsx)
            extra = markup.get(name, Markup())
            sheets[name] = _Sheet(cells, extra, _links(cells, extra, is_xlsx))
    return sheets


def _check_unpacked_size(name: str, archive: zipfile.ZipFile) -> None:
    check_size(name, sum(part.file_size for part in archive.infolist()))
    # calamine does not stop at the sizes that the archive declares, so hold it to them here.
    for part in archive.infolist():
        declared = part.file_size
        part.file_size += 1
        with archive.open(part) as stream:
            size = sum(map(len, iter(lambda: stream.read(CHUNK), b"")))
        if size > declared:
            raise zipfile.BadZipFile(part.filename)


def _choose(name: str, sheets: list[str], wanted: str) -> str:
    by_number = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_name = {sheet.strip().casefold(): sheet for sheet in sheets}
    if sheet := (by_number | by_name).get(wanted.strip().casefold()):
        return sheet
    raise UserError(
        f"{name} has no sheet {wanted!r}; give sheet= one of {', '.join(map(repr, sheets))}."
    )


def _links(cells: CalamineSheet, markup: Markup, is_xlsx: bool) -> dict[int, dict[int, str]]:
    links: defaultdict[int, dict[int, str]] = defaultdict(dict)

    def add(row: int, column: int, target: str | None) -> None:
        if target and has_scheme(trim(target)):
            links[row][column] = trim(target)

    last_row, last_column = cells.end or (-1, -1)
    for link in cells.hyperlinks if is_xlsx else ():
        (top, left), (bottom, right) = link.range
        target = f"{link.target}#{link.location}" if link.location else link.target
        for row in range(top, min(bottom, last_row) + 1):
            for column in range(left, min(right, last_column) + 1):
                add(row, column, target)
    for (row, column), target in markup.links.items():
        add(row, column, target)
    if markup.formulas:
        values = cells.to_python(skip_empty_area=False)

        def text_at(row: int, column: int) -> str:
            inside = 0 <= row <= last_row and 0 <= column <= last_column
            return _shown(values[row][column]) if inside else ""

        for (row, column), formula in markup.formulas.items():
            add(row, column, hyperlink_target(formula, text_at))
    return links


def _shown(value: object) -> str:
    """A value as a spreadsheet's general format shows it, with dates in ISO form."""
    match value:
        case bool():
            return str(value).upper()
        case float():
            return f"{Decimal(f'{value:.15g}'):f}"  # spreadsheets keep 15 digits
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return value.value
    return str(value)
