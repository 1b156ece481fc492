"""Work out where a =HYPERLINK() formula leads, since a file keeps only its label."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from titlespider.lists.cells import column_index

_START = re.compile(r"(?:of:)?=?\s*HYPERLINK\(\s*(?P<joined>(?:_xlfn\.)?CONCAT(?:ENATE)?\()?", re.I)
# A string or a cell of the same sheet, which ODS writes as [.A1], and the sign that follows.
_TERM = re.compile(
    r'\s*+(?:"(?P<string>(?:[^"]|"")*+)"'
    r"|(?:\[\.)?(?P<fixed_column>\$?)(?P<column>[A-Z]{1,3})(?P<fixed_row>\$?)(?P<row>\d{1,7})\]?)"
    r"\s*+(?P<next>[&,;)])"
)


@dataclass(frozen=True, slots=True)
class Formula:
    text: str
    # How far this cell is from the one whose text it shares, as filled-down cells do.
    rows_down: int = 0
    columns_right: int = 0


def hyperlink_target(formula: Formula, text_at: Callable[[int, int], str]) -> str | None:
    """The first argument, if it is made of strings and cells joined by & or CONCATENATE.

    >>> hyperlink_target(Formula('HYPERLINK("https://a.example/"&B1,"open")'), lambda *_: "7")
    'https://a.example/7'
    """
    start = _START.match(formula.text)
    if start is None:
        return None
    target, position = "", start.end()
    while term := _TERM.match(formula.text, position):
        if term["string"] is not None:
            target += term["string"].replace('""', '"')
        else:
            row = int(term["row"]) - 1 + (0 if term["fixed_row"] else formula.rows_down)
            shift = 0 if term["fixed_column"] else formula.columns_right
            target += text_at(row, column_index(term["column"]) + shift)
        position = term.end()
        if term["next"] == ")" or (term["next"] != "&" and not start["joined"]):
            return None if formula.text[position:].lstrip().startswith("&") else target
    return None
