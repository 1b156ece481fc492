"""Describe a page's layout in numbers and words, for the network.

The nodes are the blocks, followed by the groups: the distinct runs of two or more blocks that some
element holds. Wrappers around the same blocks are one node, so their number does not matter.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from turbohtml import Document

from titlespider.page import metadata
from titlespider.page.main.blocks import Floats, Ints, Layout
from titlespider.page.main.words import block_words, element_words
from titlespider.page.whitespace import clean_line

_SENTENCE_ENDS = ".!?。！？।؟۔։።"
_COMMAS = ",;、，；،"
_OTHER, _SPACE, _UPPER, _DIGIT, _STOP, _COMMA, _LETTER = range(7)


@dataclass(frozen=True, slots=True)
class Hints:
    """What the page's head says about its content."""

    title: str
    description: str
    kind: str

    @classmethod
    def of(cls, document: Document) -> "Hints":
        title = metadata.title_element(document)
        return cls(
            clean_line(title.text[:300]) if title else "",
            clean_line((metadata.meta_content(document, "description") or "")[:300]),
            metadata.meta_content(document, "og:type") or "",
        )


@dataclass(slots=True)
class Features:
    lengths: Floats
    blocks: Floats
    groups: Floats
    starts: Ints
    ends: Ints
    """The blocks of each group. Groups are in document order, and the first is the whole page."""
    parents: Ints
    """The smallest group around each block."""
    peers: Ints
    """The same number for blocks with the same ancestry."""
    words: list[str]
    owners: Ints
    """The node of each word."""


def describe(layout: Layout, hints: Hints) -> Features:
    """The features of a layout with at least two blocks."""
    texts, linked = layout.texts, layout.link_shares
    count = len(texts)
    characters, lengths, kinds, last = _characters(texts)
    starts, ends, parents, nodes = _groups(layout)
    bags = [*element_words(layout), ["<type>" + hints.kind.lower()], *block_words(layout)]
    nodes = np.concatenate([nodes, [count], np.arange(count)])

    prose = lengths * (1 - linked) * np.minimum(lengths / 100, 1)
    prose /= prose.sum() + 1e-6
    prose_before = prose.cumsum() - prose
    peers = np.unique(layout.paths, return_inverse=True)[1]
    peer_count = np.bincount(peers)[peers]
    peer_prose = np.bincount(peers, prose)[peers]
    own_prose = np.bincount(parents, prose, len(starts))
    seen: dict[str, int] = {}
    first = np.fromiter(map(seen.setdefault, texts, range(count)), np.intp)
    title, description = hints.title.lower(), hints.description[:40]
    in_title = np.array([text[:80].lower() in title for text in texts])
    in_title = in_title * np.minimum(characters / (len(title) + 1), 1)
    is_h1 = np.array([layout.tags[line] == "h1" for line in layout.lines.tolist()])
    described = np.array([description in text for text in texts]) & (len(description) > 20)
    index = np.arange(count)
    from_headline = index - np.argmax(in_title + is_h1 * 0.6)
    shared = [linked, in_title, is_h1, described]

    block_columns = [
        *shared,
        *(kinds / characters[:, None]).T[[_UPPER, _DIGIT, _OTHER]] * 2,
        *np.log1p(kinds).T[[_STOP, _COMMA]] / 2,
        last == _STOP,
        last == _LETTER,
        np.log(lengths) / 2 - 1.5,
        np.minimum(lengths / 200, 2),
        linked > 0.9,
        np.log(np.bincount(layout.node_blocks)) / 2,
        np.log(np.bincount(first)[first]).clip(0, 2),
        first < index,
        index / count,
        prose_before,
        np.sqrt(prose),
        from_headline > 0,
        np.log1p(abs(from_headline)) / 3,
        np.log(peer_count) / 3,
        peer_prose,
        peer_prose == peer_prose.max(),
        np.log(np.bincount(peers, lengths)[peers] / peer_count) / 2 - 1.5,
        np.bincount(peers, linked)[peers] / peer_count,
        own_prose[parents] / (own_prose.max() + 1e-6),
    ]

    running = np.zeros((count + 1, 7))
    running[1:] = np.array([lengths, lengths * linked, prose, *shared]).T.cumsum(0)
    size, link_size, share, links, *marks = (running[ends] - running[starts]).T
    group_columns = [
        np.log(size) / 3 - 2,
        np.log(ends - starts) / 3,
        np.log(size / (ends - starts)) / 2 - 1.5,
        link_size / size,
        links / (ends - starts),
        size / size[0],
        share,
        share > 0.5,
        own_prose,
        own_prose / (own_prose.max() + 1e-6),
        prose_before[starts],
        from_headline[starts] > 0,
        from_headline[ends - 1] < 0,
        *np.minimum(marks, 1),
    ]
    return Features(
        lengths.astype(np.float32),
        np.array(block_columns, np.float32).T,
        np.array(group_columns, np.float32).T,
        starts,
        ends,
        parents,
        peers,
        list(chain.from_iterable(bags)),
        np.repeat(nodes, list(map(len, bags))),
    )


def _groups(layout: Layout) -> tuple[Ints, Ints, Ints, Ints]:
    """The groups' starts and ends, each block's smallest group, and each leading element's node."""
    count = len(layout.texts)
    starts, ends = layout.starts[layout.leading], layout.ends[layout.leading]
    several = ends - starts > 1
    # This key sorts by start, and then the larger first.
    keys, groups = np.unique((starts * count + count - ends)[several], return_inverse=True)
    nodes = starts.copy()
    nodes[several] = count + groups
    starts, ends = keys // count, count - keys % count
    parents = np.zeros(count, np.intp)
    for group, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        parents[start:end] = group
    return starts, ends, parents, nodes


def _characters(texts: list[str]) -> tuple[Ints, Floats, Ints, Ints]:
    """Of each text: its length, that with CJK weighed up, its count of each kind, its last kind."""
    sizes = np.array(list(map(len, texts)))
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds().take(codes, mode="clip")
    rows = np.repeat(np.arange(0, len(texts) * 7, 7), sizes)
    counts = np.bincount(rows + kinds, minlength=len(texts) * 7).reshape(-1, 7)
    ends = sizes.cumsum()
    # An ideograph or a syllable says as much as two or three letters.
    dense = np.add.reduceat(codes >= 0x2E80, ends - sizes)
    return sizes, sizes + 1.5 * dense, counts, kinds[ends - 1]


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of each character of the Basic Multilingual Plane."""
    known = {"Lu": _UPPER, "Nd": _DIGIT, "Zs": _SPACE}
    known |= dict.fromkeys(("Ll", "Lo", "Lm", "Mn", "Mc"), _LETTER)
    categories = map(unicodedata.category, map(chr, range(0x10000)))
    table = np.array([known.get(category, _OTHER) for category in categories], np.uint8)
    table[list(map(ord, _SENTENCE_ENDS))] = _STOP
    table[list(map(ord, _COMMAS))] = _COMMA
    return table
