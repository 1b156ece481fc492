"""Rows -> entries, for every format that has rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from titlespider.errors import UserError
from titlespider.items import FIELDS
from titlespider.lists import limits
from titlespider.lists.cells import LABEL, Rows, TableRow, is_meant_as_url, names_urls, trim
from titlespider.lists.entries import Entry, NoList, OriginalTable, UrlList
from titlespider.lists.tables.layout import Layout, find_layout, sample_rows
from titlespider.lists.tables.own_output import certain_results

_COMMENT = re.compile(r"#(?:\s|#|https?:|\Z)|```")  # not "#12" or "#N/A"; a Markdown fence too


def read_table(name: str, rows: Rows, column: str | None, separator: str | None = None) -> UrlList:
    """Give an entry for each row below the header. Only delimited text has a `separator`."""
    sample = sample_rows(rows())
    if not sample:
        raise no_urls(name, rows())
    layout = find_layout(name, sample, column)
    if not any(_body(rows, layout)):  # every URL is commented out
        raise no_urls(name, ())
    others, labelled = _other_columns(name, rows, layout, separator)
    names = _column_names(layout, others)

    def entry(row: TableRow) -> Entry:
        cells = {key: row.cells[i] if i < len(row.cells) else "" for i, key in names.items()}
        if labelled:
            cells[LABEL] = row.label
        return Entry(row.line, row.url(layout.url_column), cells)

    columns = (*names.values(), *[LABEL] * labelled)
    original = _original(layout, others, labelled)
    return UrlList(columns, map(entry, _body(rows, layout)), original=original)


def _original(layout: Layout, others: list[int], labelled: bool) -> OriginalTable:
    indexes = sorted({*others, layout.url_column})
    headings = {index: layout.header.text(index) if layout.header else "" for index in indexes}
    # Where a column has links, its labels keep its place and the URLs get a new one.
    has_links = layout.url_column in others
    if labelled or has_links:
        headings[indexes[-1] + 1] = ""
    return OriginalTable(headings, max(headings) if has_links else layout.url_column)


def no_urls(name: str, rows: Iterable[TableRow]) -> NoList:
    top = list(islice(rows, 2))
    if not top or (len(top) == 1 and any(map(names_urls, top[0].cells))):
        return NoList(f"{name} is empty; put one URL on each line or row.")
    return NoList(
        f"No line or cell of {name} starts with a URL; "
        "put one, such as https://example.org/page, on each line or row."
    )


def _body(rows: Rows, layout: Layout) -> Iterator[TableRow]:
    has_comments = not (layout.header and layout.header.is_header)
    for row in rows():
        if row.line >= layout.first_line and not (
            has_comments and _is_comment(row, layout.url_column)
        ):
            yield row


def _is_comment(row: TableRow, url_column: int) -> bool:
    return bool(_COMMENT.match(row.cells[0])) and (
        url_column == 0 or not is_meant_as_url(row.url(url_column))
    )


def _other_columns(
    name: str, rows: Rows, layout: Layout, separator: str | None
) -> tuple[list[int], bool]:
    """The columns with a heading or a value anywhere, and whether any row has a label."""
    header, url_column = layout.header, layout.url_column
    used = {i for i, cell in enumerate(header.cells) if trim(cell)} if header else set()
    used.discard(url_column)
    labelled = False
    for count, row in enumerate(_body(rows, layout), 1):
        limits.check_count(name, count * len(used), limits.MAX_CELLS, "cells")
        labelled |= bool(row.label)
        if header and separator in (",", ";") and _may_be_cut(row, url_column, len(header.cells)):
            raise UserError(
                f"Line {row.line} of {name} has more cells than the header, so its URL may have "
                f"been cut in two; put quotes around any cell that holds {separator!r}, "
                "or give every column a heading."
            )
        for index, cell in enumerate(row.cells):
            if index in used or not trim(cell):
                continue
            # The label of a hyperlink is data of its own.
            if index != url_column or (index in row.links and not is_meant_as_url(trim(cell))):
                used.add(index)
    if header:
        results = certain_results(header.cells, _body(rows, layout))
        used = {index for index in used if header.text(index) not in results}
    return sorted(used), labelled


def _may_be_cut(row: TableRow, url_column: int, header_width: int) -> bool:
    """Whether a row is too long, and the cell after its URL could be the rest of that."""
    if header_width < 2 or not any(row.cells[header_width:]):
        return False
    after = row.cells[url_column + 1]
    return bool(after and " " not in after and row.url(url_column))


def _column_names(layout: Layout, columns: Iterable[int]) -> dict[int, str]:
    headings = {i: layout.header.text(i) if layout.header else "" for i in columns}
    # A made-up name never takes the place of one of the user's own.
    own = set(headings.values())
    taken = set(FIELDS)
    names = {}
    numbers: dict[str, int] = {}  # the last one tried after each stem
    for index, heading in headings.items():
        stem = f"list_{heading}" if heading in FIELDS else heading or f"column_{index + 1}"
        name = stem
        while name in taken or (name != heading and name in own):
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem}_{numbers[stem]}"
        taken.add(name)
        names[index] = name
    return names
