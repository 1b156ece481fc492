"""The text around the headline, where a reader looks for the author and the date."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from titlespider.page.facts import vocabulary
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.vocabulary import any_of
from titlespider.page.whitespace import clean_line

_AFTER, _BEFORE, _INSIDE = 60, 8, 12  # runs
_MAX_NODES = 2000
_MAX_MARKED = 20
_MAX_TEXT = 400
_NOT_SHOWN = frozenset(("script", "style", "title", "option", "noscript", "textarea", "iframe"))
_ELSEWHERE_TAGS = frozenset(("nav", "figcaption", "blockquote", "template", "svg", "pre", "code"))
_ELSEWHERE = re.compile(any_of(vocabulary.ELSEWHERE_MARKS))
_AUTHOR_MARK = re.compile(rf"(?:{any_of(vocabulary.AUTHOR_MARKS)})(?!i[sztn]|ed)")
_PROFILE = re.compile(rf"/(?:{any_of(vocabulary.PROFILE_FOLDERS)})/[^/]|[?&]author=")


@dataclass(frozen=True, slots=True)
class Run:
    """One piece of text between two tags."""

    text: str
    element: Element
    distance: int  # in runs from the headline


class Surroundings:
    def __init__(self, markup: Markup, heading: Element | None) -> None:
        self._markup = markup
        self._heading = heading
        # What holds the headline is the page's own content, whatever its class says.
        holders = heading.ancestors if heading else markup.document.select("html,body")
        self._elsewhere: dict[Node, bool] = dict.fromkeys(holders, False)

    @cached_property
    def is_article(self) -> bool:
        return self._markup.is_article or bool(self._heading and self._heading.closest("article"))

    @cached_property
    def after(self) -> list[Run]:
        """Up to the first headline of another page, since what follows that is about it."""
        runs = _runs(self._heading.following, _AFTER) if self._heading else ()
        return list(takewhile(lambda run: not _is_teaser(run), runs))

    @cached_property
    def before(self) -> list[Run]:
        """In the page's order. Bylines are rarer here, so each run counts as three."""
        runs = _runs(self._heading.preceding, _BEFORE, 3) if self._heading else ()
        return list(takewhile(lambda run: not _is_teaser(run), runs))[::-1]

    def inside(self, element: Element) -> list[Run]:
        return list(_runs(element.descendants, _INSIDE))

    def marked(self, selector: str) -> Iterator[list[Run]]:
        """The text of each match anywhere in the page's own content, after the run before it."""
        for element in self._markup.document.select(selector)[:_MAX_MARKED]:
            if not self.is_elsewhere(element):
                yield [*_runs(element.preceding, 1), *self.inside(element)]

    def is_elsewhere(self, element: Element) -> bool:
        """Whether it is in a comment, a menu, a caption or the teaser of another page."""
        path = []
        node: Node | None = element
        while isinstance(node, Element) and node not in self._elsewhere:
            path.append(node)
            node = node.parent
        verdict = node is not None and self._elsewhere.get(node, False)
        for each in reversed(path):
            verdict = self._elsewhere[each] = verdict or _is_apart(each)
        return verdict


def is_authors(element: Element, levels: int = 3) -> bool:
    """Whether the page's code calls it an author's, or it links to one's page on the site."""
    if link := element.closest("a"):
        href = (link.attr("href") or "")[:_MAX_TEXT]
        if link.attr("rel") == "author" or (_PROFILE.search(href) and "youtube" not in href):
            return True
    return bool(_AUTHOR_MARK.search(marks(element, levels)))


def marks(element: Element, levels: int = 1) -> str:
    """What the page's code calls the element, and its parents up to `levels`."""
    names = " ".join((element.attr(name) or "")[:200] for name in ("class", "id", "itemprop"))
    parent = element.parent
    if levels > 1 and isinstance(parent, Element) and parent.tag not in ("body", "article", "main"):
        return f"{names.lower()} {marks(parent, levels - 1)}"
    return names.lower()


def _is_apart(element: Element) -> bool:
    if element.tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(marks(element)):
        return True
    if element.tag == "footer":
        return not element.closest("article,main")
    return element.tag in ("article", "li", "a") and any(
        map(_is_teaser, _runs(element.descendants, 6))
    )


def _is_teaser(run: Run) -> bool:
    """Whether it is a heading that links to another page, and is too long for a name."""
    if run.text.count(" ") < 3 or not (link := run.element.closest("a[href]")):
        return False
    return "#" not in (link.attr("href") or "") and bool(run.element.closest("h2,h3,h4"))


def _runs(nodes: Iterable[Node], count: int, step: int = 1) -> Iterator[Run]:
    distance = 0
    for node in islice(nodes, _MAX_NODES):
        if isinstance(node, Text) and (text := node.data.strip()):
            parent = node.parent
            if isinstance(parent, Element) and parent.tag not in _NOT_SHOWN:
                distance += step
                yield Run(clean_line(text[:_MAX_TEXT]), parent, distance)
                if distance == count * step:
                    return
