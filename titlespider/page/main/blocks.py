"""Split a page into blocks: runs of text that share their nearest block element.

A page has thousands of nodes, so the tree is read into arrays and never walked in Python.
"""

import zlib
from dataclasses import dataclass
from itertools import islice, pairwise, repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Node, Text

from titlespider.page.text import BLOCKS
from titlespider.page.whitespace import clean_line

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]

# Text past this many nodes is kept unjudged, which bounds time and memory.
MAX_NODES = 60_000

# Old pages put the menu and the text in two cells of one row.
_LAYOUT_CELLS = "td:has(> br, > * > br)"
_BLOCK_CODES = {tag: zlib.crc32(tag.encode()) for tag in BLOCKS}


@dataclass(slots=True)
class Layout:
    """Elements, text nodes and blocks, each in document order. The first element is the body."""

    elements: list[Element]
    tags: list[str]
    parents: Ints
    starts: Ints
    ends: Ints
    """For each element, the range of blocks that it holds or is part of; `ends` is 0 if none."""
    leading: Ints
    """The elements whose text opens a block. One in the middle says little about the whole."""
    nodes: list[Text]
    holders: Ints
    node_blocks: Ints
    """For each text node, its parent and its block."""
    texts: list[str]
    lines: Ints
    """For each block, its nearest block element."""
    paths: Ints
    """Equal for blocks with the same ancestry, such as the paragraphs of an article."""
    link_shares: Floats


def split_blocks(body: Element) -> Layout | None:
    """The layout of a page, or None if it has no text."""
    everything = list(islice(body.descendants, MAX_NODES))
    nodes = [
        node
        for node in everything
        if type(node) is Text
        and (data := node.data.strip())
        and (data[0].isprintable() or clean_line(data))
    ]
    if not nodes:
        return None
    elements = [body, *[node for node in everything if type(node) is Element]]
    tags: list[str] = list(map(attrgetter("tag"), elements))
    index = np.arange(len(elements))
    numbers: dict[Node, int] = dict(zip(elements, range(len(elements)), strict=True))
    parents, holders = (
        np.fromiter(map(numbers.get, map(attrgetter("parent"), each), repeat(0)), np.intp)
        for each in (elements, nodes)
    )

    paths = np.fromiter(map(_BLOCK_CODES.get, tags, repeat(0)), np.intp)
    if "td" in tags:
        paths[[numbers.get(cell, 0) for cell in body.select(_LAYOUT_CELLS)]] = 1
        paths[0] = 0
    lines = np.where(paths, index, 0)
    in_link = np.fromiter(map("a".__eq__, tags), bool)
    first, last = np.full(len(elements), len(nodes) - 1), np.full(len(elements), -1)
    np.minimum.at(first, holders, np.arange(len(nodes)))
    np.maximum.at(last, holders, np.arange(len(nodes)))
    # Each step reaches twice as far up and down the tree as the one before.
    above = parents
    while True:
        paths += paths[above]
        lines = np.maximum(lines, lines[above])
        in_link |= in_link[above]
        np.minimum.at(first, above, first.copy())
        np.maximum.at(last, above, last.copy())
        if not above.any():
            break
        above = above[above]
    first[0], last[0] = 0, len(nodes) - 1

    opens = np.diff(lines[holders], prepend=-1) != 0
    node_blocks = opens.cumsum() - 1
    openers = np.flatnonzero(opens)
    pieces = [" ".join(node.data.split()) for node in nodes]
    sizes = np.fromiter(map(len, pieces), np.intp)
    return Layout(
        elements=elements,
        tags=tags,
        parents=parents,
        starts=node_blocks[first],
        ends=np.where(last < 0, 0, node_blocks[last] + 1),
        leading=np.flatnonzero((last >= 0) & opens[first]),
        nodes=nodes,
        holders=holders,
        node_blocks=node_blocks,
        texts=[" ".join(pieces[a:b]) for a, b in pairwise([*openers.tolist(), len(nodes)])],
        lines=lines[holders[openers]],
        paths=paths[holders[openers]],
        link_shares=np.bincount(node_blocks, sizes * in_link[holders])
        / np.bincount(node_blocks, sizes),
    )
