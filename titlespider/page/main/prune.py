"""Cut a page's tree down to its main content."""

import numpy as np
from turbohtml import Element

from titlespider.page.main.blocks import TAGS, Bools, Ints, Layout, blocks_in
from titlespider.page.main.content import find_content
from titlespider.page.main.features import describe
from titlespider.page.main.hints import Hints
from titlespider.page.main.menus import content_layout
from titlespider.page.main.network import shipped_model

_FIGURES = "figure,.figure,.wp-caption"


def keep_main(body: Element, hints: Hints, *, headline: bool = False) -> None:
    """Remove all but the main content.

    `headline` is for Markdown: it keeps the <h1> that leads into the content, and the image of a
    figure whose caption goes.
    """
    layout = content_layout(body)
    if layout is None or len(layout.lines) == 1:
        return
    features = describe(layout, hints)
    content = find_content(shipped_model().score(features), features, layout)
    kept = spared = content.kept
    if headline:
        _add_headline(kept, np.flatnonzero(layout.lines == TAGS["h1"]), features.all_link)
        spared = kept | blocks_in(layout, set(content.element.select(_FIGURES)))
    cut(layout, kept, spared)


def _add_headline(kept: Bools, headlines: Ints, all_link: Bools) -> None:
    # A standfirst or a byline may come before the headline, but most of the text does not.
    leading = headlines[kept.cumsum()[headlines] <= min(3, kept.sum() // 2)]
    if len(leading) and not kept[headlines].any():
        headline = leading[-1]
        # Far above the text, a heading that is all link is the site's name.
        kept[headline] = not all_link[headline] or kept[: headline + 5].any()


def cut(layout: Layout, kept: Bools, spared: Bools) -> None:
    """Empty elements rather than remove them, so that a block still parts the text around it.

    A block that is `spared` but not `kept` loses only its text.
    """
    left = kept[layout.blocks]
    total = np.concatenate([[0], spared[layout.blocks].cumsum()])
    firsts, stops = layout.firsts, layout.stops
    # The elements around the last text may hold more, of a page too big to judge in full.
    judged = (firsts < stops) & (stops < len(left))
    unneeded = (judged & (total[stops] == total[firsts])).nonzero()[0]
    done = 0
    for number, first, stop in zip(
        unneeded.tolist(), firsts[unneeded].tolist(), stops[unneeded].tolist(), strict=True
    ):
        if first >= done:  # else it went with an element around it
            layout.elements[number].clear()
            left[first:stop], done = True, stop
    for number in (~left).nonzero()[0].tolist():
        layout.texts[number].data = ""
