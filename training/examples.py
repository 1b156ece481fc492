"""Turn a labelled page into features, targets, and the weight of each block in the loss."""

import zlib
from copy import copy
from dataclasses import dataclass

import numpy as np

from benchmarks.corpus import Sample
from titlespider.items import TextMode
from titlespider.lists.suffixes import public_suffixes
from titlespider.page.encoding import decode_page
from titlespider.page.main.blocks import Bools, Floats, Layout, blocks_in, split_blocks
from titlespider.page.main.content import COMMENTS
from titlespider.page.main.features import Features, describe
from titlespider.page.main.hints import Hints
from titlespider.page.main.menus import content_layout
from titlespider.page.main.prune import cut
from titlespider.page.tree import parse_page, visible_body
from training.labels import from_main_text, from_snippets
from training.scores import content_type, is_manual

SNIPPET_WEIGHT = 0.17
_PROSE_TYPES = ("article", "documentation")


@dataclass(frozen=True, slots=True)
class Example:
    site: str
    features: Features
    targets: Floats
    importance: Floats
    """What each block counts for in the loss."""
    complete: bool
    """Whether every block has a target."""


def make_examples(sample: Sample) -> list[Example]:
    """The page as it is, then abridged. A page with nothing to teach gives none."""
    document = parse_page(decode_page(sample.body, content_type(sample)).text, None, TextMode.MAIN)
    site, hints, body = site_of(sample), Hints.of(document), visible_body(document)
    layout = content_layout(body)
    if layout is None or len(layout.lines) < 2:
        return []
    texts = block_texts(layout)
    if "main_content" not in sample.label:
        targets = from_snippets(texts, sample.label["with"], sample.label["without"])
        importance = ~np.isnan(targets) * SNIPPET_WEIGHT
        return [Example(site, describe(layout, hints), np.nan_to_num(targets), importance, False)]

    targets = from_main_text(texts, sample.label["main_content"] or "")
    if not (targets > 0.5).any():
        return []
    examples = [_example(site, layout, hints, targets)]
    if sample.label.get("page_type") in _PROSE_TYPES:
        random = np.random.default_rng(zlib.crc32(sample.body))
        is_main = targets > 0.5
        comments = blocks_in(layout, set(body.select(f"{COMMENTS},.comment"))) & ~is_main
        # Pages with readers' comments are few, and the hardest once the article is short.
        commented = sum(len(texts[n]) > 100 for n in np.flatnonzero(comments)) > 1
        for bare in [False, True, True, True] if commented else [bool(random.integers(2))]:
            abridged = split_blocks(copy(body))
            assert abridged  # a copy of a page that has text
            kept = _abridge(is_main, random, bare) | comments
            cut(abridged, kept, kept)
            shorter = split_blocks(abridged.elements[0])
            # Where cutting has joined two blocks, the targets no longer fit.
            if shorter and len(shorter.lines) == kept.sum() > 1:
                examples.append(_example(site, shorter, hints, targets[kept]))
    return examples


def _abridge(is_main: Bools, random: np.random.Generator, bare: bool) -> Bools:
    """Keep a stretch of the main text, and all or, if `bare`, a little of the rest.

    The corpus is mostly long posts on busy sites. This makes the short news item that its comments
    and teasers outweigh, and the plain page that is nearly all content. That page keeps the clutter
    within its stretch, or the model would learn that a plain page has no advertisements.
    """
    main = np.flatnonzero(is_main)
    length = random.integers(2, 9) if bare else random.integers(4, 16)
    start = random.integers(max(1, len(main) - int(length))) if bare else 0
    if bare and len(breaks := np.flatnonzero(np.diff(main) > 1)):
        start = max(0, random.choice(breaks) - random.integers(length - 1))
    stretch = main[start : start + length]
    kept = ~is_main
    if bare:
        stretches = np.arange(len(kept)) // 3
        kept &= (random.random(len(kept)) < random.random() ** 2 * 20 / len(kept))[stretches]
    kept[stretch[0] : stretch[-1] + 1] = True
    return kept


def block_texts(layout: Layout) -> list[str]:
    words: list[list[str]] = [[] for _ in layout.lines]
    for block, string in zip(layout.blocks, layout.strings, strict=True):
        words[block] += string.split()
    return list(map(" ".join, words))


def _example(site: str, layout: Layout, hints: Hints, targets: Floats) -> Example:
    features = describe(layout, hints)
    lengths, roots = features.lengths, np.sqrt(features.lengths)
    # Word F1 counts a block by its length, but a reader minds a stray short line too.
    importance = (lengths / (lengths @ targets + 200) + roots / (roots @ targets + 30)) / 2
    return Example(site, features, targets, importance / max(1, importance.sum() / 4), True)


def site_of(sample: Sample) -> str:
    """The registered domain, as subdomains often share their templates; or a manual's name."""
    if is_manual(sample.label):
        return str(sample.label["page_type"])
    parts = public_suffixes()(sample.label.get("url") or "")
    return parts.top_domain_under_public_suffix or f"{parts.subdomain}.{parts.domain}"
