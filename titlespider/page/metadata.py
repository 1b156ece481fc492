"""The title and the other facts that a page states about itself."""

import re
from collections.abc import Iterable
from copy import copy
from itertools import islice
from urllib.parse import urljoin

from turbohtml import Document, Element

from titlespider.page.deep import parse_any_depth
from titlespider.page.text import render_text
from titlespider.page.tree import in_document
from titlespider.page.whitespace import clean_line

# A bound on the work for a page made of blank headings.
_MAX_HEADINGS = 16
_REFRESH = re.compile(
    r"""\s*+([\d.]++)(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?+(?:"([^"]*)|'([^']*)|(.*))""",
    re.ASCII | re.DOTALL | re.IGNORECASE,
)
_CRAWLERS = {
    "robots", "googlebot", "googlebot-news", "googlebot-image", "bingbot", "msnbot", "slurp",
    "yandex", "yandexbot", "baiduspider", "duckduckbot", "applebot", "yeti", "naverbot",
    "seznambot", "titlespider",
}  # fmt: skip
_FOR_ONE = re.compile(r"(?!max-|unavailable_after)[\w-]+ ?:", re.IGNORECASE)
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_LINK_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*)"|([^;\s]*))')


def title_element(document: Document) -> Element | None:
    """The first HTML <title> that is not blank."""
    for title in document.find_all("title"):
        if clean_line(title.text) and in_document(title):
            return title
    return None


def meta_content(document: Document, name: str) -> str | None:
    """The first non-blank <meta> of this name. Authors mix up `name` and `property`."""
    for key in ("name", "property"):
        if found := _first(document.select(f'meta[{key}="{name}" i]'), "content"):
            return found
    return None


def meta_robots(document: Document, headers: tuple[str, ...]) -> str | None:
    """Every robots tag and X-Robots-Tag header, since a crawler obeys them all.

    Rules for one crawler follow its name, as in the header, and come after those for all.
    """
    values = []
    for tag in document.select("meta[name]"):
        name = (tag.attr("name") or "").lower()
        if name in _CRAWLERS and in_document(tag):
            rules = clean_line(tag.attr("content") or "")
            values.append(f"{name}: {rules}" if rules and name != "robots" else rules)
    values += map(clean_line, headers)
    if not values:
        return None
    distinct = dict.fromkeys(filter(None, values))
    return ", ".join(sorted(distinct, key=lambda value: bool(_FOR_ONE.match(value)))) or None


def language(document: Document) -> str | None:
    root = document.root
    stated = root and (root.attr("lang") or root.attr("xml:lang"))
    return stated or _first(document.select('meta[http-equiv="content-language" i]'), "content")


def base_url(document: Document, url: str | None) -> str:
    """What the page's relative links are relative to; empty if that is unknown."""
    href = _first(document.select("base[href]"), "href")
    return (href and absolute(href, url or "")) or url or ""


def canonical(document: Document, base: str) -> str | None:
    href = _first(document.select('link[rel~="canonical" i]'), "href")
    return href and absolute(href, base)


def canonical_in_header(link: str, url: str | None) -> str | None:
    """The first canonical of a Link header (RFC 8288), to which <base> does not apply."""
    for href, parameters in _LINK.findall(link):
        values = {}
        for name, quoted, plain in reversed(_LINK_PARAMETER.findall(parameters)):
            values[name.lower()] = quoted or plain.strip("'")
        if "canonical" in values.get("rel", "").lower().split() and not values.get("anchor"):
            return absolute(href, url or "")
    return None


def refresh(document: Document, source: str, base: str) -> tuple[float, str] | None:
    """The delay and target of the first meta refresh outside <noscript>, if it names a URL."""
    for meta in document.select('meta[http-equiv="refresh" i]'):
        found = parse_refresh(meta.attr("content") or "")
        if not found or meta.closest("noscript") or not in_document(meta):
            continue
        # With scripts off, text or an image ends a <noscript> in the head and spills the rest into
        # the body. Only a parse with scripts on can tell, and few pages come this far.
        spilled = meta.closest("body") and document.select("head > noscript")
        if spilled and not _parse_with_scripts_on(source).meta_refresh():
            return None
        delay, href = found
        target = href and absolute(href, base)
        return (delay, target) if target else None
    return None


def _parse_with_scripts_on(source: str) -> Document:
    """That makes <noscript> raw text, as <noframes> always is."""
    return parse_any_depth(re.sub("(?i)(</?)noscript", r"\1noframes", source))


def parse_refresh(value: str) -> tuple[float, str] | None:
    """The delay and the URL, perhaps empty, of a Refresh header or a meta refresh."""
    if found := _REFRESH.match(value):
        href = found[2] or found[3] or found[4] or ""
        return float(found[1].partition(".")[0] or 0), href.strip()
    return None


def heading_element(body: Element) -> Element | None:
    """The first <h1> with any text; many pages put a logo in an earlier one."""
    first = body.find("h1")
    if first is None or clean_line(first.text):
        return first
    others = islice(body.iter_elements("h1"), _MAX_HEADINGS)
    return next((heading for heading in others if clean_line(heading.text)), None)


def heading_text(heading: Element) -> str:
    # Rendering flattens a tree, so it gets a copy.
    return render_text(copy(heading)) if heading.select_one(":not(a,span)") else heading.text


def absolute(href: str, base: str) -> str | None:
    """`href` as an absolute URL, or None if it cannot be made one."""
    href = href.strip().replace("\n", "").replace("\t", "")
    if href.startswith(("https://", "http://")):
        return href
    try:
        joined = urljoin(base, href)
    except ValueError:
        return None
    return joined if re.match(r"[A-Za-z][A-Za-z\d+.-]*:", joined) else None


def _first(elements: Iterable[Element], attribute: str) -> str | None:
    for element in elements:
        value = element.attr(attribute)
        if value and clean_line(value) and in_document(element):
            return value
    return None
