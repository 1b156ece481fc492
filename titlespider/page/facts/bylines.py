"""The bylines that a page shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from titlespider.page.facts import vocabulary
from titlespider.page.facts.dates import find_dates
from titlespider.page.facts.names import find_label, names_in
from titlespider.page.facts.regions import Regions
from titlespider.page.facts.runs import Run
from titlespider.page.facts.vocabulary import any_of

_OTHER_ROLE = re.compile(rf"\b(?:{any_of(vocabulary.OTHER_ROLES)})", re.IGNORECASE)
_JOINER = re.compile(rf",? ?(?:{any_of(vocabulary.AND)}|,)")
_MAX_LINE = 200
_MAX_LABEL = 25
_MAX_WORDS = 12  # of a byline that has no label


class Sign(Enum):
    """What shows that it is a byline."""

    LABEL = auto()  # words such as "Written by"
    MARK = auto()  # a class, or a link to a profile
    DATE = auto()  # only that it is a name next to the headline and a date


@dataclass(frozen=True, slots=True)
class Byline:
    names: list[str]
    sign: Sign


def read_bylines(runs: list[Run], regions: Regions) -> Iterator[Byline]:
    for n, run in enumerate(runs):
        if not 1 < len(run.text) <= _MAX_LINE:
            continue
        before = runs[n - 1].text if n else ""
        if label := find_label(run.text):
            sign, names = Sign.LABEL, _after_label(label, before, runs[n:], regions)
        elif run.text.count(" ") > _MAX_WORDS:
            continue
        elif regions.is_authors(run.element):
            sure = regions.is_authors(run.element, 2 if run.element.tag == "a" else 1)
            sign, names = Sign.MARK, _names(run.text, sure, runs[n + 1 :])
        elif run.distance <= 3 and _has_date(runs[max(0, n - 1) : n + 3]):
            sign, names = Sign.DATE, _names(run.text, False, runs[n + 1 :])
        else:
            continue
        if (
            names
            and (label or not _credits_another(before))
            and not regions.is_elsewhere(run.element)
        ):
            yield Byline(names, sign)


def _after_label(label: re.Match[str], before: str, runs: list[Run], regions: Regions) -> list[str]:
    """The names after the label in the first run. They may be in one of the next two."""
    lead, rest = label.string[: label.start()].strip(), label.string[label.end() :]
    plain = label["plain"]  # a bare "by", which any sentence may hold
    if _OTHER_ROLE.search(lead[-_MAX_LABEL:] or (before if plain and len(before) < 20 else "")):
        return []
    marked = any(regions.is_authors(run.element) for run in runs[: 1 if rest else 2])
    starts_phrase = not lead or not lead[-1].isalpha() or bool(find_dates(lead, True))
    # "Last updated by", but not "This module was written by".
    if not starts_phrase and not ((marked or not plain) and len(lead) < _MAX_LABEL):
        return []
    if rest:
        return _names(rest, not plain or (marked and not lead), runs[1:])
    for n, run in enumerate(runs[1:3], 2):
        if run.text.strip(": "):
            return _names(run.text, not plain or marked or run.element.tag == "a", runs[n:])
    return []


def _names(text: str, sure: bool, later: list[Run]) -> list[str]:
    """Each author may have a link of their own, with only "and" or a comma between."""
    names = names_in(text, sure)
    for joiner, run in zip(later[::2], later[1::2], strict=False):
        if not (names and _JOINER.fullmatch(joiner.text) and (more := names_in(run.text, False))):
            break
        names += more
    return list(dict.fromkeys(names))


def _credits_another(text: str) -> bool:
    """Whether it is a label such as "Reviewed by" or "Photo:"."""
    is_label = len(text) < 2 * _MAX_LABEL and (text.endswith(":") or find_label(text))
    return bool(is_label and _OTHER_ROLE.search(text))


def _has_date(runs: list[Run]) -> bool:
    return any(find_dates(run.text, True) for run in runs)
