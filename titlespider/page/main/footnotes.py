"""Find the footnotes that a page's kept text refers to. To the network they look like a footer."""

import re
from urllib.parse import unquote

import numpy as np

from titlespider.page.main.blocks import Bools, Layout, has_tag, text_ranges
from titlespider.page.text import HEADINGS

# Such as 1, [12], (a), [note 3] or †.
_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡]{1,3}|[¹²³⁰⁴-⁹]{1,3})[\])]?|\[\w{1,8} ?\d{1,3}\]")
# Each bracket may have an element of its own.
_MOST_MARK_TEXTS = 3
# A target with more blocks than this, or with a heading, is a part of the page and no note.
_MOST_BLOCKS = 12


def footnotes(layout: Layout, citing: Bools) -> Bools:
    """The blocks of the notes that a mark in one of the `citing` blocks links down to."""
    notes = np.zeros(len(layout.lines), bool)
    cited = _cited_names(layout, citing)
    if not cited:
        return notes
    is_heading = has_tag(layout.lines, HEADINGS)
    for number, element in enumerate(layout.elements):
        name = element.attr("id")
        if name not in cited and element.tag == "a":
            name = element.attr("name")
        if name not in cited:
            continue
        first, stop = layout.firsts[number], layout.stops[number]
        if not cited.pop(name) < first < len(layout.strings):
            continue
        # An empty anchor stands before its note, and so may a label in a block of its own.
        start, last = layout.blocks[first], layout.blocks[max(first, stop - 1)]
        end = last + 1 + (start == last and _is_label(layout, start))
        if end - start <= _MOST_BLOCKS and not is_heading[start:end].any():
            notes[start:end] = True
    return notes


def _cited_names(layout: Layout, citing: Bools) -> dict[str, int]:
    """The fragment that each mark links to, and the text node of its first mark."""
    links, firsts, stops = text_ranges(layout, "a")
    short = (stops - firsts <= _MOST_MARK_TEXTS) & citing[layout.blocks[firsts]]
    cited: dict[str, int] = {}
    for link, first, stop in zip(
        links[short].tolist(), firsts[short].tolist(), stops[short].tolist(), strict=True
    ):
        if _is_mark(layout.strings[first:stop]):
            href = layout.elements[link].attr("href") or ""
            if name := href.partition("#")[2]:
                cited.setdefault(unquote(name), first)
    return cited


def _is_label(layout: Layout, block: int) -> bool:
    first, stop = layout.blocks.searchsorted([block, block + 1])
    return stop - first <= _MOST_MARK_TEXTS and _is_mark(layout.strings[first:stop])


def _is_mark(strings: list[str]) -> bool:
    return _MARK.fullmatch("".join(strings)) is not None
