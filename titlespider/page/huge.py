"""Keep a page of very many tags from multiplying them.

The parser reopens up to 16 unclosed formatting elements, such as <b>, in every later block.
"""

import random
import re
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
# Primes, so that a page's repeats do not keep step with them.
_STRIDES = [n for n in range(400, 960) if all(n % factor for factor in range(2, 31))]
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
    """Whether `text` has over `limit` tags, for a limit of 15,000 or more.

    Counting takes a sixth as long as parsing, so three samples rule most pages out first. They are
    drawn at random, or a page could be written to keep its tags out of them.
    """
    if len(text) <= 3 * limit:  # which is the length of the shortest tag
        return False
    strides = _CHANCE.choices(_STRIDES, k=3)
    estimates = (
        text[_CHANCE.randrange(stride) :: stride].count("<") * stride for stride in strides
    )
    return max(estimates) > limit / 2 and text.count("<") > limit


def without_open_formatting(text: str) -> str:
    """Drop the formatting tags that are not closed at once. None of them adds text."""

    def replace(match: re.Match[str]) -> str:
        # Only one link is ever open, so one of ordinary size is harmless.
        is_link = match["tag"] in ("a", "A") and len(match[0]) < _LONG_TAG
        return match[0] if not match["tag"] or match["closed"] or is_link else ""

    return _FORMATTING.sub(replace, text)
