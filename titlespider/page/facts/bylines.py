"""The bylines that a page shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from titlespider.page.facts import vocabulary
from titlespider.page.facts.dates import find_dates
from titlespider.page.facts.names import LABEL, names_in
from titlespider.page.facts.surroundings import Run, Surroundings, is_authors
from titlespider.page.facts.vocabulary import any_of

_OTHER_ROLE = re.compile(rf"\b(?:{any_of(vocabulary.OTHER_ROLES)})", re.IGNORECASE)
_JOINER = re.compile(rf",? ?(?:{any_of(vocabulary.AND)}|,)")
_MAX_LINE = 200
_MAX_LABEL = 40


class Sign(Enum):
    """What shows that it is a byline."""

    LABEL = auto()  # words such as "Written by"
    MARK = auto()  # a class, or a link to a profile
    DATE = auto()  # only that it is a name between the headline and a date


@dataclass(frozen=True, slots=True)
class Byline:
    names: list[str]
    sign: Sign
    distance: int


def read_bylines(runs: list[Run], around: Surroundings) -> Iterator[Byline]:
    for n, run in enumerate(runs):
        if len(run.text) > _MAX_LINE:
            continue
        before = runs[n - 1].text if n and len(runs[n - 1].text) < _MAX_LABEL else ""
        if label := LABEL.search(run.text):
            sign, names = Sign.LABEL, _after_label(label, before, runs[n:])
        elif _OTHER_ROLE.search(before) and (LABEL.search(before) or before.endswith(":")):
            continue
        elif is_authors(run.element):
            sure = is_authors(run.element, 2 if run.element.tag == "a" else 1)
            sign, names = Sign.MARK, _names(run.text, sure, runs[n + 1 :])
        elif run.distance <= 3 and any(
            find_dates(near.text, True) for near in runs[max(0, n - 1) : n + 3]
        ):
            sign, names = Sign.DATE, _names(run.text, False, runs[n + 1 :])
        else:
            continue
        if names and not around.is_elsewhere(run.element):
            yield Byline(names, sign, run.distance)


def _after_label(label: re.Match[str], before: str, runs: list[Run]) -> list[str]:
    """The names after the label in the first run. They may be in one of the next two."""
    lead, rest = label.string[: label.start()].strip(), label.string[label.end() :]
    plain = label["plain"]  # a bare "by", which any sentence may hold
    if _OTHER_ROLE.search(lead[-25:] or (before if plain and len(before) < 20 else "")):
        return []
    marked = is_authors(runs[0].element)
    starts_phrase = not lead or not lead[-1].isalpha() or bool(find_dates(lead[-40:], True))
    if not (starts_phrase or (marked and len(lead) < 25) or (not plain and len(lead) < 25)):
        return []
    if rest:
        return _names(rest, not plain or (marked and not lead), runs[1:])
    for n, run in enumerate(runs[1:3], 2):
        if run.text.strip(": "):
            sure = not plain or marked or is_authors(run.element) or run.element.tag == "a"
            return _names(run.text, sure, runs[n:])
    return []


def _names(text: str, sure: bool, later: list[Run]) -> list[str]:
    """Each author may have a link of their own, with only "and" or a comma between."""
    names = names_in(text, sure)
    for joiner, run in zip(later[::2], later[1::2], strict=False):
        if not (names and _JOINER.fullmatch(joiner.text)):
            break
        if not (more := names_in(run.text, False)):
            break
        names += more
    return list(dict.fromkeys(names))
