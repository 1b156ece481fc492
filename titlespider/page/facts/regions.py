"""What the page's code says that an element is part of."""

import re

from turbohtml import Document, Element, Node

from titlespider.page.facts import vocabulary
from titlespider.page.facts.runs import is_teaser, runs_inside
from titlespider.page.facts.vocabulary import any_of

_ELSEWHERE_TAGS = frozenset(("nav", "figcaption", "blockquote", "template", "svg", "pre", "code"))
_WHOLE_TAGS = frozenset(("body", "main", "article"))
_ELSEWHERE = re.compile(any_of(vocabulary.ELSEWHERE_MARKS))
_OWN_SIDEBAR = re.compile(any_of(vocabulary.OWN_SIDEBAR_MARKS))
# But not "authorize", "authority" or "authoring".
_AUTHOR = re.compile(rf"(?:{any_of(vocabulary.AUTHOR_MARKS)})(?!i[sztn])")
# A whole address with /user/ in it is more often the site's account on a social network.
_PROFILE = re.compile(
    rf"/(?:{any_of(vocabulary.AUTHOR_FOLDERS)})/[^/]|[?&]author="
    rf"|^(?:/[\w-]+)?/(?:{any_of(vocabulary.PROFILE_FOLDERS)})/[^/]"
)


class Regions:
    def __init__(self, document: Document, heading: Element | None) -> None:
        # What holds the headline is the page's own content, whatever its class says.
        holders = heading.ancestors if heading else document.select("html,body")
        self._elsewhere: dict[Node, bool] = dict.fromkeys(holders, False)
        self._author_marked: dict[Element, bool] = {}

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

    def is_authors(self, element: Element, levels: int = 3) -> bool:
        """Whether it links to a profile, or it or a parent up to `levels` is called an author's."""
        link = element.closest("a")
        if link and (
            link.attr("rel") == "author" or _PROFILE.search(link.attr("href") or "", 0, 300)
        ):
            return True
        for each in _lineage(element, levels):
            if (marked := self._author_marked.get(each)) is None:
                marked = self._author_marked[each] = bool(_AUTHOR.search(marks(each)))
            if marked:
                return True
        return False


def marks(element: Element) -> str:
    """What the page's code calls the element."""
    attr = element.attr
    return f"{attr('class') or '':.200} {attr('id') or '':.99} {attr('itemprop') or '':.99}".lower()


def marks_with_parent(element: Element) -> str:
    return " ".join(map(marks, _lineage(element, 2)))


def _lineage(element: Element, levels: int) -> list[Element]:
    """The element and its parents, short of one whose classes describe the whole page."""
    lineage: list[Element] = []
    node: Node | None = element
    while type(node) is Element and len(lineage) < levels and node.tag not in _WHOLE_TAGS:
        lineage.append(node)
        node = node.parent
    return lineage


def _is_apart(element: Element) -> bool:
    tag, code = element.tag, marks(element)
    if tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(code):
        return True
    if tag == "aside" or "sidebar" in code:
        return not _OWN_SIDEBAR.search(code)
    if tag == "footer":
        return not element.closest("article,main")
    return tag in ("article", "li", "a") and any(map(is_teaser, runs_inside(element, 6)))
