"""Visible text as runs: the pieces between one tag and the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node, Text

from titlespider.page.whitespace import clean_line

_NOT_SHOWN = frozenset(("script", "style", "title", "option", "noscript", "textarea", "iframe"))
# Bounds on the work, whatever the page holds.
_MAX_NODES = 2000
_MAX_TEXT = 240
_MAX_INSIDE = 12


@dataclass(slots=True)
class Run:
    text: str
    element: Element
    distance: int  # from where the reading began


def read_runs(nodes: Iterable[Node], step: int = 1) -> Iterator[Run]:
    """The runs that are not blank. A long one is cut short."""
    distance = 0
    for node in islice(nodes, _MAX_NODES):
        if type(node) is Text and (text := node.data.strip()):
            parent = node.parent
            if type(parent) is Element and parent.tag not in _NOT_SHOWN:
                distance += step
                yield Run(clean_line(text[:_MAX_TEXT]), parent, distance)


def runs_inside(element: Element, count: int = _MAX_INSIDE) -> list[Run]:
    return list(islice(read_runs(element.descendants), count))


def is_teaser(run: Run) -> bool:
    """Whether it is a heading that links to another page, and is too long for a name."""
    if run.text.count(" ") < 3 or not (link := run.element.closest("a[href]")):
        return False
    return "#" not in (link.attr("href") or "") and bool(run.element.closest("h2,h3,h4"))
