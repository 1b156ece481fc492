"""The dates that a page shows, each with what the words before it say that it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum

from turbohtml import Element

from titlespider.page.facts import vocabulary
from titlespider.page.facts.dates import Mention, find_dates, stated_date
from titlespider.page.facts.regions import Regions, marks, marks_with_parent
from titlespider.page.facts.runs import Run
from titlespider.page.facts.vocabulary import any_of


class Kind(Enum):
    PUBLISHED = "published"
    MODIFIED = "modified"
    OTHER = "other"  # such as the day of an event
    UNLABELLED = "unlabelled"


_LABEL = re.compile(
    rf"(?<![a-z])(?:(?P<published>{any_of(vocabulary.PUBLISHED)})"
    rf"|(?P<modified>{any_of(vocabulary.MODIFIED)})|(?P<other>{any_of(vocabulary.OTHER_DATES)}))"
)
_DATE_MARK = re.compile(any_of(vocabulary.DATE_MARKS))
_OTHER_MARK = re.compile(any_of(vocabulary.OTHER_DATE_MARKS))
_RANGE = re.compile(r"\s?(?:[-–—]|to|bis)\s?")
_PROSE = re.compile(r"\b[^\W\dA-Z]{3,}\b")
_BREAK = re.compile(r"\)?\s?[-–—|]\s")
_FIRST_YEAR = 1991
_MAX_LINE = 120
_MAX_LABEL = 40


@dataclass(frozen=True, slots=True)
class Dateline:
    day: date
    kind: Kind
    distance: int
    beside_author: bool


def read_datelines(
    runs: list[Run], regions: Regions, month_first: bool | None
) -> Iterator[Dateline]:
    """Leaves out a date in a sentence, which is about something else."""
    for n, run in enumerate(runs):
        mentions = _mentions(run, month_first)
        if not mentions or regions.is_elsewhere(run.element):
            continue
        text, start = run.text, 0
        beside = any(regions.is_authors(each.element) for each in runs[max(0, n - 3) : n + 4])
        for mention in mentions:
            lead, tail = text[start : mention.start], text[mention.end :]
            label = lead if start or len(lead) > 12 else f"{_label_before(runs[:n])} {lead}"
            kind = _kind(label, run.element)
            # A press release starts "Berlin, 5 March 2024 - ", and goes on with its text.
            words = _PROSE.findall(lead if _BREAK.match(tail) else f"{lead} {tail}")
            plain = kind is Kind.UNLABELLED and not _DATE_MARK.search(
                marks_with_parent(run.element)
            )
            if len(words) <= (1 if plain else 3) and (len(text) <= _MAX_LINE or _BREAK.match(tail)):
                yield Dateline(mention.day, kind, run.distance, beside)
            start = mention.end


def _label_before(runs: list[Run]) -> str:
    """The last words before a date, if they can be its label."""
    text = next((run.text for run in reversed(runs[-3:]) if len(run.text) > 2), "")
    return "" if len(text) > _MAX_LABEL or "©" in text or any(map(str.isdigit, text)) else text


def _mentions(run: Run, month_first: bool | None) -> list[Mention]:
    mentions = find_dates(run.text if len(run.text) <= _MAX_LINE else run.text[:50], month_first)
    if len(mentions) == 2 and _RANGE.fullmatch(run.text, mentions[0].end, mentions[1].start):
        return []
    if not mentions and run.element.tag == "time":  # which may read "yesterday"
        day = stated_date(run.element.attr("datetime") or "", None)
        return [Mention(day, len(run.text), len(run.text))] if day else []
    # A date from before the web is one that the page is about, such as a birthday.
    return [mention for mention in mentions if mention.day.year >= _FIRST_YEAR]


def _kind(lead: str, element: Element) -> Kind:
    if labels := list(_LABEL.finditer(lead[-_MAX_LABEL:].lower())):
        return Kind(labels[-1].lastgroup)
    if _OTHER_MARK.search(marks_with_parent(element)):
        return Kind.OTHER
    code = marks(element)
    if "publish" in code:
        return Kind.PUBLISHED
    return Kind.MODIFIED if "modif" in code else Kind.UNLABELLED
