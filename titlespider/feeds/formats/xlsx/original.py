"""What rows do not tell of the user's table, read from its file again."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from titlespider.errors import UserError
from titlespider.feeds.formats.xlsx.cells import typed
from titlespider.lists.argument import existing_path
from titlespider.lists.cells import is_meant_as_url, names_urls, trim
from titlespider.lists.formats import Format, format_of
from titlespider.lists.source import Source, read_source
from titlespider.lists.tables.delimited import find_dialect
from titlespider.lists.tables.own_output import earlier_results
from titlespider.options import Options

_TOP_ROWS = 50  # where a header can be

Grid = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Original:
    #: By field, `url` included, in the table's order.
    headings: dict[str, str]
    #: The line and field of each cell that a workbook has as text, though it looks like a number
    #: or a date. None if the list has no types.
    kept_as_text: set[tuple[int, str]] | None = None


def read_original(options: Options, columns: tuple[str, ...]) -> Original:
    with suppress(UserError, OSError, CalamineError, csv.Error):
        path = existing_path(options.urls) if isinstance(options.urls, str) else None
        if path and path.is_file():  # A pipe cannot be read twice.
            version = path.absolute(), path.stat().st_mtime_ns
            if original := _read(version, options.sheet, options.list_encoding, columns):
                return original
    # Without the file, the columns' names are all there is.
    clashes = {f"list_{field}": field for field in options.row_fields}
    return Original({name: clashes.get(name, name) for name in ("url", *columns)})


@lru_cache(maxsize=1)  # for batches
def _read(
    file: tuple[Path, int], sheet: str | None, encoding: str | None, columns: tuple[str, ...]
) -> Original | None:
    with file[0].open("rb") as stream:
        source = read_source(file[0].name, stream, encoding)
    is_workbook = format_of(source) is Format.WORKBOOK
    for grid in _sheets(source, sheet) if is_workbook else [_top_of_text(source)]:
        top = ([_text(cell) for cell in row] for row in islice(filter(any, grid), _TOP_ROWS))
        no_header = [""] * max(map(len, grid), default=0)
        for header in [*top, *[no_header] * bool(columns)]:
            if places := _find_columns(header, columns):
                headings = {field: "".join(header[i : i + 1]) or field for i, field in places}
                return Original(headings, _kept_as_text(grid, places) if is_workbook else None)
    return None


def _sheets(source: Source, wanted: str | None) -> Iterator[Grid]:
    """The one that `sheet=` names, or else all, with the hidden ones last."""
    with CalamineWorkbook.from_filelike(BytesIO(source.data)) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if wanted := (wanted or "").strip().casefold():
            named = [each for each in sheets if each.name.strip().casefold() == wanted]
            sheets = named or [each for n, each in enumerate(sheets, 1) if str(n) == wanted]
        for sheet in sorted(sheets, key=lambda each: each.visible != SheetVisibleEnum.Visible):
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            yield cells.to_python(skip_empty_area=False)


def _top_of_text(source: Source) -> Grid:
    lines = islice(source.lines(), _TOP_ROWS)
    if dialect := find_dialect(source):
        return list(csv.reader(lines, delimiter=dialect.separator, skipinitialspace=True))
    return [[line] for line in lines]


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else trim(str(cell))


def _find_columns(header: list[str], columns: tuple[str, ...]) -> list[tuple[int, str]]:
    """Each field's index, in order, if these are the headings that the columns are named after."""
    places: dict[int, str] = {}
    others = []
    results = earlier_results(header)
    for index, heading in enumerate(header):
        if heading in results:
            continue
        name = columns[len(places)] if len(places) < len(columns) else ""
        if re.fullmatch(rf"(list_)?{re.escape(heading or f'column_{index + 1}')}(_\d+)?", name):
            places[index] = name
        elif heading:
            others.append(index)
    if len(places) < len(columns) or len(others) > 1:
        return []
    # The one heading left over is the URL column's. With no other to go by, it has to say so.
    if others and not any(header[index] for index in places):
        heading = header[others[0]]
        if is_meant_as_url(heading) or not names_urls(heading):
            return []
    free = others or [index for index in range(len(header) + 1) if index not in places]
    return sorted({**places, free[0]: "url"}.items())


def _kept_as_text(grid: Grid, places: list[tuple[int, str]]) -> set[tuple[int, str]]:
    return {
        (line, field)
        for line, row in enumerate(grid, 1)
        for index, field in places
        if index < len(row) and isinstance(cell := row[index], str) and typed(cell)[0] != cell
    }
