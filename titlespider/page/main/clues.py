"""The words that tell what a block or a group is: its tags, its class names and how it begins."""

from enum import IntEnum
from itertools import repeat
from typing import Any

import numpy as np
from turbohtml import Element

from titlespider.page.main.blocks import Ints, Layout
from titlespider.page.main.groups import Groups
from titlespider.page.main.hints import Hints
from titlespider.page.main.wording import Wording
from titlespider.page.main.words import Words

_FIRST_WORDS = 6
_NAMES = ("class", "id", "role", "itemprop")
_LONGEST_NAME = 70
_HIDDEN = "[hidden],[aria-hidden=true],[style*='display:none'],[style*='display: none']"
_HIDDEN_WORD = 1


class Source(IntEnum):
    """Where a word was found, which is kept in the two low bits of its clue."""

    MARKUP = 0
    NAME = 1
    TEXT = 2
    SIGN = 3
    """Punctuation or a number in the text, which unlike a word is the same in all languages."""


def find_clues(layout: Layout, groups: Groups, wording: Wording, hints: Hints) -> tuple[Ints, Ints]:
    """Every clue, and the node that it is about."""
    numbers, homes = wording.words.numbers, wording.homes[: wording.firsts[-1]]
    early = (np.arange(len(homes)) - wording.firsts[homes] < _FIRST_WORDS).nonzero()[0]
    spelled = wording.words.spelled[early]
    words, signs = early[spelled], early[~spelled]
    elements = list(map(layout.elements.__getitem__, groups.leading.tolist()))
    names, named = _names(elements, hints)
    is_hidden = bytes(map(set(elements[0].select(_HIDDEN)).__contains__, elements))
    hidden = groups.nodes[np.frombuffer(is_hidden, bool)]
    found = [
        (Source.TEXT, numbers[words], homes[words]),
        (Source.SIGN, numbers[signs], homes[signs]),
        (Source.NAME, names, groups.nodes[named]),
        (Source.MARKUP, layout.tags[groups.leading], groups.nodes),
        (Source.MARKUP, np.full(len(hidden), _HIDDEN_WORD), hidden),
    ]
    clues = [each.astype(np.uint32) << 2 | int(source) for source, each, _ in found]
    return np.concatenate(clues), np.concatenate([nodes for *_, nodes in found])


def _names(elements: list[Element], hints: Hints) -> tuple[Ints, Ints]:
    """The words in the attributes that name elements, and the element of each."""
    values: list[Any] = []
    for name in _NAMES:
        values += map(Element.attr, elements, repeat(name))
    # The page's kinds count as one more attribute of the body.
    given = np.frombuffer(bytes(map(bool, values)) + b"\1", bool).nonzero()[0]
    words = Words.of([*[value[:_LONGEST_NAME] for value in filter(None, values)], hints.kinds])
    spelled = words.spelled.nonzero()[0]
    attributes, named = np.divmod(given[words.owners[spelled]], len(elements))
    # A word means the same in a class and in an id, and something else in each of the others.
    return words.numbers[spelled] + np.maximum(attributes - 1, 0), named
