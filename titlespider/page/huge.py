"""Keep a page of very many tags from multiplying them.

The parser reopens up to 16 unclosed formatting elements, such as <b>, in every later block.
"""

import re
from itertools import islice

from turbohtml import Document

ATTRIBUTES = r"""(?=[\s/>])(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+(?:>|\Z)"""
"""The pattern for what follows a tag's name."""

_HUGE_TAG_COUNT = 40_000
_HUGE_TAGS_TIMES_SIZE = 30_000_000_000
_LONG_TAG = 4096
_MANY_ELEMENTS = 20_000
_MOST_ELEMENTS_PER_TAG = 3
_FORMATTING = re.compile(
    rf"</?(?P<tag>[abisu]|big|code|em|font|nobr|small|strike|strong|tt){ATTRIBUTES}"
    rf"(?P<closed>(?:[^<]++|</?span{ATTRIBUTES})*+</(?P=tag)>)?"
    r"|<(title|textarea|xmp)[\s>].*?(?:</\3|\Z)",
    re.DOTALL | re.IGNORECASE,
)


def is_huge(text: str, reads_attributes: bool) -> bool:
    limit = _HUGE_TAG_COUNT
    if reads_attributes:
        # Every reopened copy of an element has all its attributes, however long.
        limit = min(limit, _HUGE_TAGS_TIMES_SIZE // (len(text) + 1))
    return text.count("<") > limit


def is_multiplied(document: Document, text: str) -> bool:
    """Whether a big tree is mostly reopened elements, which only slow the main text down."""
    later = sum(1 for _ in islice(document.iter_elements(), _MANY_ELEMENTS, None))
    return later > 0 and _MANY_ELEMENTS + later > _MOST_ELEMENTS_PER_TAG * text.count("<")


def without_open_formatting(text: str) -> str:
    """Drop the formatting tags that are not closed at once. None of them adds text."""

    def replace(match: re.Match[str]) -> str:
        # Only one link is ever open, so one of ordinary size is harmless.
        is_link = match["tag"] in ("a", "A") and len(match[0]) < _LONG_TAG
        return match[0] if not match["tag"] or match["closed"] or is_link else ""

    return _FORMATTING.sub(replace, text)
