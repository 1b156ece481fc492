"""Text with cells between separators -> rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.cells import TableRow, is_meant_as_url, is_url_word, names_urls, trim, unwrap
from titlespider.lists.documents.links import prose_spans
from titlespider.lists.source import Source
from titlespider.lists.tables.apostrophes import unprotect
from titlespider.lists.tables.own_output import is_protected
from titlespider.lists.urls import InvalidUrl, parse_url

_SEPARATORS = "\t;|,"  # the likeliest to be mere text comes last
_SAMPLE_LINES = 500
_SAMPLE_CHARS = 2**18
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.I)


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = False  # a space follows each separator
    declared: bool = False  # on Excel's `sep=` line
    quoted: bool = True  # else a quote is a character like any other


def find_dialect(source: Source, *, column_given: bool = False) -> Dialect | None:
    """How the cells are separated, or None for a plain list."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARS))
    lines = "".join(islice(source.lines(), _SAMPLE_LINES))[:_SAMPLE_CHARS].split("\n")
    if (declared := _SEP_LINE.match(lines[0])) and declared[1] != '"':
        return Dialect(declared[1], declared=True)
    if source.is_named_markdown and not column_given:
        return None
    expected = column_given or source.is_named(".csv", ".tsv")
    fits = {separator: _fit(lines, separator, expected) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if not fits[best]:
        return None
    cut = [line for line in lines if best in line and not line.startswith("#")]
    padded = sum(f"{best} " in line for line in cut) > 0.9 * len(cut)
    # Programs that write tabs or bars often quote nothing, and people never do.
    return Dialect(best, padded, quoted=best in ",;" or _quotes_pair_up(source, best, padded))


def _quotes_pair_up(source: Source, separator: str, padded: bool) -> bool:
    try:
        deque(
            csv.reader(source.lines(), delimiter=separator, skipinitialspace=padded, strict=True), 0
        )
    except csv.Error:
        return False
    return True


def _fit(lines: list[str], separator: str, table_expected: bool) -> float:
    """How well a separator explains the lines, and 0 unless something shows them to be a table.

    URLs may hold every separator but the tab, so finding one is not enough.
    """
    above: list[list[str]] = []
    rows: list[list[str]] = []
    worded = 0  # lines whose links stand among words, not in cells of their own
    for record in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        cells = [trim(cell) for cell in record]
        urls = [cell for cell in map(unwrap, cells) if is_meant_as_url(cell)]
        if all(" " in url or url.endswith(".") for url in urls):
            worded += len(prose_spans(line := " ".join(cells))) > 1 and not line.startswith("#")
        if urls:
            if not cells[0].startswith("# "):
                rows.append(record)
        elif any(cells) and not rows and not (len(cells[0]) > 1 and cells[0].startswith("#")):
            above.append(cells)

    # A tab may only indent or trail a line.
    split = [row for row in rows if _count(row) > 1 or (len(row) > 1 and separator != "\t")]
    width, alike = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    regularity = alike / len(rows) if width > 1 else 0.0
    headings = [cells for cells in above if _count(cells) > 1]
    is_table = table_expected or any(is_url_word(cell) for cells in headings for cell in cells)
    if worded > len(split) / 2 and separator != "\t" and not is_table:
        return 0
    if any(names_urls(cell) for cells in headings for cell in cells) and (
        split or table_expected or separator == "\t"
    ):
        return 2 + regularity
    if any(len(cells) == width for cells in headings) and len(split) > len(rows) / 2:
        return 2 + regularity
    if separator == "\t" and split and all(is_meant_as_url(unwrap(row[0])) for row in rows):
        return 1 + regularity
    if not split or len(split) < len(rows) / 2:
        return 0
    evident = sum(not _is_one_url(row, separator) for row in split)
    if evident > len(rows) / 2:
        return 1 + regularity
    if above and len(above[-1]) == 1 and names_urls(above[-1][0]):
        return 0
    return 1 + regularity if regularity == 1 and (evident or table_expected) else 0


def _count(cells: list[str]) -> int:
    return sum(1 for cell in cells if trim(cell))


def _is_one_url(cells: list[str], separator: str) -> bool:
    """Whether the cells are just as well one URL that holds the separator."""
    line = unwrap(trim(separator.join(cells)))
    if line.endswith(separator) or re.search(rf"\s|{re.escape(separator)}https?://", line):
        return False
    try:
        parse_url(line)
    except InvalidUrl:
        return False
    return True


def delimited_rows(source: Source, dialect: Dialect) -> Iterator[TableRow]:
    read = partial(
        csv.reader,
        delimiter=dialect.separator,
        skipinitialspace=dialect.padded,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
    )
    number = 2 if dialect.declared else 1
    lines: list[str] = []
    protected = False
    try:
        for cells in read(_noting(islice(source.lines(), number - 1, None), lines)):
            if len(lines) > 1:
                # A stray quote is harmless within a line, but across lines it swallows rows.
                next(read(lines, strict=True))
            if not protected and number <= _SAMPLE_LINES:  # a title may have been put on top
                protected = is_protected(source.data, cells)
            if protected:
                cells = [unprotect(cell, dialect.separator) for cell in cells]
            if any(map(trim, cells)):
                yield TableRow(number, cells)
            number += len(lines)
            lines.clear()
    except csv.Error:
        raise UserError(
            f'Line {number} of {source.name} opens a quote (") that is not closed, or has a cell '
            f"of over {limits.MAX_CELL_CHARS // 2**20} MB; close the quote or remove it."
        ) from None


def _noting(lines: Iterable[str], seen: list[str]) -> Iterator[str]:
    for line in lines:
        seen.append(line)
        yield line
