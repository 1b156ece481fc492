"""The page's links."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from turbohtml import Document

from titlespider.page.metadata import absolute

_WEB = re.compile(r"(https?)://(?:[^/?#\s\[\]]++|\[[\da-f:.]++\][:\d]*+)(?![^/?#])", re.IGNORECASE)
# The way to a folder, then a path without a scheme, a space or a backslash.
_PLAIN_PATH = re.compile(r"(/|(?:\.\.?/)*+)((?![\w+.-]*+:)\w[!-\[\]-~]*+(?<![?;]))", re.ASCII)
_ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
# URL Standard, 4.4: controls and spaces at the ends go, and so do tabs and newlines inside.
_EDGES = "".join(map(chr, range(0x21)))
_BREAKS = dict.fromkeys(map(ord, "\t\n\r"))
# Each relative link repeats the base, so a huge one would multiply the page's size.
_MAX_BASE = 2048


def page_links(document: Document, base: str) -> list[str]:
    """The absolute http(s) links, without their fragments, in order and without repeats."""
    elements = list(document.iter_elements(_ATTRIBUTES))
    if document.select("template"):
        inert = "template:not([shadowrootmode])"
        elements = [element for element in elements if not element.closest(inert)]
    hrefs = (element.attr(_ATTRIBUTES[element.tag]) for element in elements)
    # A link to a place on the same page leads nowhere new.
    targets = dict.fromkeys(href.partition("#")[0] for href in hrefs if href)
    base = base if len(base) <= _MAX_BASE else ""
    return list(dict.fromkeys(filter(None, _resolved(targets, base))))


def _resolved(hrefs: Iterable[str], base: str) -> Iterator[str | None]:
    """Most links only need a folder put before them, which is far quicker than `web_url`."""
    folders: dict[str, str | None] = {}
    for href in hrefs:
        if (plain := _PLAIN_PATH.fullmatch(href)) and "/." not in plain[2] and "//" not in href:
            if (start := plain[1]) not in folders:
                folders[start] = web_url(start or "./", base)
            if folder := folders[start]:
                yield folder + plain[2]
                continue
        yield web_url(href, base)


def web_url(href: str, base: str) -> str | None:
    """`href` as an absolute http(s) URL, or None if it is not one."""
    href = href.strip(_EDGES)
    if not href.isprintable():
        href = "".join(map(_escaped, href.translate(_BREAKS)))
    if "\\" in href:  # which browsers read as a slash, up to the query
        path, mark, query = href.partition("?")
        href = path.replace("\\", "/") + mark + query
    url = href and absolute(href, base)
    found = url and _WEB.match(url)
    return (found[1].lower() + url[found.end(1) :]).replace(" ", "%20") if url and found else None


def _escaped(character: str) -> str:
    return character if character.isprintable() else quote(character, errors="replace")
