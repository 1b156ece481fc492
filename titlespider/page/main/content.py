"""Decide where a page's content is, then keep what is inside it unless it is plainly clutter.

The network's scores alone would leave holes wherever it hesitates, and a lost paragraph harms a
reader more than a kept caption.
"""

from dataclasses import dataclass

import numpy as np
from turbohtml import Element

from titlespider.page.main.blocks import TAGS, Bools, Floats, Layout, blocks_in
from titlespider.page.main.features import Features
from titlespider.page.main.structure import keep_structure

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
    keep_structure(kept, inside, doubted, features, layout)
    return Content(element, kept)


def _article_comments(layout: Layout) -> Bools:
    """The blocks in the comment section of an <article> that has a headline."""
    body = layout.elements[0]
    section = body.select_one(COMMENTS) if TAGS["article"] in layout.tags else None
    if not section or section.select_one("h1") or not body.select_one("article h1"):
        return np.zeros(len(layout.lines), bool)
    return blocks_in(layout, {section})


def _with_odds(scores: Floats, odds: Floats) -> Floats:
    return np.asarray(scores * odds / (scores * odds + 1 - scores))
