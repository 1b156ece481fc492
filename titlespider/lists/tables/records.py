"""JSON, JSON Lines and Parquet -> a table whose header is known, or the links in a tree."""

import json
from collections.abc import Callable, Iterator
from datetime import date, time
from functools import partial
from typing import Any

from titlespider.errors import UserError
from titlespider.items import DECLARED
from titlespider.lists import limits
from titlespider.lists.cells import TableRow, has_scheme, is_meant_as_url, is_url_word
from titlespider.lists.documents.links import Line, Span, is_web_link, read_document
from titlespider.lists.entries import UrlList
from titlespider.lists.formats import AROUND_JSON
from titlespider.lists.source import Source
from titlespider.lists.tables.own_output import certain_results, earlier_results
from titlespider.lists.tables.table import read_table

# Each call starts again, and gives every record with its line.
Records = Callable[[], Iterator[tuple[int, Any]]]

_BATCH_ROWS = 1024


def read_json(source: Source, column: str | None) -> UrlList:
    try:
        values = _json_values(source)
        _, top = next(values)
        if next(values, None) or _is_record(top):
            return _read_records(source.name, partial(_json_values, source), column)
        arrays = [top] if isinstance(top, list) else list(_arrays_with_urls(top))
        if len(arrays) == 1 and _holds_urls(arrays[0]) and not any(map(_is_folder, arrays[0])):
            if all(isinstance(record, list) for record in arrays[0]):
                return read_table(source.name, partial(_array_rows, arrays[0]), column)
            return _read_records(source.name, partial(enumerate, arrays[0], 1), column)
        if column is not None:
            raise UserError(f"{source.name} is not one array of records; leave column= out.")
        return read_document(source.name, _tree_lines(top))
    except RecursionError:
        raise UserError(f"{source.name} is nested too deeply; save it as a flat list.") from None


def read_parquet(source: Source, column: str | None) -> UrlList:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise UserError(
            f"{source.name} is a Parquet file; pip install pyarrow to read it."
        ) from None

    def records() -> Iterator[tuple[int, Any]]:
        line = size = 0
        try:
            file = pq.ParquetFile(pa.BufferReader(source.data))
            limits.check_count(source.name, file.metadata.num_rows, limits.MAX_LINES, "rows")
            names = file.schema_arrow.names
            unread = certain_results(names) if column is None else set()
            wanted = [name for name in names if name not in unread]
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            # A value is stored once however often it repeats, so a batch could be of any size.
            longest = max((group.total_byte_size for group in groups), default=0) + 1
            rows = min(_BATCH_ROWS, max(1, limits.MAX_LIST_BYTES // 4 // longest))
            for batch in file.iter_batches(rows, columns=wanted, use_threads=False):
                size += batch.nbytes
                limits.check_size(source.name, size)
                yield from enumerate(batch.to_pylist(), line + 1)
                line += len(batch)
        except (pa.ArrowException, OSError, ValueError, OverflowError):
            raise UserError(f"{source.name} is a damaged Parquet file; get a new copy.") from None

    return _read_records(source.name, records, column)


def _json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """The one value of JSON, or the many of JSON Lines."""
    text, decoder = source.text, json.JSONDecoder(strict=False)
    line_end = "\n" if "\n" in text else "\r"
    line, start, end = 1, 0, 0
    while (gap := AROUND_JSON.match(text, end)) and gap.end() < len(text):
        line += text.count(line_end, start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except ValueError as error:
            line += text.count(line_end, start, getattr(error, "pos", start))
            raise UserError(
                f"{source.name} is JSON that is cut short or malformed at line {line} "
                f"({getattr(error, 'msg', 'Number too long')}); correct it or get a new copy."
            ) from None
        yield line, value


def _is_record(value: Any) -> bool:
    """Whether a lone object is JSON Lines of one line, and not a wrapper around the list."""
    if not isinstance(value, dict) or not any(map(_is_url_field, value.items())):
        return False
    return bool(earlier_results(value)) or not any(_arrays_with_urls(value))


def _is_url_field(field: tuple[str, Any]) -> bool:
    return isinstance(field[1], str) and is_url_word(field[0])


def _is_folder(value: Any) -> bool:
    """As browsers keep bookmarks."""
    return isinstance(value, dict) and isinstance(value.get("children"), list)


def _holds_urls(array: list[Any]) -> bool:
    records = (record if isinstance(record, list) else _cells(record).values() for record in array)
    return any(is_meant_as_url(_text(cell).strip()) for cells in records for cell in cells)


def _arrays_with_urls(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, dict):
        for inner in value.values():
            yield from _arrays_with_urls(inner)
    elif isinstance(value, list) and any(_tree_lines(value)):
        yield value


def _tree_lines(value: Any, key: str = "") -> Iterator[Line]:
    """Every URL in a value, labelled by the title beside it or else by its key."""
    if isinstance(value, str) and is_web_link(value):
        yield [Span(key, _text(value))]
    elif isinstance(value, list):
        for inner in value:
            yield from _tree_lines(inner, key)
    elif isinstance(value, dict):
        title = _text(value.get("title") or value.get("name") or key)
        is_link = any(map(_is_url_field, value.items()))
        for name, inner in value.items():
            if has_scheme(name):
                yield [Span(_text(inner) if isinstance(inner, str) else "", _text(name))]
            elif _is_url_field((name, inner)):
                yield from _tree_lines(inner, title)
            elif not (is_link and isinstance(inner, str)):  # such as a bookmark's icon
                yield from _tree_lines(inner, _text(name))


def _read_records(name: str, records: Records, column: str | None) -> UrlList:
    keys: dict[str, None] = {}
    for count, (_, record) in enumerate(records(), 1):
        keys.update(dict.fromkeys(_cells(record)))
        limits.check_count(name, count * len(keys), limits.MAX_CELLS, "cells")

    def rows() -> Iterator[TableRow]:
        yield TableRow(0, list(map(_text, keys)), is_header=True)
        for line, record in records():
            cells = _cells(record)
            yield TableRow(line, [_text(cells.get(key)) for key in keys] or [""])

    return read_table(name, rows, column)


def _array_rows(arrays: list[list[Any]]) -> Iterator[TableRow]:
    return (
        TableRow(line, list(map(_text, cells))) for line, cells in enumerate(arrays, 1) if cells
    )


def _cells(record: Any) -> dict[str, Any]:
    """Nested objects give names such as `page.url`."""
    if not isinstance(record, dict):
        return {"url": record}
    cells = {}
    for key, value in record.items():
        if isinstance(value, dict) and key not in DECLARED:
            cells.update({f"{key}.{inner}": cell for inner, cell in _cells(value).items()})
        else:
            cells[key] = value
    return cells


def _text(value: Any) -> str:
    match value:
        case str():
            # JSON can spell half a character, which no feed can hold.
            return value if value.isascii() else value.encode(errors="replace").decode()
        case None:
            return ""
        case bytes():
            return value.decode(errors="replace")
        case bool() | list() | dict():
            return _text(json.dumps(value, ensure_ascii=False, default=str))
        case date() | time():
            return value.isoformat()
    return "" if value != value else str(value)  # NaN is how pandas writes an empty cell
