"""A row's values as JSON, as text and as spreadsheet cells."""

import json
import re
from typing import Any

import orjson
from scrapy.utils.serialize import ScrapyJSONEncoder

LIST_SEPARATOR = ", "
# Excel's limit is 32,767 UTF-16 units. The margin leaves room for an apostrophe and quotes.
CELL_LIMIT = 32_700
CUT_MARK = " […cut]"

_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonEncoder(ScrapyJSONEncoder):
    """Loses no row to a value that a user's pipeline added."""

    def default(self, o: Any) -> Any:
        if isinstance(o, bytes):
            return o.decode(errors="replace")
        try:
            return super().default(o)
        except TypeError:
            return str(o)


_ENCODER = JsonEncoder(ensure_ascii=False, separators=(",", ":"))


def well_formed(text: str) -> str:
    """Replace lone surrogates, which no Unicode encoding can hold."""
    try:
        text.encode()  # Far quicker than a search, and nearly always enough.
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def json_line(value: Any) -> bytes:
    """Compact UTF-8 JSON and a line feed."""
    try:
        return orjson.dumps(value, _ENCODER.default, orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # A lone surrogate, a huge integer or a key that is no string.
        return well_formed(_ENCODER.encode(value)).encode() + b"\n"


def json_text(value: Any) -> str:
    return json_line(value)[:-1].decode()


def as_text(value: Any, separator: str = LIST_SEPARATOR) -> str:
    if isinstance(value, str):
        return well_formed(str(value))
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, list | tuple):
        return separator.join([as_text(part, separator) for part in value])
    encoded = json_text(value)
    return str(json.loads(encoded)) if encoded.startswith('"') else encoded


def fit_cell(text: str) -> str:
    """Cut well-formed text to what an Excel cell holds, and mark the cut."""
    if len(text) * 2 <= CELL_LIMIT:
        return text
    units = text[: CELL_LIMIT + 1].encode("utf-16-le")
    if len(units) <= CELL_LIMIT * 2:
        return text
    # "ignore" drops the half of a pair that the cut may leave.
    return units[: (CELL_LIMIT - len(CUT_MARK)) * 2].decode("utf-16-le", "ignore") + CUT_MARK
