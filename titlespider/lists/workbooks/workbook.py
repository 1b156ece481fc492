"""XLSX, XLS, XLSB and ODS -> the table on the sheet that holds the URLs."""

import inspect
import io
import json
import subprocess
import sys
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
from titlespider.imports import environment_with_our_imports
from titlespider.lists import limits
from titlespider.lists.archive import DAMAGE, needs_password, open_archive, unpacked_size
from titlespider.lists.cells import TableRow
from titlespider.lists.entries import UrlList
from titlespider.lists.formats import SAVE_AS_LIST
from titlespider.lists.source import Source
from titlespider.lists.tables.layout import sample_rows
from titlespider.lists.tables.table import no_urls, read_table
from titlespider.lists.workbooks import trial
from titlespider.lists.workbooks.ods import ods_extras
from titlespider.lists.workbooks.sheet import Extras, sheet_rows, too_many_cells
from titlespider.lists.workbooks.xlsx import xlsx_extras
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
        raise _damaged(source) from None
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
    if not _is_zipped(source):
        raise UserError(
            f"{source.name} shows no URLs, and an XLS file's hyperlinks cannot be read; "
            "save it as XLSX."
        )
    raise no_urls(source.name if wanted is None else f"Sheet {wanted!r} of {source.name}", others)


def _sheets(source: Source, wanted: str | None) -> Iterator[tuple[SheetMetadata, list[TableRow]]]:
    size = unpacked_size(source) if _is_zipped(source) else len(source.data)
    _try_loading(source, size, None if wanted is None else [])
    with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
        sheets = {each.name: each for each in book.sheets_metadata if each.typ == _WORKSHEET}
        names = list(sheets)
        if wanted is not None:
            names = [_choose(source.name, names, wanted)]
            _try_loading(source, size, names)
        by_sheet = _extras(source, names)
        for name in names:
            extras = by_sheet.get(name, Extras())
            cells = book.get_sheet_by_name(
                name, load_merged_cells=False, load_hyperlinks=extras.has_hyperlinks
            )
            yield sheets[name], sheet_rows(source.name, cells, extras)


def _try_loading(source: Source, size: int, sheets: list[str] | None) -> None:
    """Refuse a workbook that takes too much memory, by loading it in another process first.

    calamine keeps 32 bytes for each cell of a sheet's area, and copies a shared text into every
    cell that uses it. So a tiny file can take gigabytes, and in this process nothing could stop it.
    """
    limit = limits.WORKBOOK_MEMORY + limits.WORKBOOK_MEMORY_FOR_A_BYTE * size
    ended = subprocess.run(
        [sys.executable, "-P", "-c", inspect.getsource(trial), str(limit), json.dumps(sheets)],
        input=source.data,
        capture_output=True,
        env=environment_with_our_imports(),
        start_new_session=True,  # Ctrl-C is for this process
    )
    if ended.returncode == trial.DAMAGED:
        raise _damaged(source)
    if ended.returncode == 1:  # Python's own, as for a missing library
        cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"{source.name} could not be checked for its size ({cause}).")
    if ended.returncode != trial.FITS:  # also if the system had less memory to give
        raise UserError(
            f"{source.name} has too many cells or too much text for the limit of "
            f"{limit // 2**20} MB of memory; delete stray cells far from the table, "
            "or save it as CSV."
        )


def _extras(source: Source, sheets: list[str]) -> dict[str, Extras]:
    if not _is_zipped(source):
        return {}
    with open_archive(source) as archive:
        return xlsx_extras(archive, sheets) or ods_extras(archive)


def _choose(name: str, sheets: list[str], wanted: str) -> str:
    by_number = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_name = {sheet.strip().casefold(): sheet for sheet in sheets}
    if sheet := (by_number | by_name).get(wanted.strip().casefold()):
        return sheet
    raise UserError(
        f"{name} has no sheet {wanted!r}; give sheet= one of {', '.join(map(repr, sheets))}."
    )


def _is_zipped(source: Source) -> bool:
    return sniff.signed_kind(source.data) == sniff.ZIP


def _damaged(source: Source) -> UserError:
    return UserError(
        f"{source.name} is damaged, or an Office file but no workbook; {SAVE_AS_LIST}."
    )
