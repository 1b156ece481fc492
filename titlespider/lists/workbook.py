"""XLSX, XLS, XLSB and ODS -> the table on the sheet that holds the URLs."""

import io
from collections.abc import Iterator
from functools import partial

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from titlespider.errors import UserError
from titlespider.lists.archive import DAMAGE, check_declared_sizes, needs_password, open_archive
from titlespider.lists.cells import TableRow
from titlespider.lists.entries import UrlList
from titlespider.lists.formats import SAVE_AS_LIST
from titlespider.lists.layout import sample_rows
from titlespider.lists.limits import too_many_cells
from titlespider.lists.markup import Markup, ods_markup, xlsx_markup
from titlespider.lists.sheet import sheet_rows
from titlespider.lists.source import Source
from titlespider.lists.table import no_urls, read_table
from titlespider.page import sniff

_WORKSHEET = SheetTypeEnum.WorkSheet  # not a chart or macro sheet


def read_workbook(source: Source, column: str | None, sheet: str | None) -> UrlList:
    try:
        rows = _rows_with_urls(source, sheet)
    except PasswordError:
        raise needs_password(source) from None
    except (CalamineError, *DAMAGE) as error:
        if "limit exceeded" in str(error):
            raise too_many_cells(source.name) from None
        raise UserError(
            f"{source.name} is damaged, or an Office file but no workbook; {SAVE_AS_LIST}."
        ) from None
    return read_table(source.name, partial(iter, rows), column)


def _rows_with_urls(source: Source, wanted: str | None) -> list[TableRow]:
    shown: dict[str, list[TableRow]] = {}
    hidden: dict[str, list[TableRow]] = {}
    others: list[TableRow] = []
    for sheet, rows in _sheets(source, wanted):
        if sample_rows(rows):
            (shown if sheet.visible == SheetVisibleEnum.Visible else hidden)[sheet.name] = rows
        else:
            others += rows[:2]
    with_urls = shown or hidden
    if len(with_urls) > 1:
        raise UserError(
            f"{source.name} has URLs on the sheets {', '.join(map(repr, with_urls))}; "
            "choose one with -a sheet=NAME."
        )
    if with_urls:
        return with_urls.popitem()[1]
    if sniff.signed_kind(source.data) != sniff.ZIP:
        raise UserError(
            f"{source.name} shows no URLs, and an XLS file's hyperlinks cannot be read; "
            "save it as XLSX."
        )
    raise no_urls(source.name if wanted is None else f"Sheet {wanted!r} of {source.name}", others)


def _sheets(source: Source, wanted: str | None) -> Iterator[tuple[SheetMetadata, list[TableRow]]]:
    markup: dict[str, Markup] = {}
    is_xlsx = False
    if sniff.signed_kind(source.data) == sniff.ZIP:
        with open_archive(source) as archive:
            check_declared_sizes(archive)
            is_xlsx = "xl/workbook.xml" in archive.namelist()
            markup = ods_markup(source.name, archive)  # calamine loads all of an ODS file at once
    with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
        sheets = {each.name: each for each in book.sheets_metadata if each.typ == _WORKSHEET}
        names = list(sheets) if wanted is None else [_choose(source.name, list(sheets), wanted)]
        if is_xlsx:
            with open_archive(source) as archive:
                markup = xlsx_markup(source.name, archive, names)
        for name in names:
            cells = book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=is_xlsx)
            hyperlinks = cells.hyperlinks if is_xlsx else []
            yield sheets[name], sheet_rows(cells, hyperlinks, markup.get(name, Markup()))


def _choose(name: str, sheets: list[str], wanted: str) -> str:
    by_number = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_name = {sheet.strip().casefold(): sheet for sheet in sheets}
    if sheet := (by_number | by_name).get(wanted.strip().casefold()):
        return sheet
    raise UserError(
        f"{name} has no sheet {wanted!r}; give sheet= one of {', '.join(map(repr, sheets))}."
    )
