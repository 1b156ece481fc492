"""Decide where a page's content is, then keep what is inside it unless it is plainly clutter.

The network's scores alone would leave holes wherever it hesitates, and a lost paragraph harms a
reader more than a kept caption.
"""

from dataclasses import dataclass

import numpy as np
from turbohtml import Element

from titlespider.page.main.blocks import TAGS, Bools, Floats, Ints, Layout, blocks_in
from titlespider.page.main.features import Features
from titlespider.page.main.footnotes import footnotes
from titlespider.page.main.groups import Groups
from titlespider.page.main.structure import lead_ins, never_clutter, opening_section, titles

# The content is the smallest element that holds this much of the likely text.
_CONTENT_SHARE = 0.85
# Inside it, a block's odds are raised by up to this, in full from this many characters on.
_PARAGRAPH_ODDS = 5
_PARAGRAPH = 150
# They are raised again on a plain page, such as a manual's, with fewer blocks than this outside.
_PLAIN_ODDS = 3
_PLAIN_OUTSIDE = 16
# Of the F1 to be expected. Half is best for true chances, but those in the content are raised.
_THRESHOLD = 0.6
# A table of which this much is kept, is kept whole.
_TABLE_SHARE = 0.3
# Few training pages have comments that outweigh their article. In a forum, the model is surer.
_COMMENT_ODDS = 0.05
COMMENTS = "#comments,.comments,.comments-area,.comment-list,.commentlist"


@dataclass(frozen=True, slots=True)
class Content:
    element: Element
    kept: Bools
    """For each block of the page. At least one is kept, and some may lie outside the element."""


def find_content(scores: Floats, features: Features, layout: Layout) -> Content:
    spans, lengths = features.spans, features.lengths
    scores = np.maximum(scores, 1e-6)
    doubted = _article_comments(layout)
    scores = _with_odds(scores, np.where(doubted, _COMMENT_ODDS, 1))
    likely = np.concatenate([[0], (scores * scores * lengths).cumsum(dtype=float)])
    # A doubtful page has a lower threshold, and keeps more.
    threshold = _THRESHOLD * likely[-1] / (scores @ lengths)

    held = likely[spans.ends] - likely[spans.starts]
    group = (held >= _CONTENT_SHARE * likely[-1]).nonzero()[0][-1]
    element = layout.elements[spans.leading[spans.nodes == len(lengths) + group][-1]]
    inside = np.zeros(len(lengths), bool)
    inside[spans.starts[group] : spans.ends[group]] = True
    plainness = max(0, 1 - (~inside).sum() / _PLAIN_OUTSIDE)
    inside &= ~doubted

    wordiness = np.minimum(lengths / _PARAGRAPH, 1) * ~features.all_link
    odds = _PARAGRAPH_ODDS**wordiness * _PLAIN_ODDS**plainness
    kept = _with_odds(scores, np.where(inside, odds, 1)) >= threshold
    _keep_structure(kept, inside, doubted, features, layout)
    return Content(element, kept)


def _keep_structure(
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
        kept |= protected & never_clutter(layout, features)
    if TAGS["table"] in layout.tags:
        kept |= _whole_tables(layout, features.lengths, kept, protected)
    kept |= footnotes(layout, kept & ~features.all_link) & ~doubted
    kept |= lead_ins(layout, features, near & _before(kept))
    kept |= near & _before(kept) & titles(layout, features)
    if headline is not None:
        kept[opening_section(layout, features, kept, headline)] = True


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


def _article_comments(layout: Layout) -> Bools:
    """The blocks in the comment section of an <article> that has a headline."""
    body = layout.elements[0]
    section = body.select_one(COMMENTS) if TAGS["article"] in layout.tags else None
    if not section or section.select_one("h1") or not body.select_one("article h1"):
        return np.zeros(len(layout.lines), bool)
    return blocks_in(layout, {section})


def _with_odds(scores: Floats, odds: Floats) -> Floats:
    return np.asarray(scores * odds / (scores * odds + 1 - scores))


def _whole_tables(layout: Layout, lengths: Floats, kept: Bools, inside: Bools) -> Bools:
    """The blocks of tables of data that are partly kept, or in the content and with a header."""
    tables = _nearest_tables(layout)
    header_cells = (layout.tags == TAGS["th"]) & (layout.stops > layout.firsts)
    headers = tables[layout.blocks[layout.firsts[header_cells]]]
    has_header = np.bincount(headers, minlength=tables.max() + 1)[tables] > 0
    # Without a header, cells that hold paragraphs are more likely the columns of an old page.
    is_data = (tables > 0) & (has_header | (layout.lines == TAGS["tr"]))
    mostly = np.bincount(tables, lengths * kept) >= _TABLE_SHARE * np.bincount(tables, lengths)
    return np.asarray(is_data & (mostly[tables] | (has_header & inside)))


def _nearest_tables(layout: Layout) -> Ints:
    """For each block, the number of its innermost table, counting from 1, or else 0."""
    tables = np.zeros(len(layout.lines), np.intp)
    found = (layout.tags == TAGS["table"]) & (layout.stops > layout.firsts)
    starts, lasts = layout.blocks[layout.firsts[found]], layout.blocks[layout.stops[found] - 1]
    for number, (start, last) in enumerate(zip(starts.tolist(), lasts.tolist(), strict=True), 1):
        tables[start : last + 1] = number
    return tables
