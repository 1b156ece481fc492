"""The dates that a page shows, each with what the words before it say that it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum

from titlespider.page.facts import vocabulary
from titlespider.page.facts.dates import Mention, find_dates, stated_date
from titlespider.page.facts.surroundings import Run, Surroundings, is_authors, marks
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
_PROSE = re.compile(r"\b[^\W\dA-Z]{2,}\b")
_MAX_LINE = 120
_MAX_LABEL = 40


@dataclass(frozen=True, slots=True)
class Dateline:
    day: date
    kind: Kind
    distance: int
    beside_author: bool


def read_datelines(
    runs: list[Run], around: Surroundings, month_first: bool | None
) -> Iterator[Dateline]:
    """Leaves out a date in a sentence, which is about something else."""
    label = ""
    for n, run in enumerate(runs):
        text = run.text
        mentions = _mentions(run, month_first) if len(text) <= _MAX_LINE else []
        if mentions and not around.is_elsewhere(run.element):
            code, start = marks(run.element, 2), 0
            beside = any(is_authors(each.element) for each in runs[max(0, n - 3) : n + 4])
            for mention in mentions:
                lead = text[start : mention.start]
                kind = _kind(lead if start or len(lead) > 12 else f"{label} {lead}", code)
                prose = len(_PROSE.findall(text[: mention.start] + " " + text[mention.end :]))
                if prose <= (5 if kind is not Kind.UNLABELLED or _DATE_MARK.search(code) else 2):
                    yield Dateline(mention.day, kind, run.distance, beside)
                start = mention.end
        if mentions or len(text) > _MAX_LABEL:
            label = ""
        elif len(text) > 2:
            label = text


def _mentions(run: Run, month_first: bool | None) -> list[Mention]:
    mentions = find_dates(run.text, month_first)
    if len(mentions) == 2 and _RANGE.fullmatch(run.text, mentions[0].end, mentions[1].start):
        return []
    if not mentions and run.element.tag == "time":  # which may read "yesterday"
        day = stated_date(run.element.attr("datetime") or "", None)
        return [Mention(day, len(run.text), len(run.text))] if day else []
    return mentions


def _kind(lead: str, code: str) -> Kind:
    if labels := list(_LABEL.finditer(lead[-_MAX_LABEL:].lower())):
        return Kind(labels[-1].lastgroup)
    return Kind.OTHER if _OTHER_MARK.search(code) else Kind.UNLABELLED
