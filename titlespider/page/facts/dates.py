"""Find a whole date in a line of text."""

import re
from dataclasses import dataclass
from datetime import date

from titlespider.page.facts.vocabulary import MONTHS

_MONTHS = {name: number for number, names in enumerate(MONTHS, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_NUMBER = r"(?P<month>\d\d?)"
_FORMS = tuple(
    re.compile(rf"{form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"(?<![\d.]){_YEAR}(?:[-/.]|\s?[年년])\s?{_NUMBER}(?:[-/.]|\s?[月월])\s?{_DAY}",
        rf"\b{_NAME}\s?{_DAY}(?:\s?,\s?|\s){_YEAR}",
        rf"(?<!\d){_DAY}[.,]?[\s/-]?(?:de\s|of\s)?{_NAME},?[\s/-]?(?:del?\s)?{_YEAR}",
        rf"(?<![\d.]){_DAY}(?P<mark>[./-])\s?{_NUMBER}(?P=mark)\s?{_YEAR}",
        rf"(?<!\d){_YEAR}[\s-]{_NAME}[\s-]{_DAY}",
        # With a short year, the rest must be in full. 3.11.22 is more often a version.
        r"(?<![\d.])(?P<day>\d\d)(?P<mark>[./])(?P<month>\d\d)(?P=mark)(?P<year>\d\d)(?!\.\d)",
    )
)
_DIGITS = re.compile(r"[0-9][0-9][0-9./][0-9]")
_STAMP = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}.*)?")
_MAX_LINE = 300
# Systems write 1970-01-01 and the like for a date that they do not have.
_PLACEHOLDERS = {date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1)}


@dataclass(frozen=True, slots=True)
class Mention:
    day: date
    start: int
    end: int


def find_dates(line: str, month_first: bool | None) -> list[Mention]:
    """The dates in a line, in order. 03/04/2024 counts only if `month_first` is known."""
    if len(line) > _MAX_LINE or not _DIGITS.search(line):
        return []
    mentions: list[Mention] = []
    for form in _FORMS:
        for found in form.finditer(line):
            overlaps = any(
                found.start() < each.end and each.start < found.end() for each in mentions
            )
            if not overlaps and (day := _date(found.groupdict(), month_first)):
                mentions.append(Mention(day, *found.span()))
    return sorted(mentions, key=lambda mention: mention.start)


def stated_date(value: str, month_first: bool | None) -> date | None:
    """The day of a value in markup, in the page's own time zone."""
    if stamp := _STAMP.fullmatch(value):
        value = "-".join(stamp.groups())
    # As in "Tue Mar 05 10:00:00 UTC 2024".
    value = re.sub(r" \d\d:\d\d:\d\d(?: [A-Z]+)?(?= \d{4}$)", "", value)
    return next((mention.day for mention in find_dates(value, month_first)), None)


def _date(parts: dict[str, str], month_first: bool | None) -> date | None:
    year, day = int(parts["year"]), int(parts["day"])
    month = _MONTHS.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
    if "mark" in parts and day <= 12 and day != month:
        swap = month > 12 or (parts["mark"] != "." and month_first)  # dots put the day first
        if swap is None:
            return None
        if swap:
            day, month = month, day
    if year < 100:
        year += 1900 if year > 89 else 2000
    try:
        found = date(year, month, day)
    except ValueError:
        return None
    return None if found in _PLACEHOLDERS else found
