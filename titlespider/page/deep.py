"""Parse a page that may nest deeper than the parser can follow, as unclosed tags make it do.

An element 512 deep takes no children: they are put after it. So a script's code would be read as
text, and each child takes longer to place than the last. Such a page is parsed again, without the
tags that nest so deep.
"""

import math
import random
import re
import time
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, filterfalse, islice

from turbohtml import Document, Element, IncrementalParser, Node, parse

from titlespider.page.huge import ATTRIBUTES
from titlespider.page.text import BLOCKS, CELLS

_DEEPEST = 510  # The parser stops at 512, or just before if the last is a template.
_FEW_TAGS = 4000  # These take the parser half a second at worst.
_MANY_TAGS = 15_000
# As a sample's stride, a prime does not keep step with a page's repeats.
_PRIMES = [n for n in range(29, 700) if all(n % factor for factor in range(2, 27))]
_CHANCE = random.Random()
_REPEATED = 16  # More of one tag around an element than a page means to have.
_SAMPLE = 256  # Of so many nodes, one is measured.
_CHUNK = 16_000
_SECONDS_PER_CHARACTER = 2e-7  # Several times what a shallow page needs.
# Measuring every element would slow every page. These do most harm by losing their content.
_WATCHED = ("script", "style", "svg", "h1")
_ANY_TAG = re.compile(
    r"<(script|style|title|textarea|xmp)[\t\n\f\r />].*?(?:</\1[^>]*+>?|\Z)"
    r"|<(?:!(?=--).*?(?:--!?>|\Z)|[!?][^>]*+>?)"
    rf"|</?([a-z][^\s/>]*+){ATTRIBUTES}",
    re.DOTALL | re.IGNORECASE,
)
_CANNOT_NEST = ("html", "head", "body", "meta", "link", "base", "br", "img")
_SHADOW_ROOT = re.compile("shadowrootmode", re.IGNORECASE)


def has_many_tags(text: str) -> bool:
    """Whether the page could hold the parser up for longer than its size allows.

    The worst time grows with the square of the tags, so their limit grows with the size's root.
    Counting takes a sixth as long as parsing, so three samples rule most pages out first. They are
    drawn at random, or a page could be written to keep its tags out of them.
    """
    limit = min(max(_FEW_TAGS, 20 * math.isqrt(len(text))), _MANY_TAGS)
    if len(text) <= limit * len("<p>"):
        return False
    strides = _PRIMES[bisect(_PRIMES, limit / 80) : bisect(_PRIMES, limit / 30)]
    for stride in _CHANCE.choices(strides, k=3):
        if text[_CHANCE.randrange(stride) :: stride].count("<") * stride > 0.6 * limit:
            return text.count("<") > limit
    return False


def parse_any_depth(text: str, many_tags: bool = True) -> Document:
    """Without `many_tags`, a page is spared the slower parser that can be stopped."""
    document, nested = _attempt(text, many_tags)
    if nested:
        repeated = {tag for tag, count in Counter(nested).items() if count > _REPEATED}
        document, nested = _attempt(_without_tags(text, repeated.__contains__))
    if nested:
        document, nested = _attempt(_without_tags(text, lambda tag: True))
    # Only a page that was written to hide its tags from _ANY_TAG is still too deep.
    return _parse(text.replace("<", "&lt;")) if nested else document


def _parse(text: str) -> Document:
    return parse(text, positions=False, allow_declarative_shadow_roots=False)


def _attempt(text: str, many_tags: bool = True) -> tuple[Document, list[str]]:
    """The tree, and the tags around a place where it is too deep. Then it may be unfinished."""
    if len(text) < 3 * _DEEPEST:
        return _parse(text), []
    if many_tags:
        # The parser that can be stopped would hide a shadow root's depth from us.
        # In bytes, the search takes a fifth of the time.
        has_shadows = b"shadowrootmode" in text.encode("ascii", "ignore").lower()
        plain = _SHADOW_ROOT.sub("mode", text) if has_shadows else text
        document, nested = _parse_until_too_deep(plain)
        if nested:
            return document, nested
        if has_shadows:
            document = _parse(text)
    else:
        document = _parse(text)
    empty = filterfalse(len, chain.from_iterable(map(document.find_all, _WATCHED)))
    return document, _too_deep(each for each in empty if not each.attr("src"))


def _parse_until_too_deep(text: str) -> tuple[Document, list[str]]:
    """The clock only says when to look. The tree decides, so a slow machine gets the same row."""
    seconds = len(text) * _SECONDS_PER_CHARACTER
    while True:
        parser = IncrementalParser(positions=False)
        deadline = time.thread_time() + seconds
        done = 0
        while done < len(text) and time.thread_time() < deadline:
            parser.feed(text[done : (done := done + _CHUNK)])
        document = parser.close()
        nested = _too_deep(islice(document.descendants, 0, None, _SAMPLE))
        if nested or done >= len(text):
            return document, nested
        seconds *= 4


def _too_deep(nodes: Iterable[Node]) -> list[str]:
    for node in nodes:
        if len(ancestors := [*node.ancestors]) >= _DEEPEST:
            return [each.tag.lower() for each in ancestors if isinstance(each, Element)]
    return []


def _without_tags(text: str, is_unwanted: Callable[[str], bool]) -> str:
    def replace(match: re.Match[str]) -> str:
        tag = (match[2] or "").lower()
        if not tag or tag in _CANNOT_NEST or not is_unwanted(tag):
            return match[0]
        # Never nothing, as the text on each side could join into a new tag.
        return "<p>" if tag in BLOCKS else " " if tag in CELLS else "<wbr>"

    return _ANY_TAG.sub(replace, text)
