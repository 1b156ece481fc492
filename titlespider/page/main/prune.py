"""Cut a page's tree down to its main content."""

from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from titlespider.page.main.blocks import Floats, Ints, Layout, split_blocks
from titlespider.page.main.features import Features, Hints, describe
from titlespider.page.main.network import shipped_model

# The training labels often skip the tables and code in a text, which a reader would miss.
_TABLE_AND_CODE_ODDS = 6
# Few training pages have comments that outweigh their article. In a forum, the model is surer.
_COMMENT_ODDS = 0.05
COMMENTS = "#comments,.comments,.comments-area,.comment-list,.commentlist"

_MENUS = (
    "nav,select,footer,#footer,ul[class*=menu],ul[class*=nav],"
    "[role=navigation],[role=menu],[role=contentinfo]"
)
_MAX_MENUS = 100
# The most characters that a mere menu has for each link, and in any one paragraph.
_MENU_TEXT_PER_LINK = 45
_MENU_PARAGRAPH = 200

Choice = NDArray[np.bool_]


def keep_main(body: Element, hints: Hints, *, headline: bool = False) -> Element:
    """Remove all but the main content, and, if `headline` is set, the <h1> that leads into it."""
    layout = content_layout(body)
    if layout is None or len(layout.texts) == 1:
        return body
    features = describe(layout, hints)
    line_tags = np.array([layout.tags[line] for line in layout.lines.tolist()])
    scores = _doubt_comments(shipped_model().score(features), layout)
    kept = _choose(scores, features, line_tags)
    if headline:
        _add_headline(kept, np.flatnonzero(line_tags == "h1"), layout.link_shares)
    cut(layout, kept)
    return body


def content_layout(body: Element) -> Layout | None:
    """The layout of the page without its menus, which are nearly half of all blocks."""
    # Lazy, so that a menu inside one that has been emptied is passed over.
    menus = islice((each for each in body.select(_MENUS) if each.closest("body")), _MAX_MENUS)
    emptied = []
    # A ruby reading goes too, as it would split the word that it annotates.
    for element in chain(filter(_is_only_a_menu, menus), body.select("rt")):
        emptied.append((element, list(element)))
        element.clear()
    if layout := split_blocks(body):
        return layout
    for element, children in emptied:
        element.extend(children)
    return split_blocks(body)


def _doubt_comments(scores: Floats, layout: Layout) -> Floats:
    """Lower the scores in the comment section of an <article> that has a headline."""
    body = layout.elements[0]
    section = body.select_one(COMMENTS) if "article" in layout.tags else None
    if not section or section.select_one("h1") or not body.select_one("article h1"):
        return scores
    inside = np.zeros(len(scores), bool)
    for number in [number for number, each in enumerate(layout.elements) if each == section]:
        inside[layout.starts[number] : layout.ends[number]] = True
    return _with_odds(scores, np.where(inside, _COMMENT_ODDS, 1))


def _with_odds(scores: Floats, odds: Floats) -> Floats:
    return np.asarray(scores * odds / (scores * odds + 1 - scores))


def _choose(scores: Floats, features: Features, line_tags: NDArray[np.str_]) -> Choice:
    """The blocks to keep, of which there is always one."""
    scores = scores.clip(1e-6, 1)
    is_row = line_tags == "tr"
    if (special := is_row | (line_tags == "pre")).any():
        # The rows of a table stand or fall together.
        tables, weights = features.parents, features.lengths * is_row
        means = np.bincount(tables, scores * weights) / (np.bincount(tables, weights) + 1e-6)
        scores = np.where(is_row, means[tables], scores)
        likely = (scores > 0.5).cumsum()
        odds = np.where(special & (likely > 0) & (likely < likely[-1]), _TABLE_AND_CODE_ODDS, 1)
        scores = _with_odds(scores, odds)
    # The best threshold for F1 is half the F1 to be expected, so a doubtful page keeps more.
    expected = np.average(scores, weights=scores * features.lengths)
    return np.asarray(scores >= expected / 2)


def _is_only_a_menu(menu: Element) -> bool:
    """One that was never closed holds the rest of the page, and a restaurant's holds dishes."""
    return (
        menu.select_one("h1,main,article") is None
        and len("".join(menu.text.split())) < _MENU_TEXT_PER_LINK * len(menu.select("a,option"))
        and all(len(each.text.strip()) < _MENU_PARAGRAPH for each in menu.select("p"))
    )


def _add_headline(kept: Choice, headlines: Ints, link_shares: Floats) -> None:
    # A standfirst or a byline may come before the headline, but most of the text does not.
    leading = headlines[kept.cumsum()[headlines] <= min(3, kept.sum() // 2)]
    if len(leading) and not kept[headlines].any():
        headline = leading[-1]
        # Far above the text, a heading that is all link is the site's name.
        kept[headline] = link_shares[headline] < 1 or kept[: headline + 5].any()


def cut(layout: Layout, kept: Choice) -> None:
    """Empty elements rather than remove them, so that a block still parts the text around it."""
    total = np.concatenate([[0], kept.cumsum()])
    has_text = layout.ends > 0
    needed = total[layout.ends] > total[layout.starts]
    for number in np.flatnonzero(has_text & ~needed & needed[layout.parents]).tolist():
        layout.elements[number].clear()
    for number in np.flatnonzero(~kept[layout.node_blocks] & needed[layout.holders]).tolist():
        layout.nodes[number].data = ""
