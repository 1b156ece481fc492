"""How two fetches of a page differ. Every function takes time in proportion to the text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from titlespider.items import TextMode

_DIFF_LINES = 10  # of each kind
_DIFF_WIDTH = 300
_CONTEXT = 60
_WORD = re.compile(r"[^\W_]+")
_LINK_TARGET = re.compile(r"\]\(\S*+")
# More words than this in a row, on a lost line and on a gained one, mark one line that was edited.
_SAME_RUN = 3


def text_diff(before: str | None, after: str | None) -> str:
    r"""The first lines that were removed, then the first that were added.

    >>> text_diff("Menu\nSoup 4\nTea", "Menu\nSoup 5\nTea")
    '- Soup 4\n+ Soup 5'
    """
    old, new = (list(filter(None, (text or "").split("\n"))) for text in (before, after))
    removed, added = (list(islice(each, _DIFF_LINES + 1)) for each in _surplus(old, new))
    if not removed and not added:  # the same lines in another order
        moved = next((pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]), ())
        removed, added = list(moved[:1]), list(moved[1:])
    return "\n".join([*_marked("-", removed, added), *_marked("+", added, removed)])


def _surplus(old: list[str], new: list[str]) -> tuple[Iterator[str], Iterator[str]]:
    """The lines that each has more often than the other."""
    in_old, in_new = Counter(old), Counter(new)
    return (in_old - in_new).elements(), (in_new - in_old).elements()


def _marked(sign: str, lines: list[str], counterparts: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines[:_DIFF_LINES]):
        start = 0
        if len(line) > _DIFF_WIDTH and number < len(counterparts):  # show where they part
            pairs = enumerate(zip(line, counterparts[number], strict=False))
            shared = min(len(line), len(counterparts[number]))
            start = max(next((n for n, (a, b) in pairs if a != b), shared) - _CONTEXT, 0)
        end = start + _DIFF_WIDTH
        yield f"{sign} {'…' * (start > 0)}{line[start:end]}{'…' * (end < len(line))}"
    if len(lines) > _DIFF_LINES:
        yield f"{sign} …"


def is_edit(name: str, before: Any, after: Any, mode: TextMode) -> bool:
    """Whether values that two releases read differ by more than the releases may."""
    if name == "words":
        return False
    if not (isinstance(before, str) and isinstance(after, str)):
        return True
    if name == "text" and mode is not TextMode.ALL:
        return _is_edited_main_text(before, after)
    return name in ("canonical", "image") or _letters(before) != _letters(after)


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _is_edited_main_text(before: str, after: str) -> bool:
    """Another release keeps and leaves out whole lines. It does not reword or replace them."""
    old, new = (
        [" ".join(_WORD.findall(line)) for line in _LINK_TARGET.sub("", text).split("\n")]
        for text in (before, after)
    )
    if "".join(old).replace(" ", "") == "".join(new).replace(" ", ""):
        return False
    lost, gained = (list(filter(None, lines)) for lines in _surplus(old, new))
    if not lost or not gained:
        return False
    if sum(map(len, lost)) > sum(map(len, old)) / 2:
        return True
    # A line that was only split or joined has no word that the other side lacks.
    reworded = set(" ".join(lost).split()) != set(" ".join(gained).split())
    return reworded and not set(_phrases(lost)).isdisjoint(_phrases(gained))


def _phrases(lines: list[str]) -> Iterator[tuple[str, ...]]:
    """Runs of words. A short line is known by all but its figures, such as a price."""
    for line in lines:
        words = [word for word in line.split() if not word.isdigit()]
        for start in range(max(len(words) - _SAME_RUN, 1)):
            yield tuple(words[start : start + _SAME_RUN + 1])
