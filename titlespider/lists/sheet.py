"""A sheet's values and links -> rows of text."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import product

from python_calamine import CalamineSheet, CellError, Hyperlink

from titlespider.lists.cells import TableRow, has_scheme, trim
from titlespider.lists.formulas import hyperlink_target
from titlespider.lists.markup import Markup


def sheet_rows(
    cells: CalamineSheet, hyperlinks: Iterable[Hyperlink], markup: Markup
) -> list[TableRow]:
    # A formula that a script wrote has no value yet, so it can lie outside calamine's area.
    ends = [cells.end or (0, 0), *markup.formulas, *markup.links]
    height, width = (max(end[axis] for end in ends) + 1 for axis in (0, 1))
    texts = dict(_texts(cells, width))
    for (row, column), text in markup.shown.items():
        if row in texts and column < width:
            texts[row][column] = text

    def text_at(row: int, column: int) -> str:
        return texts[row][column] if row in texts and 0 <= column < width else ""

    targets = dict(_targets(hyperlinks, height, width)) | markup.links
    for place, formula in markup.formulas.items():
        if target := hyperlink_target(formula, text_at):
            targets[place] = target
    links: dict[int, dict[int, str]] = {}
    for (row, column), target in targets.items():
        if has_scheme(target := trim(target)):
            links.setdefault(row, {})[column] = target
    return [
        TableRow(row + 1, texts.get(row) or [""] * width, links.get(row, {}))
        for row in sorted(texts.keys() | links.keys())
        if row in links or any(map(trim, texts[row]))
    ]


def _texts(cells: CalamineSheet, width: int) -> Iterator[tuple[int, list[str]]]:
    # calamine yields rows from the sheet's first, but columns from the first in use.
    left = (cells.start or (0, 0))[1]
    rows: Iterator[Sequence[object]] = cells.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        if values.count("") < len(values):
            texts = [value if type(value) is str else _shown(value) for value in values]
            yield row, [""] * left + texts + [""] * (width - left - len(texts))


def _targets(
    hyperlinks: Iterable[Hyperlink], height: int, width: int
) -> Iterator[tuple[tuple[int, int], str]]:
    for link in hyperlinks:
        if link.target:  # else it leads to a place in the workbook
            target = f"{link.target}#{link.location}" if link.location else link.target
            (top, left), (bottom, right) = link.range
            rows, columns = range(height)[top : bottom + 1], range(width)[left : right + 1]
            yield from ((place, target) for place in product(rows, columns))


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
