"""Split a page into blocks: runs of text that share their nearest block element.

A page has thousands of nodes, so the tree is read into arrays and never walked in Python.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import compress, count, islice, repeat
from operator import attrgetter, itemgetter, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Node, Text

from titlespider.page.text import BLOCKS
from titlespider.page.whitespace import clean_line

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Text past this many nodes is kept unjudged, which bounds time and memory.
MAX_NODES = 60_000
# A sort key of `level * _SPAN + position` orders nodes by level, and then as in the document.
_SPAN = 2**20

_KINDS = {Element: 1, Text: 2}
_OTHER_TAGS = (
    "body a span b strong i em u s del small sup sub code font label button time cite q abbr "
    "noscript tbody thead td th img input math"
)
# The low bit of a tag's number tells a block. All other tags share the number 0.
TAGS = {
    tag: zlib.crc32(tag.encode()) & ~1 | (tag in BLOCKS or tag == "body")
    for tag in (*BLOCKS, *_OTHER_TAGS.split())
}


def has_tag(tags: Ints, names: Iterable[str]) -> Bools:
    found: Bools = reduce(or_, [tags == TAGS[name] for name in names])
    return found


@dataclass(slots=True)
class Layout:
    """Elements, text nodes and blocks, each in document order. The first element is the body."""

    elements: list[Element]
    tags: Ints
    firsts: Ints
    stops: Ints
    """For each element, the range of text nodes in it. An empty range stands before the next."""
    texts: list[Text]
    strings: list[str]
    linked: Bools
    blocks: Ints
    """For each text node, its trimmed text, whether it is in a link, and its block."""
    lines: Ints
    """For each block, the tag of its nearest block element."""
    paths: Floats
    """Equal for blocks with the same ancestry, such as the paragraphs of an article."""


def split_blocks(body: Element) -> Layout | None:
    """The layout of a page, or None if it has no text."""
    nodes: list[Node] = [body, *islice(body.descendants, MAX_NODES)]
    kinds = np.frombuffer(bytes(map(_KINDS.get, map(type, nodes), repeat(0))), np.uint8)
    is_element, text_places = kinds == _KINDS[Element], (kinds == _KINDS[Text]).nonzero()[0]
    strings = list(map(str.strip, islice(body.strings, len(text_places))))
    shown = list(compress(count(), strings))
    # A text may be nothing but invisible characters, which few pages have.
    if not "".join(map(itemgetter(0), filter(None, strings))).isprintable():
        shown = [n for n in shown if strings[n][0].isprintable() or clean_line(strings[n])]
    if not shown:
        return None
    text_places, places = (
        text_places[np.fromiter(shown, np.intp, len(shown))],
        is_element.nonzero()[0],
    )
    elements: list[Any] = list(compress(nodes, is_element.tobytes()))
    tags = np.fromiter(map(TAGS.get, map(attrgetter("tag"), elements), repeat(0)), np.int64)
    closes = _closes(len(nodes), places, np.fromiter(map(len, elements), np.intp))

    def inherited(values: Ints | Bools) -> Floats:
        """For each node, the sum of the values of itself and the elements around it."""
        steps = -np.bincount(closes, values, len(nodes) + 1)
        steps[places] += values
        return steps.cumsum()

    is_block = tags & 1
    if len(cells := (tags == TAGS["td"]).nonzero()[0]):
        # Old pages put the menu and the text in two cells of one row.
        breaks = places[tags == TAGS["br"]]
        is_block[cells] = breaks.searchsorted(closes[cells]) > breaks.searchsorted(places[cells])
    # The nearest block around a text is the last one before it that is as deep in blocks.
    keys = inherited(is_block) * _SPAN + np.arange(len(nodes) + 1)
    candidates = is_block.nonzero()[0]
    candidates = candidates[keys[places[candidates]].argsort()]
    lines = candidates[keys[places[candidates]].searchsorted(keys[text_places]) - 1]
    opens = np.concatenate([[True], lines[1:] != lines[:-1]])
    return Layout(
        elements=elements,
        tags=tags,
        firsts=text_places.searchsorted(places),
        stops=text_places.searchsorted(closes),
        texts=list(map(nodes.__getitem__, text_places.tolist())),  # type: ignore[arg-type]
        strings=list(map(strings.__getitem__, shown)),
        linked=inherited(tags == TAGS["a"])[text_places] > 0,
        blocks=opens.cumsum() - 1,
        lines=tags[lines[opens]],
        paths=inherited(tags * is_block)[text_places[opens]],
    )


def blocks_in(layout: Layout, elements: set[Element]) -> Bools:
    """Which blocks have text in one of these elements."""
    inside = np.zeros(len(layout.lines), bool)
    if elements:
        for number in compress(count(), map(elements.__contains__, layout.elements)):
            inside[layout.blocks[layout.firsts[number] : layout.stops[number]]] = True
    return inside


def text_ranges(layout: Layout, tag: str) -> tuple[Ints, Ints, Ints]:
    """The elements with this tag that have text, and the range of text nodes in each."""
    found = (layout.tags == TAGS[tag]).nonzero()[0]
    found = found[layout.stops[found] > layout.firsts[found]]
    return found, layout.firsts[found], layout.stops[found]


def _closes(size: int, places: Ints, children: Ints) -> Ints:
    """For each element, the place of the first node after it and its descendants.

    Each node read is one fewer still to come, and announces its children. An element is over at
    the first place with one node fewer to come than at its own.
    """
    changes = np.full(size + 1, -1)
    changes[places + 1] += children
    keys = changes.cumsum() * _SPAN + np.arange(size + 1)
    wanted = keys[places] - _SPAN
    keys.sort()
    return np.asarray(np.minimum(keys[keys.searchsorted(wanted)] - wanted + places, size))
