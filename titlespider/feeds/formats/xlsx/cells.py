"""The text of a list's cell -> the number, date or percentage that it stood for."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

MAX_DIGITS = 15  # that Excel keeps of a number

_CODE = re.compile(rf"[0+][0-9]+|[0-9]{{{MAX_DIGITS + 1},}}")  # digits that are no number
_SECTION = re.compile(r"[0-9]{1,4}\.[1-9][0-9]{0,2}")  # or a version, or else a price
# "1,5 %" is how some languages show a percentage. In "1,500%" the comma could be either mark.
_NUMBER = re.compile(
    r"(?P<whole>-?(?:0|[1-9][0-9]*))"
    r"(?:(?:\.|,(?![0-9]{3}\b)(?=.*%))(?P<decimals>[0-9]+))?(?P<percent>\s?%)?"
)
_DATE = re.compile(r"(?:19|[2-9][0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}(?P<time>[T ][0-9:.]{5,15})?")
_DURATION = re.compile(r"([0-9]{1,5}):([0-5][0-9]):([0-5][0-9])")

Cell = tuple[str | bool | float | date | timedelta, str]  # a value and its number format


class CodeColumns:
    """In a file without types, the columns that stay text because numbers would lose something."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._spellings: dict[tuple[str, float], str] = {}

    def see(self, column: str, text: str) -> None:
        # "1.10" alone may well be a price. Beside "1.1", filters and look-ups must tell them apart.
        if _CODE.fullmatch(text) or (
            _SECTION.fullmatch(text)
            and self._spellings.setdefault((column, float(text)), text) != text
        ):
            self.names.add(column)


def typed(text: str) -> Cell:
    """Only what a spreadsheet shows the same way again stops being text.

    >>> typed("1.50"), typed("15%"), typed("007"), typed("=1+1")
    ((1.5, '0.00'), (0.15, '0%'), ('007', ''), ('=1+1', ''))
    """
    if text in ("TRUE", "FALSE"):
        return text == "TRUE", ""
    if number := _NUMBER.fullmatch(text):
        whole, decimals, percent = number.groups("")
        if len((whole + decimals).lstrip("-0")) <= MAX_DIGITS and len(decimals) < 30:
            shown = f"0.{'0' * len(decimals)}" if decimals else "0"
            if percent:
                return float(f"{whole}.{decimals}e-2"), f"{shown}%"
            return float(text), shown
    elif day := _DATE.fullmatch(text):
        with suppress(ValueError):  # such as a 13th month
            return datetime.fromisoformat(text), "yyyy-mm-dd" + " hh:mm:ss" * bool(day["time"])
    elif duration := _DURATION.fullmatch(text):
        hours, minutes, seconds = map(int, duration.groups())
        return timedelta(hours=hours, minutes=minutes, seconds=seconds), "[hh]:mm:ss"
    return text, ""
