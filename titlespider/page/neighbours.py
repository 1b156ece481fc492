"""The text that stands beside a node on its line."""

from collections.abc import Container, Iterator
from typing import Literal

from turbohtml import Element, Node, Text, TreeWalker

Side = Literal["previous_sibling", "next_sibling"]

_MOST_NODES = 32  # which bounds the work on any page


def texts_beside(node: Node, side: Side, boundaries: Container[str]) -> Iterator[str]:
    """The texts on one side, nearest first, up to an element whose tag is in `boundaries`."""
    for _ in range(_MOST_NODES):
        beside = getattr(node, side)
        if beside is None:
            beside = node.parent
        else:
            walker = TreeWalker(beside)
            step_in = walker.first_child if side == "next_sibling" else walker.last_child
            while type(beside) is Element and beside.tag not in boundaries and (inner := step_in()):
                beside = inner
        if beside is None or (type(beside) is Element and beside.tag in boundaries):
            return
        if type(beside) is Text and (text := beside.data):
            yield text
        node = beside
