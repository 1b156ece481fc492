"""Keep a page of very many tags from multiplying them.

The parser reopens up to 16 unclosed formatting elements, such as <b>, in every later block.
"""

import random
import re
from bisect import bisect
from itertools import islice

from turbohtml import Document

from titlespider.items import TextMode

ATTRIBUTES = r"""(?=[\s/>])(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+(?:>|\Z)"""
"""The pattern for what follows a tag's name."""

_HUGE_TAG_COUNT = 40_000
_HUGE_TAGS_TIMES_SIZE = 30_000_000_000
_LONG_TAG = 4096
_MANY_ELEMENTS = 20_000
_MOST_ELEMENTS_PER_TAG = 3
# As a sample's stride, a prime does not keep step with a page's repeats.
_PRIMES = [n for n in range(43, 1700) if all(n % factor for factor in range(2, 42))]
_CHANCE = random.Random()
_FORMATTING = re.compile(
    rf"</?(?P<tag>[abisu]|big|code|em|font|nobr|small|strike|strong|tt){ATTRIBUTES}"
    rf"(?P<closed>(?:[^<]++|</?span{ATTRIBUTES})*+</(?P=tag)>)?"
    r"|<(title|textarea|xmp)[\s>].*?(?:</\3|\Z)",
    re.DOTALL | re.IGNORECASE,
)


def is_huge(text: str, mode: TextMode) -> bool:
    if mode in (TextMode.MAIN, TextMode.MARKDOWN):  # which read attributes
        # Every reopened copy of an element has all its attributes, however long.
        return text.count("<") > min(_HUGE_TAG_COUNT, _HUGE_TAGS_TIMES_SIZE // (len(text) + 1))
    return has_more_tags(text, _HUGE_TAG_COUNT)


def is_multiplied(document: Document, text: str) -> bool:
    """Whether a big tree is mostly reopened elements, which only slow the main text down."""
    later = sum(1 for _ in islice(document.iter_elements(), _MANY_ELEMENTS, None))
    return later > 0 and _MANY_ELEMENTS + later > _MOST_ELEMENTS_PER_TAG * text.count("<")


def has_more_tags(text: str, limit: int) -> bool:
    """Whether `text` has over `limit` tags, for a limit of 4,000 to 40,000.

    Counting takes a sixth as long as parsing, so three samples rule most pages out first. They are
    drawn at random, or a page could be written to keep its tags out of them.
    """
    if len(text) <= limit * len("<p>"):
        return False
    strides = _PRIMES[bisect(_PRIMES, limit / 80) : bisect(_PRIMES, limit / 30)]
    for stride in _CHANCE.choices(strides, k=3):
        if text[_CHANCE.randrange(stride) :: stride].count("<") * stride > 0.6 * limit:
            return text.count("<") > limit
    return False


def without_open_formatting(text: str) -> str:
    """Drop the formatting tags that are not closed at once. None of them adds text."""

    def replace(match: re.Match[str]) -> str:
        # Only one link is ever open, so one of ordinary size is harmless.
        is_link = match["tag"] in ("a", "A") and len(match[0]) < _LONG_TAG
        return match[0] if not match["tag"] or match["closed"] or is_link else ""

    return _FORMATTING.sub(replace, text)
