"""Find a table's header and its URL column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from titlespider.errors import UserError
from titlespider.lists.cells import (
    TableRow,
    column_index,
    could_be_heading,
    has_scheme,
    is_meant_as_url,
    is_url_word,
    names_urls,
)
from titlespider.lists.tables.own_output import earlier_results

_TOP_ROWS = 50  # where a header can be
_SAMPLE_ROWS = 500
_BARE_WEIGHT = 0.4  # "ann.lee" and "Amazon.com" look like hosts too
_NUMBER = re.compile(r"(?!(?:19|20)\d\d\Z)[-+]?\d[\d.,:/ -]*")  # a year can be a heading


@dataclass(frozen=True)
class Layout:
    url_column: int
    first_line: int  # what comes before is title and header
    header: TableRow | None


def sample_rows(rows: Iterable[TableRow]) -> list[TableRow]:
    """The top rows and the first that hold a URL, however far down; none if no row does."""
    sample: list[TableRow] = []
    found = 0
    for row in rows:
        has_url = bool(_url_columns(row))
        found += has_url
        if has_url or len(sample) < _TOP_ROWS:
            sample.append(row)
        if found == _SAMPLE_ROWS:
            break
    return sample if found else []


def find_layout(name: str, sample: Sequence[TableRow], column: str | None) -> Layout:
    if column is not None:
        return _chosen_layout(name, sample, column.strip())
    weights = _weights(sample, None)
    header = _layout(sample, max(sorted(weights), key=weights.__getitem__)).header
    likely = _likely_columns(
        [row for row in sample if not header or row.line > header.line], header
    )
    if len(likely) > 1:
        raise UserError(
            f"{name} has URLs in columns {_describe(likely, header)}; "
            "choose one with -a column=NAME or -a column=NUMBER."
        )
    return _layout(sample, likely[0] if likely else min(weights))


def _url_columns(row: TableRow) -> list[int]:
    return [column for column in range(len(row.cells)) if is_meant_as_url(row.url(column))]


def _weights(rows: Sequence[TableRow], header: TableRow | None) -> dict[int, float]:
    named = _named_columns(header)
    weights: Counter[int] = Counter()
    bare: Counter[int] = Counter()
    for row in rows:
        for column in _url_columns(row):
            (weights if column in named or has_scheme(row.url(column)) else bare)[column] += 1
    return {column: weights[column] + _BARE_WEIGHT * bare[column] for column in weights | bare}


def _named_columns(header: TableRow | None) -> set[int]:
    if header is None:
        return set()
    return {column for column in range(len(header.cells)) if names_urls(header.text(column))}


def _likely_columns(rows: Sequence[TableRow], header: TableRow | None) -> list[int]:
    weights = _weights(rows, header)
    if header and (results := earlier_results(header.cells)):
        weights = {c: w for c, w in weights.items() if header.text(c) not in results} or weights
    if not weights:
        return []
    if header and (exact := [c for c in weights if header.text(c).lower() in ("url", "urls")]):
        likely = exact
    else:
        most = max(weights.values())
        likely = [column for column, weight in weights.items() if weight > most / 2]
        # A sparse "Website" column is a rival to a full "Logo" one.
        named = _named_columns(header)
        if named.isdisjoint(likely):
            likely += named & weights.keys()
    # Of columns that lead to the same URLs, any will do, and the one that shows them is best.
    likely.sort(key=lambda column: (any(column in row.links for row in rows), column))
    distinct: dict[tuple[str, ...], int] = {}
    for column in likely:
        distinct.setdefault(tuple(row.url(column) for row in rows), column)
    return sorted(distinct.values())


def _chosen_layout(name: str, sample: Sequence[TableRow], wanted: str) -> Layout:
    width = max(len(row.cells) for row in sample)
    found = [_layout(sample, column) for column in sorted(_weights(sample, None))]
    header = next((layout.header for layout in found if layout.header), None)
    # An explicit name also finds a header that nothing else marks as one.
    for row in [header] if header else sample[:1]:
        matches = [c for c in range(len(row.cells)) if _same_name(row.text(c), wanted)]
        if len(matches) > 1:
            raise UserError(
                f"{name} has several columns named {wanted}: {_describe(matches, row)}; "
                "choose one with -a column=NUMBER."
            )
        if matches and not (wanted.isdecimal() and header is None):
            return _with_urls(name, sample, Layout(matches[0], row.line + 1, row))

    column = -1
    if re.fullmatch(r"[0-9]{1,5}", wanted):
        column = int(wanted) - 1
    elif re.fullmatch(r"[A-Za-z]{1,2}", wanted):
        column = column_index(wanted)
    if not 0 <= column < width:
        raise UserError(
            f"{name} has no column {wanted!r}; "
            f"give column= one of {_describe(range(width), header)}."
        )
    layout = Layout(column, header.line + 1, header) if header else _layout(sample, column)
    return _with_urls(name, sample, layout)


def _same_name(heading: str, wanted: str) -> bool:
    return bool(wanted) and heading.casefold().split() == wanted.casefold().split()


def _with_urls(name: str, sample: Sequence[TableRow], layout: Layout) -> Layout:
    columns = sorted(_weights(sample, None))
    if layout.url_column not in columns:
        raise UserError(
            f"Column {_describe([layout.url_column], layout.header)} of {name} holds no URLs; "
            f"give column= one that does: {_describe(columns, layout.header)}."
        )
    return layout


def _layout(sample: Sequence[TableRow], column: int) -> Layout:
    """Of the rows above the first URL, tell title and header from entries that lack a URL."""
    if sample[0].is_header:
        return Layout(column, sample[0].line + 1, sample[0])
    first = next((i for i, row in enumerate(sample) if is_meant_as_url(row.url(column))), 0)
    above = sample[:first]
    candidates = [row for row in above if _could_be_header(row, column, row is sample[0])]
    candidates += _headers_below_a_url(sample[:_TOP_ROWS], first, column)
    if candidates:
        header = max(candidates, key=lambda row: _header_rank(row, column))
        return Layout(column, header.line + 1, header)
    start = next((row for row in above if not _is_title(row, sample[first])), sample[first])
    return Layout(column, start.line, None)


def _could_be_header(row: TableRow, column: int, is_first: bool) -> bool:
    text = row.text(column)
    if row.filled() == 1:
        return is_url_word(text) or (is_first and names_urls(text))
    return names_urls(text) or (
        could_be_heading(text)
        and not row.text(0).startswith("# ")
        and not any(_NUMBER.fullmatch(cell) or has_scheme(cell) for cell in row.cells)
    )


def _headers_below_a_url(top: Sequence[TableRow], first: int, column: int) -> list[TableRow]:
    """A report may name its source above the header, in rows narrower than the table."""
    return [
        row
        for index, row in enumerate(top)
        if index > first
        and row.text(column).lower() in ("url", "link", "address", "website")
        and all(above.filled() < row.filled() for above in top[:index])
    ]


def _header_rank(row: TableRow, column: int) -> tuple[int, ...]:
    text = row.text(column)
    telling = names_urls(text) and len(text.split()) <= 2
    # Short of certainty, the earlier row is the safer choice: it drops no entry.
    place = row.line if is_url_word(text) else -row.line
    return row.filled() > 1, telling, row.filled(), place


def _is_title(row: TableRow, first_entry: TableRow) -> bool:
    """Whether a lone cell above a table without a header is more than an entry's missing URL."""
    stands_apart = row.line + 1 < first_entry.line or len(row.cells) < len(first_entry.cells)
    return (
        row.filled() == 1
        and first_entry.filled() > (1 if stands_apart else 2)
        and any(could_be_heading(row.text(column)) for column in range(len(row.cells)))
    )


def _describe(columns: Iterable[int], header: TableRow | None) -> str:
    headings = {column: header.text(column) if header else "" for column in columns}
    return ", ".join(
        f"{column + 1} ({' '.join(heading.split())})" if heading else str(column + 1)
        for column, heading in headings.items()
    )
