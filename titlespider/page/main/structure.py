"""Blocks that markup or position tells apart, whatever the network makes of their words."""

import numpy as np

from titlespider.page.formulas import FORMULA_TAG
from titlespider.page.main.blocks import TAGS, Bools, Layout, blocks_in, has_tag, text_ranges
from titlespider.page.main.features import Features
from titlespider.page.text import HEADINGS

_NEVER_CLUTTER = (
    f"pre:not([hidden]),math,{FORMULA_TAG},.math,.admonition,.admonitionblock,.markdown-alert,"
    ".notecard,.warning,.caution"
)
# Each says what the next block is. The headline is not among them, since a row has it apart.
_TITLES = (*HEADINGS[1:], "dt", "caption", "summary")
# Below this many characters a text is a label, such as "Share this:", and no sentence.
_SENTENCE = 40
_MOST_OPENING_BLOCKS = 4


def never_clutter(layout: Layout, features: Features) -> Bools:
    """Code, formulas and warnings. Not every manual puts its lines of code in a <pre>."""
    found = blocks_in(layout, set(layout.elements[0].select(_NEVER_CLUTTER)))
    _, firsts, stops = text_ranges(layout, "code")
    if len(firsts):
        is_edge = np.diff(layout.blocks, prepend=-1, append=-1) != 0
        lines = layout.blocks[firsts[is_edge[firsts] & is_edge[stops]]]
        found[lines] |= ~features.all_link[lines]
    return found


def lead_ins(layout: Layout, features: Features, before_kept: Bools) -> Bools:
    """Which of these announce the next block with a colon: a sentence, or any text over code."""
    found = np.zeros(len(layout.lines), bool)
    spans = features.spans
    for block in (before_kept & ~features.all_link).nonzero()[0].tolist():
        found[block] = (
            (features.lengths[block] >= _SENTENCE or layout.lines[block + 1] == TAGS["pre"])
            and spans.ends[spans.parents[block]] > block + 1
            and layout.strings[layout.blocks.searchsorted(block + 1) - 1].endswith((":", "："))
        )
    return found


def titles(layout: Layout, features: Features) -> Bools:
    """Subheadings and their like, and the short line that opens an <aside>."""
    found = has_tag(layout.lines, _TITLES)
    _, firsts, stops = text_ranges(layout, "aside")
    if len(firsts):
        starts = layout.blocks[firsts]
        starts = starts[layout.blocks[stops - 1] > starts]
        found[starts] |= (features.lengths[starts] < _SENTENCE) & ~features.all_link[starts]
    return found


def opening_section(layout: Layout, features: Features, kept: Bools, headline: int) -> slice:
    """A short section right under the headline, if the next of its rank stays: a man page's NAME.

    It often shares the page's header with the headline, where the network expects a byline.
    """
    start = headline + 1
    lines = layout.lines[start : start + _MOST_OPENING_BLOCKS + 1].tolist()
    if lines and has_tag(layout.lines[start], HEADINGS[1:]) and lines[0] in lines[2:]:
        end = start + lines.index(lines[0], 2)
        is_standfirst = features.lengths[start] >= _SENTENCE
        if kept[end] and not is_standfirst and not features.all_link[start:end].any():
            return slice(start, end)
    return slice(0)
