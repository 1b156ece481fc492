"""A sitemap or feed -> the URL of each item, from as much of the XML as is readable.

Its user cannot correct it. XML parsers stop at the first fault or, when told to recover, drop
parts of URLs, so an HTML tokenizer reads it.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Token, TokenType

from titlespider.errors import UserError
from titlespider.lists.cells import has_scheme, is_meant_as_url, resolve, trim
from titlespider.lists.documents import tokens
from titlespider.lists.entries import NoList
from titlespider.lists.formats import SAVE_AS_LIST, XML_ROOT
from titlespider.lists.source import Source

# By root element: an item, and its child that has the URL.
_PLACES = {
    "urlset": ("url", "loc"),
    "sitemapindex": ("sitemap", "loc"),
    "rss": ("item", "link"),
    "RDF": ("item", "link"),  # RSS 1.0
    "feed": ("entry", "link"),  # Atom
    "items": ("item", "url"),  # our own output
}
# What HTML reads differently: CDATA, elements whose content it takes for text, and a stray "<".
_NOT_AS_IN_HTML = re.compile(
    r"<(?:!\[CDATA\[(.*?)(?:\]\]>|\Z)"
    r"|(/?)(?=(?:title|script|style|textarea|xmp|iframe|noembed|noframes|noscript|plaintext)[\s/>])"
    r"|(?!!--|[^<>]*+(?:>|\Z)))",
    re.S | re.I,
)


@dataclass
class _Item:
    base: str
    urls: list[str] = field(default_factory=list)
    permalink: str = ""  # stands in for a link


class Feed:
    def __init__(self, source: Source) -> None:
        root = XML_ROOT.search(source.text)
        if root is None:
            first = re.search(r"<([\w:-]+)", source.text)
            raise NoList(
                f"{source.name} is XML that starts with <{first[1] if first else ''}>, "
                f"not a sitemap or feed; {SAVE_AS_LIST}."
            )
        self._source, self._start = source, root.start()
        self._prefix, self._root = root[1].lower(), root[2]
        self._entities = re.findall(r"<!ENTITY\s+([\w.-]+)", source.text[: self._start])
        self.is_index = self._root == "sitemapindex"
        self.cut_short = True  # until the root's end is met

    def urls(self) -> Iterator[str]:
        for item in self._items():
            # A feed's further links are translations. An item without a URL is an entry too.
            urls = item.urls if _PLACES[self._root][1] == "loc" else item.urls[:1]
            for url in urls or [item.permalink]:
                if self._entities and set(re.findall(r"&([\w.-]+);", url)) & set(self._entities):
                    raise UserError(
                        f"{self._source.name} uses XML entities of its own, which are never "
                        "expanded; write the URLs out in full."
                    )
                yield url

    def _items(self) -> Iterator[_Item]:
        """Finds elements by their place, as real sitemaps get their namespaces wrong."""
        item_tag, base = _PLACES[self._root][0], self._source.url
        item: _Item | None = None
        child: Token | None = None  # the item's open child, whose own children do not count
        text: list[str] = []
        markup = _NOT_AS_IN_HTML.sub(_respell, self._source.text[self._start :])
        for token in tokens(markup, resolve_references=False):
            if (tag := token.tag) is None:
                if child is not None and token.type is not TokenType.COMMENT:
                    text.append(_characters(token))
                continue
            name, opens = tag.removeprefix(self._prefix), token.type is TokenType.START_TAG
            if item and child and (self._is_link(child) or _closes(token, child)):
                self._note(item, child, trim("".join(text)))
                child = None
            if name == item_tag and not (child and opens):
                if item:
                    yield item
                item, child = None, None
                if opens:
                    item = _Item(_base(base, token), permalink=token.attr("rdf:about") or "")
            elif name == self._root.lower():
                self.cut_short = opens and not token.self_closing
                base = _base(self._source.url, token)
            elif name == "channel":
                base = _base(base, token)
            elif item and opens and child is None:
                child, text = token, []
                if token.self_closing:
                    self._note(item, token, "")
                    child = None
        if item and (item.urls or not self.cut_short):
            yield item

    def _is_link(self, child: Token) -> bool:
        return (child.tag or "").removeprefix(self._prefix) == _PLACES[self._root][1]

    def _note(self, item: _Item, child: Token, text: str) -> None:
        if child.tag == "guid" and has_scheme(text):
            if (child.attr("ispermalink") or "").lower() != "false":
                item.permalink = text
        # RFC 4287, 4.2.7.2: other relations lead to comments, enclosures and the like.
        elif self._is_link(child) and (child.attr("rel") or "alternate") == "alternate":
            href = child.attr("href")
            if href is not None or (text and not is_meant_as_url(text)):
                text = resolve(_base(item.base, child), href or text)
            if text:
                item.urls.append(text)


def _closes(token: Token, element: Token) -> bool:
    return token.type is TokenType.END_TAG and token.tag == element.tag


def _base(outer: str, element: Token) -> str:
    return resolve(outer, inner) if (inner := element.attr("xml:base")) else outer


def _characters(token: Token) -> str:
    """HTML would read the "&copy" of "?a=1&copy=2" as a sign, though it lacks its semicolon."""
    spelled = token.source if token.type is TokenType.CHARACTER_REFERENCE else None
    return spelled if spelled and not spelled.endswith(";") else token.data or ""


def _respell(match: re.Match[str]) -> str:
    cdata, slash = match.groups()
    if cdata is not None:
        return html.escape(cdata)
    return "&lt;" if slash is None else f"<{slash}xml-"
