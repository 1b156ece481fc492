"""Cut a page's tree down to its main content."""

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from titlespider.page.main.blocks import Floats, Layout, split_blocks
from titlespider.page.main.features import Hints, describe
from titlespider.page.main.network import shipped_model

THRESHOLD = 0.42

_MENUS = "nav,select,[role=navigation],[role=menu]"
_MAX_MENUS = 100
# The most characters that a menu has for each item: with its indentation, and in paragraphs.
_MENU_ITEM_SIZE = 400
_MENU_ITEM_PROSE = 20

Choice = NDArray[np.bool_]


def keep_main(body: Element, hints: Hints, *, headline: bool = False) -> Element:
    """Remove all but the main content, and, if `headline` is set, the <h1> that leads into it."""
    layout = content_layout(body)
    if layout is None or len(layout.texts) == 1:
        return body
    kept = choose(shipped_model().score(describe(layout, hints)))
    if headline:
        _add_headline(layout, kept)
    cut(layout, kept)
    return body


def content_layout(body: Element) -> Layout | None:
    """The layout of the page without its menus, which are a third of all blocks."""
    menus = filter(_is_only_a_menu, body.select(_MENUS)[:_MAX_MENUS])
    # A ruby reading would split the word that it annotates.
    emptied = [(each, list(each)) for each in (*menus, *body.iter_elements("rt"))]
    for element, _ in emptied:
        element.clear()
    if layout := split_blocks(body):
        return layout
    for element, children in emptied:
        element.extend(children)
    return split_blocks(body)


def choose(scores: Floats) -> Choice:
    """The likely blocks; on a page that has none, the least unlikely."""
    return scores >= min(THRESHOLD, scores.max() / 2)


def _is_only_a_menu(menu: Element) -> bool:
    """A menu that was never closed holds the rest of the page."""
    items = len(menu.select("a,option,li"))
    return (
        menu.select_one("h1,main,article") is None
        and len(menu.text) < _MENU_ITEM_SIZE * items
        and sum(len(each.text.strip()) for each in menu.select("p")) < _MENU_ITEM_PROSE * items
    )


def _add_headline(layout: Layout, kept: Choice) -> None:
    headlines = np.flatnonzero([layout.tags[line] == "h1" for line in layout.lines.tolist()])
    # A standfirst or a byline may come before the headline, but most of the text does not.
    leading = headlines[kept.cumsum()[headlines] <= min(3, kept.sum() // 2)]
    if len(leading) and not kept[headlines].any():
        headline = leading[-1]
        # Far above the text, a heading that is all link is the site's name.
        kept[headline] = layout.link_shares[headline] < 1 or kept[: headline + 5].any()


def cut(layout: Layout, kept: Choice) -> None:
    """Empty elements rather than remove them, so that a block still parts the text around it."""
    total = np.concatenate([[0], kept.cumsum()])
    has_text = layout.ends > 0
    needed = total[layout.ends] > total[layout.starts]
    for number in np.flatnonzero(has_text & ~needed & needed[layout.parents]).tolist():
        layout.elements[number].clear()
    for number in np.flatnonzero(~kept[layout.node_blocks] & needed[layout.holders]).tolist():
        layout.nodes[number].data = ""
