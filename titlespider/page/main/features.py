"""Describe a page for the network. Its nodes are the blocks, followed by the groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from titlespider.page.main.blocks import TAGS, Bools, Floats, Ints, Layout, has_tag
from titlespider.page.main.clues import find_clues
from titlespider.page.main.groups import Groups
from titlespider.page.main.hints import Hints
from titlespider.page.main.wording import Wording
from titlespider.page.main.words import COMMA, DIGIT, STOP, SYMBOL, UPPER
from titlespider.page.text import HEADINGS

# The column of a block's capital letters, which many scripts lack.
CAPITALS = -1
# Amounts count up to these, so that a very long page looks like any long one.
_HIGHEST_COUNT = 60
_HIGHEST_SIZE = 10_000


@dataclass(slots=True)
class Features:
    blocks: Floats
    groups: Floats
    """A row of numbers for each."""
    clues: Ints
    owners: Ints
    """The node of each clue."""
    spans: Groups
    peers: Ints
    """For each block, the first that has the same ancestry."""
    headings: Ints
    """For each block, the latest heading, or -1."""
    lengths: Floats
    all_link: Bools


def describe(layout: Layout, hints: Hints) -> Features:
    """The features of a layout with at least two blocks."""
    wording, spans, peers = Wording.of(layout, hints), Groups.of(layout), _first_equal(layout.paths)
    words, lengths = wording.words, wording.lengths
    count = len(lengths)
    index = np.arange(count)
    linked = wording.link_lengths / lengths
    # Each block's share of the page's long, unlinked text.
    prose = (lengths - wording.link_lengths) * np.minimum(lengths, 100)
    prose /= prose.sum()
    prose_before = prose.cumsum() - prose
    own_prose = np.bincount(spans.parents, prose, len(spans.starts))
    own_lead = own_prose / own_prose.max()
    peer_count = np.bincount(peers)[peers]
    peer_prose = np.bincount(peers, prose)[peers]
    original = _first_equal(np.bincount(wording.homes, words.numbers)[:count])
    is_h1 = layout.lines == TAGS["h1"]
    is_title, is_description = wording.matches
    from_headline = index - (is_title + is_h1 * 0.6).argmax()
    below_headline = from_headline > 0
    homes = layout.blocks.take(layout.firsts, mode="clip")
    images, controls, anchors = (
        np.bincount(homes[has_tag(layout.tags, names)], minlength=count)
        for names in (["img"], ["input", "button", "textarea", "select"], ["a"])
    )
    marks = [is_title, is_h1, is_description]

    blocks = _table(
        counts=[
            *wording.kinds[STOP : COMMA + 1],
            np.bincount(layout.blocks),
            anchors,
            np.bincount(original)[original],
            abs(from_headline),
            peer_count,
        ],
        sizes=[lengths, np.bincount(peers, lengths)[peers] / peer_count],
        shares=[
            linked,
            *marks,
            *wording.echoes,
            *np.minimum(wording.kinds[DIGIT : SYMBOL + 1] / (lengths / 5 + 1), 1),
            images > 0,
            controls > 0,
            np.minimum(lengths, 400) / 400,
            original < index,
            index / count,
            prose_before,
            below_headline,
            peer_prose,
            peer_prose == peer_prose.max(),
            np.bincount(peers, linked)[peers] / peer_count,
            own_lead[spans.parents],
            np.minimum(wording.kinds[UPPER] / (lengths / 5 + 1), 1),  # CAPITALS
        ],
    )

    starts, ends = spans.starts, spans.ends
    running = np.zeros((9, count + 1))
    running[:, 1:] = [lengths, wording.link_lengths, prose, linked, images, controls, *marks]
    running = running.cumsum(1)
    sums = running.take(ends, 1) - running.take(starts, 1)
    size, link_size, share, links, image_count, control_count, *has_marks = sums
    groups = _table(
        counts=[ends - starts, image_count, control_count],
        sizes=[size],
        shares=[
            link_size / size,
            links / (ends - starts),
            size / size[0],
            share,
            share > 0.5,
            own_prose,
            own_lead,
            prose_before[starts],
            below_headline[starts],
            from_headline[ends - 1] < 0,
            *np.minimum(has_marks, 1),
        ],
    )
    clues, owners = find_clues(layout, spans, wording, hints)
    all_link = lengths - wording.link_lengths <= 1
    headings = np.maximum.accumulate(np.where(has_tag(layout.lines, HEADINGS), index, -1))
    return Features(
        blocks, groups, clues, owners, spans, peers, headings, lengths.astype(np.float32), all_link
    )


def _table(counts: list[Any], sizes: list[Any], shares: list[Any]) -> Floats:
    """A row for each node, from columns of things, of characters and of 0 to 1, on one scale."""
    table = np.array([*counts, *sizes, *shares], np.float32)
    highest = np.array([_HIGHEST_COUNT] * len(counts) + [_HIGHEST_SIZE] * len(sizes), np.float32)
    amounts = table[: len(highest)]
    amounts[:] = np.log1p(np.minimum(amounts, highest[:, None])) * 0.4 - 1
    return table.T


def _first_equal(values: Floats | Ints) -> Ints:
    seen: dict[float, int] = {}
    return np.fromiter(map(seen.setdefault, values.tolist(), range(len(values))), np.intp)
