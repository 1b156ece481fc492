"""A sheet's values and links -> rows of text."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetMetadata, SheetTypeEnum

from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.cells import TableRow, has_scheme, trim
from titlespider.lists.workbooks.formulas import Formula, hyperlink_target

Place = tuple[int, int]  # a row and a column, from 0
_BYTES_FOR_A_LINK = 100  # beside its text
_LIKE_A_VALUE = re.compile(r"[-\d][-\d\s.,:%T]*|TRUE|FALSE")


@dataclass
class Extras:
    """What a sheet has beside the values that calamine gives."""

    has_hyperlinks: bool = False  # perhaps; calamine reads those of XLSX in a slow second pass
    links: dict[Place, str] = field(default_factory=dict)
    formulas: dict[Place, Formula] = field(default_factory=dict)
    shown: dict[Place, str] = field(default_factory=dict)


def worksheets(name: str, book: CalamineWorkbook, wanted: str | None) -> list[SheetMetadata]:
    """The one that `sheet=` names, or else all but those of charts and macros."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return sheets
    by_number = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_name = {sheet.name.strip().casefold(): sheet for sheet in sheets}
    if sheet := (by_number | by_name).get(wanted.strip().casefold()):
        return [sheet]
    names = ", ".join(repr(sheet.name) for sheet in sheets)
    raise UserError(f"{name} has no sheet {wanted!r}; give sheet= one of {names}.")


def sheet_rows(name: str, cells: CalamineSheet, extras: Extras) -> list[TableRow]:
    # A formula that a script wrote has no value yet, so it can lie outside calamine's area.
    ends = [cells.end or (0, 0), *extras.formulas, *extras.links]
    height, width = (max(end[axis] for end in ends) + 1 for axis in (0, 1))
    if height * width > limits.MAX_CELLS:
        raise too_many_cells(name)
    rows = dict(_rows(cells, width))
    for (row, column), text in extras.shown.items():
        if row in rows and column < width:
            rows[row].cells[column] = text

    def text_at(row: int, column: int) -> str:
        return rows[row].cells[column] if row in rows and 0 <= column < width else ""

    links: dict[int, dict[int, str]] = {}
    size = 0
    for (row, column), target in _targets(cells, extras, text_at):
        # One link or formula can stand for any number of cells.
        limits.check_size(name, size := size + _BYTES_FOR_A_LINK + len(target))
        if has_scheme(target := trim(target)):
            links.setdefault(row, {})[column] = target
    for row, by_column in links.items():
        rows.setdefault(row, TableRow(row + 1, [""] * width)).links = by_column
    return [row for _, row in sorted(rows.items()) if row.links or any(map(trim, row.cells))]


def too_many_cells(name: str) -> UserError:
    return UserError(
        f"A sheet of {name} spans too many cells; "
        "delete stray cells far from the table, or save it as CSV."
    )


def _rows(cells: CalamineSheet, width: int) -> Iterator[tuple[int, TableRow]]:
    # calamine yields rows from the sheet's first, but columns from the first in use.
    left = (cells.start or (0, 0))[1]
    rows: Iterator[Sequence[object]] = cells.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        if values.count("") < len(values):
            texts, kept_as_text = [""] * width, []
            for column, value in enumerate(values, left):
                if type(value) is str and _LIKE_A_VALUE.fullmatch(value):
                    kept_as_text.append(column)
                texts[column] = value if type(value) is str else _shown(value)
            yield index, TableRow(index + 1, texts, kept_as_text=kept_as_text or ())


def _targets(
    cells: CalamineSheet, extras: Extras, text_at: Callable[[int, int], str]
) -> Iterator[tuple[Place, str]]:
    """Where cells lead. Of two targets for one cell, the later counts."""
    last_row, last_column = cells.end or (0, 0)
    for link in cells.hyperlinks if extras.has_hyperlinks else ():
        if link.target:  # else it leads to a place in the workbook
            target = f"{link.target}#{link.location}" if link.location else link.target
            (top, left), (bottom, right) = link.range
            rows = range(top, min(bottom, last_row) + 1)
            columns = range(left, min(right, last_column) + 1)
            yield from ((place, target) for place in product(rows, columns))
    yield from extras.links.items()
    for place, formula in extras.formulas.items():
        yield place, hyperlink_target(formula, text_at) or ""


def _shown(value: object) -> str:
    """A value as a spreadsheet's general format shows it, with dates in ISO form."""
    match value:
        case float():
            text = f"{value:.15g}"  # spreadsheets keep 15 digits
            return f"{Decimal(text):f}" if "e" in text else text
        case bool():
            return str(value).upper()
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
