"""Make links absolute, and unlink those that Markdown cannot hold or that lead nowhere."""

import re
from collections.abc import Callable
from functools import cache
from urllib.parse import quote

from turbohtml import Element

from titlespider.page.markdown.blocks import holds_blocks, wrap_first_line
from titlespider.page.metadata import absolute
from titlespider.page.text import HEADINGS
from titlespider.page.whitespace import clean_characters

_LONGEST_URL = 2048
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗")
_SCRIPT_SCHEMES = ("javascript:", "vbscript:", "data:")
# Characters that a URL may spell with "%", and that could end it in Markdown.
_UNSAFE = re.compile(r"[\s<>`|\\]")


def fix_links(root: Element, base: str) -> None:
    base = base[:_LONGEST_URL].partition("#")[0]
    # Resolving is slow, and a manual links to the same few pages again and again.
    resolve = cache(lambda address: absolute(address, base) or address)
    for link in list(root.iter_elements("a")):
        href = clean_characters(link.attr("href") or "").strip()
        link.tag = "span"
        if not href or link.closest("a"):
            continue
        if holds_blocks(link):
            # A card's heading takes the link, or else its first line.
            if line := wrap_first_line(next(link.iter_elements(HEADINGS), link), "span"):
                _link_to(line, href, resolve)
        elif "#" in href and link.text.strip() in _PERMALINK_SIGNS:
            link.clear()
        else:
            _link_to(link, href, resolve)


def _link_to(element: Element, href: str, resolve: Callable[[str], str]) -> None:
    address, hash_sign, fragment = href.partition("#")
    target = resolve(address) + hash_sign + fragment
    if len(target) > _LONGEST_URL or target.lower().startswith(_SCRIPT_SCHEMES):
        return
    element.tag = "a"
    element.attrs.pop("title", None)
    element.attrs["href"] = _UNSAFE.sub(lambda match: quote(match[0]), target)
