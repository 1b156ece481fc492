"""Blocks that markup or position tells apart, whatever the network makes of their words."""

import numpy as np

from titlespider.page.formulas import FORMULA_TAG
from titlespider.page.main.blocks import (
    TAGS,
    Bools,
    Floats,
    Ints,
    Layout,
    blocks_in,
    has_tag,
    text_ranges,
)
from titlespider.page.main.features import Features
from titlespider.page.main.footnotes import footnotes
from titlespider.page.main.groups import Groups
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
# A table of which this much is kept, is kept whole.
_TABLE_SHARE = 0.3


def keep_structure(
    kept: Bools, inside: Bools, doubted: Bools, features: Features, layout: Layout
) -> None:
    """Add to `kept` what belongs with the text that the scores chose."""
    # A short first or last section may lie outside the content, and has its structure too.
    near = (inside | _around(kept & ~inside & ~features.all_link, features.spans)) & ~doubted
    protected = near.copy()
    start = int(max(inside.argmax(), kept.argmax()))
    headline = _headline(layout, features, start)
    if headline is not None:
        protected[headline:start] = ~doubted[headline:start]

    if (protected & ~kept).any():
        kept |= protected & _never_clutter(layout, features)
    if TAGS["table"] in layout.tags:
        kept |= _whole_tables(layout, features.lengths, kept, protected)
    kept |= footnotes(layout, kept & ~features.all_link) & ~doubted
    kept |= _lead_ins(layout, features, near & _before(kept))
    kept |= near & _before(kept) & _titles(layout, features)
    if headline is not None:
        kept[_opening_section(layout, features, kept, headline)] = True


def _headline(layout: Layout, features: Features, start: int) -> int | None:
    """The last <h1> up to this block. One that is all link names the site, over its sidebar."""
    found = (layout.lines[: start + 1] == TAGS["h1"]).nonzero()[0]
    return int(found[-1]) if len(found) and not features.all_link[found[-1]] else None


def _around(blocks: Bools, spans: Groups) -> Bools:
    """Every block of the smallest group around any of these."""
    groups, size = spans.parents[blocks], len(blocks) + 1
    opened = np.bincount(spans.starts[groups], minlength=size)
    closed = np.bincount(spans.ends[groups], minlength=size)
    return (opened - closed).cumsum()[:-1] > 0


def _before(kept: Bools) -> Bools:
    """The blocks that go although the next one stays."""
    return np.append(kept[1:] & ~kept[:-1], False)


def _never_clutter(layout: Layout, features: Features) -> Bools:
    """Code, formulas and warnings. Not every manual puts its lines of code in a <pre>."""
    found = blocks_in(layout, set(layout.elements[0].select(_NEVER_CLUTTER)))
    _, firsts, stops = text_ranges(layout, "code")
    if len(firsts):
        is_edge = np.diff(layout.blocks, prepend=-1, append=-1) != 0
        lines = layout.blocks[firsts[is_edge[firsts] & is_edge[stops]]]
        found[lines] |= ~features.all_link[lines]
    return found


def _lead_ins(layout: Layout, features: Features, before_kept: Bools) -> Bools:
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


def _titles(layout: Layout, features: Features) -> Bools:
    """Subheadings and their like, and the short line that opens an <aside>."""
    found = has_tag(layout.lines, _TITLES)
    _, firsts, stops = text_ranges(layout, "aside")
    if len(firsts):
        starts = layout.blocks[firsts]
        starts = starts[layout.blocks[stops - 1] > starts]
        found[starts] |= (features.lengths[starts] < _SENTENCE) & ~features.all_link[starts]
    return found


def _opening_section(layout: Layout, features: Features, kept: Bools, headline: int) -> slice:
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


def _whole_tables(layout: Layout, lengths: Floats, kept: Bools, protected: Bools) -> Bools:
    """The blocks of tables of data that are partly kept, or protected and with a header."""
    tables = _nearest_tables(layout)
    _, header_texts, _ = text_ranges(layout, "th")
    headers = tables[layout.blocks[header_texts]]
    has_header = np.bincount(headers, minlength=tables.max() + 1)[tables] > 0
    # Without a header, cells that hold paragraphs are more likely the columns of an old page.
    is_data = (tables > 0) & (has_header | (layout.lines == TAGS["tr"]))
    mostly = np.bincount(tables, lengths * kept) >= _TABLE_SHARE * np.bincount(tables, lengths)
    return np.asarray(is_data & (mostly[tables] | (has_header & protected)))


def _nearest_tables(layout: Layout) -> Ints:
    """For each block, the number of its innermost table, counting from 1, or else 0."""
    tables = np.zeros(len(layout.lines), np.intp)
    _, firsts, stops = text_ranges(layout, "table")
    starts, lasts = layout.blocks[firsts], layout.blocks[stops - 1]
    for number, (start, last) in enumerate(zip(starts.tolist(), lasts.tolist(), strict=True), 1):
        tables[start : last + 1] = number
    return tables
