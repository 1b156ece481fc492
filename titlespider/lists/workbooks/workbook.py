"""XLSX, XLS, XLSB and ODS -> the table on the sheet that holds the URLs."""

import io
from collections.abc import Iterator
from functools import partial

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetVisibleEnum,
)

from titlespider.errors import UserError
from titlespider.lists.archive import DAMAGE, needs_password, open_archive, unpacked_size
from titlespider.lists.cells import TableRow
from titlespider.lists.entries import UrlList
from titlespider.lists.formats import SAVE_AS_LIST
from titlespider.lists.source import Source
from titlespider.lists.tables.layout import sample_rows
from titlespider.lists.tables.table import no_urls, read_table
from titlespider.lists.workbooks.ods import ods_extras
from titlespider.lists.workbooks.sheet import Extras, sheet_rows, too_many_cells, worksheets
from titlespider.lists.workbooks.trial import try_loading
from titlespider.lists.workbooks.xlsx import is_small_xlsx, xlsx_extras
from titlespider.page import sniff

_EVERYDAY_BYTES = 2**22  # unpacked; above this, another process adds little to the time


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
    listed = read_table(source.name, partial(iter, rows), column)
    assert listed.original
    listed.original.kept_as_text = {(row.line, i) for row in rows for i in row.kept_as_text}
    return listed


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
    if not _is_zipped(source):
        raise UserError(
            f"{source.name} shows no URLs, and an XLS file's hyperlinks cannot be read; "
            "save it as XLSX."
        )
    raise no_urls(source.name if wanted is None else f"Sheet {wanted!r} of {source.name}", others)


def _sheets(source: Source, wanted: str | None) -> Iterator[tuple[SheetMetadata, list[TableRow]]]:
    _check_size(source, wanted)
    with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
        sheets = worksheets(source.name, book, wanted)
        by_name = _extras(source, [sheet.name for sheet in sheets])
        for sheet in sheets:
            extras = by_name.get(sheet.name, Extras())
            cells = book.get_sheet_by_name(
                sheet.name, load_merged_cells=False, load_hyperlinks=extras.has_hyperlinks
            )
            yield sheet, sheet_rows(source.name, cells, extras)


def _check_size(source: Source, sheet: str | None) -> None:
    size = len(source.data)
    if _is_zipped(source):
        with open_archive(source) as archive:
            size = unpacked_size(archive)
            if size < _EVERYDAY_BYTES and is_small_xlsx(archive):
                return
    try_loading(source.name, source.data, size, sheet)


def _extras(source: Source, sheets: list[str]) -> dict[str, Extras]:
    if not _is_zipped(source):
        return {}
    with open_archive(source) as archive:
        return xlsx_extras(archive, sheets) or ods_extras(archive)


def _is_zipped(source: Source) -> bool:
    return sniff.signed_kind(source.data) == sniff.ZIP
