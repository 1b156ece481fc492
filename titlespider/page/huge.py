"""Parse a page of very many tags, some of which cost the parser more than linear time or memory."""

import re
import time

from turbohtml import Document, IncrementalParser

from titlespider.items import TextMode
from titlespider.page.text import BLOCKS, CELLS

_HUGE_TAG_COUNT = 40_000
_HUGE_TAGS_TIMES_SIZE = 30_000_000_000
_LONG_TAG = 4096
_ATTRIBUTES = r"""(?=[\s/>])((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)(?:>|\Z)"""
_COSTLY = re.compile(
    rf"<(/?)([abisu]|big|code|em|font|nobr|small|strike|strong|tt|template){_ATTRIBUTES}"
    r"|<(title|textarea|xmp)[\s>].*?(?:</\4|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_ANY_TAG = re.compile(
    r"<(script|style|title|textarea|xmp)[ \t\n>].*?(?:</\1[^>]*+>?|\Z)"
    r"|<(?:!(?=--).*?(?:--!?>|\Z)|[!?][^>]*+>?)"
    rf"|</?([a-z][^\s/>]*+){_ATTRIBUTES}",
    re.DOTALL | re.IGNORECASE,
)
_CANNOT_NEST = ("html", "head", "body", "meta", "link", "base")
_CHUNK = 16_000
# Far more CPU time than a page in linear time needs, even on a slow machine.
_SPARE_SECONDS = 1.0
_SECONDS_PER_CHARACTER = 1e-6


def is_huge(text: str, mode: TextMode) -> bool:
    limit = _HUGE_TAG_COUNT
    if mode in (TextMode.MAIN, TextMode.MARKDOWN):  # which read attributes
        # Every reopened copy of an element has all its attributes, however long.
        limit = min(limit, _HUGE_TAGS_TIMES_SIZE // (len(text) + 1))
    # A sample spares most pages the count.
    return text[::397].count("<") * 397 > limit / 2 and text.count("<") > limit


def parse_huge(text: str) -> Document:
    """The page without its costly tags, and as mere lines if it is still too slow to parse.

    An element 512 deep is quadratic in its children, and only the parser can tell the depth.
    """
    text = _COSTLY.sub(_defuse, text)
    parser = IncrementalParser(positions=False)
    deadline = time.thread_time() + _SPARE_SECONDS
    for start in range(0, len(text), _CHUNK):
        parser.feed(text[start : start + _CHUNK])
        if time.thread_time() > deadline + start * _SECONDS_PER_CHARACTER:
            parser = IncrementalParser(positions=False)
            parser.feed(_ANY_TAG.sub(_flatten, text))
            break
    return parser.close()


def _flatten(match: re.Match[str]) -> str:
    tag = (match[2] or "").lower()
    if not tag or tag in _CANNOT_NEST:
        return match[0]
    # Never nothing, as the text on each side could join into a new tag.
    return "<br>" if tag in BLOCKS else " " if tag in CELLS else "<wbr>"


def _defuse(match: re.Match[str]) -> str:
    """Respell the two kinds of tag that can cost the parser more than linear time or memory.

    Every unclosed formatting element is reopened in every later block; none adds text, so they go,
    but for links of ordinary size, of which only one is ever open.
    A deep template is quadratic in its children; an <applet> encloses its content as firmly.
    """
    slash, tag, attributes, _ = match.groups()
    if tag is None or (tag in "aA" and len(attributes) < _LONG_TAG):
        return match[0]
    if tag.lower() != "template":
        return ""
    return f"<{slash}applet>" if "shadowrootmode" in attributes else f"<{slash}applet inert>"
