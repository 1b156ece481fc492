"""Cut plain menus by rule, since they are half of all blocks and need no network."""

from collections.abc import Iterator
from itertools import chain

from turbohtml import Element

from titlespider.page.main.blocks import Layout, split_blocks

_NAMED_MENU = ":is([class*=menu],[class*=nav],[id*=menu],[id*=nav],[class*=social])"
_MENUS = (
    "nav,select,footer,#footer,[role=navigation],[role=menu],[role=contentinfo],"
    f"ul{_NAMED_MENU},{_NAMED_MENU} > ul,header ul,aside ul"
)
_UNDER_ITS_TITLE = "aside :is(h2,h3,h4,h5,h6) + :last-child"
# Bounds on the work for menus inside menus: how many are looked at, and how much of their text.
_MAX_MENUS = 100
_MAX_TEXT = 1_000_000
# The most characters that a mere menu has for each link, and in any one paragraph.
_TEXT_PER_LINK = 45
_PARAGRAPH = 200


def content_layout(body: Element) -> Layout | None:
    """The layout of the page without its menus, unless it has nothing else."""
    emptied = []
    # A ruby reading goes too, as it would split the word that it annotates.
    for element in chain(_mere_menus(body), body.select("rt")):
        emptied.append((element, list(element)))
        element.clear()
    if layout := split_blocks(body):
        return layout
    for element, children in emptied:
        element.extend(children)
    return split_blocks(body)


def _mere_menus(body: Element) -> Iterator[Element]:
    """Menus that are only links, and the headings in an <aside> that would be left over nothing.

    One that was never closed holds the rest of the page, and a restaurant's holds dishes.
    """
    count = size = 0
    for menu in body.select(_MENUS):
        if not menu.closest("body"):  # inside one that has been emptied
            continue
        text = menu.text
        count, size = count + 1, size + len(text)
        if count > _MAX_MENUS or size > _MAX_TEXT:
            return
        if (
            menu.select_one("h1,main,article") is None
            and len("".join(text.split())) < _TEXT_PER_LINK * len(menu.select("a,option"))
            and all(len(each.text.strip()) < _PARAGRAPH for each in menu.select("p"))
        ):
            yield menu
            if menu.matches(_UNDER_ITS_TITLE):
                yield next(each for each in menu.previous_siblings if isinstance(each, Element))
