"""From a byline to the names in it."""

import re

from titlespider.page.facts import vocabulary
from titlespider.page.facts.dates import find_dates
from titlespider.page.facts.lines import words_of
from titlespider.page.facts.vocabulary import any_of

_LABEL = re.compile(
    rf"(?<![\w-])(?:{any_of(vocabulary.WRITTEN_BY)}|(?P<plain>{any_of(vocabulary.BY)})(?![^\s:]))"
    r"[\s:]*",
    re.IGNORECASE,
)
_LABEL_ENDS = frozenset(
    label.strip(" :：").split()[-1] for label in vocabulary.WRITTEN_BY + vocabulary.BY
)
_END = re.compile(
    r"\s[-–—/»]\s|[|•·∙→\[©]|\s\d|(?<=[a-z]{4})\.(?:\s|$)|\((?![A-Z]\w+\) [A-Z])"
    rf"|\s(?:{any_of(vocabulary.AFTER_NAMES)})(?:[\s:]|$)"
)
_BETWEEN = re.compile(rf"\s?[,;，、]\s?|\s(?:{any_of(vocabulary.AND)})\s")
_DEGREE = re.compile(r"(?:[A-Z][a-z]?\.?){2,6}[®*]?|[JS]r\.?|Inc\.?|Ltd\.?|[A-Z][A-Z®.-]{1,8}")
_NOT_IN_NAMES = re.compile(r"www\.|\w@\w|[{}<>=%?!/:„“]")
# "Department of Health and Human Services", "National Institute of Standards and Technology".
_INSTITUTION = re.compile(
    r"(?:The )?[A-Z]\w+ (?:of|for|on) [^,;]+ (?:and|&) [^,;]+"
    r"|[A-Z][^,;]+ (?:of|for|on) [^,;]+ (?:and|&) [A-Z]\w+"
)
_NOBODY = vocabulary.NOBODY | vocabulary.AFFILIATIONS
_MAX_BYLINE = 600
_MAX_NAME = 60


def find_label(line: str) -> re.Match[str] | None:
    """Words such as "Written by" near the start of a line. A bare "by" is the group `plain`."""
    start = line[:_MAX_NAME].lower().replace(":", " ").replace("：", " ")
    # Most lines have none of the words, which is far quicker to see than the pattern is.
    return None if _LABEL_ENDS.isdisjoint(start.split()) else _LABEL.search(line)


def names_in(byline: str, sure: bool) -> list[str]:
    """The names at the start of a byline, without degrees and job titles.

    Unless it is `sure` to be a byline, only a full name counts.

    >>> names_in("By Ada Byron, PhD and Mary Fairfax, Science Editor | 5 min", sure=False)
    ['Ada Byron', 'Mary Fairfax']
    """
    byline = byline[:_MAX_BYLINE].lstrip("-–—|•·,: ")
    if label := _LABEL.match(byline):
        byline = byline[label.end() :]
    if dates := find_dates(byline, True):
        byline = byline[: dates[0].start]
    names: list[str] = []
    for part in _BETWEEN.split(_END.split(byline, maxsplit=1)[0]):
        part = part.strip(" ,:*-–—").removeprefix("and ")
        if names and (not part or _DEGREE.fullmatch(part)):
            continue
        if names and (part.startswith("The ") or vocabulary.AFFILIATIONS & set(words_of(part))):
            break
        # Those who sign with one name are listed with others who do.
        loose = sure and (not names or " " not in names[0])
        if not (_is_name(part) if loose else is_full_name(part)):
            break
        names.append(part)
    return names


def stated_names(value: str) -> list[str]:
    """The names in a value of markup, where "Byron, Ada" is one."""
    if _has_form_of_name(value) and _INSTITUTION.fullmatch(value) and not _LABEL.search(value):
        return [value]
    surname, _, given = value.partition(", ")
    if given and " " not in surname and "," not in given and not _DEGREE.fullmatch(given):
        return names_in(f"{given} {surname}", True)
    # Markup is taken at its word more than a byline is: "ada byron" and "Home Office" will do.
    as_it_is = len(value.split()) <= 3 and _has_form_of_name(value) and not _LABEL.search(value)
    return names_in(value, True) or ([value] if as_it_is else [])


def is_full_name(text: str) -> bool:
    """Whether it is written as a person's name is: two words or more, with capitals."""
    words = text.split()
    return (
        2 <= len(words) <= 5
        and text[0].isupper()
        and _has_capitals(words)
        and not any(map(str.isdigit, text))
        and _is_name(text)
    )


def _is_name(text: str) -> bool:
    """Whether it could name a person, an account or an organisation."""
    words = text.split()
    return (
        _has_form_of_name(text)
        and (len(words) == 1 or (len(words) <= 7 and _has_capitals(words)))
        and vocabulary.NOT_NAMES.isdisjoint(words_of(text))
    )


def _has_form_of_name(text: str) -> bool:
    return (
        1 < len(text) <= _MAX_NAME
        and any(map(str.isalpha, text))
        and not _NOT_IN_NAMES.search(text)
        and not _NOBODY.issuperset(words_of(text))
    )


def _has_capitals(words: list[str]) -> bool:
    return (
        all(not word.islower() or word in vocabulary.PARTICLES for word in words)
        and not words[-1].islower()
    )
