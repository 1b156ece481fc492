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
from titlespider.lists.documents.html import tokens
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


@dataclass(slots=True)
class _Item:
    base: str
    urls: list[str] = field(default_factory=list)
    permalink: str = ""  # stands in for a link


class Sitemap:
    """Or a feed, which may stand for one."""

    def __init__(self, source: Source) -> None:
        root = XML_ROOT.search(source.text)
        if root is None:
            first = re.search(r"<([\w:-]+)", source.text)
            raise NoList(
                f"{source.name} is XML that starts with <{first[1] if first else ''}>, "
                f"not a sitemap or feed; {SAVE_AS_LIST}."
            )
        self._source, self._start = source, root.start()
        self._prefix, self._root_tag = root[1].lower(), root[2].lower()
        self._item_tag, self._link_tag = _PLACES[root[2]]
        self._entities = set(re.findall(r"<!ENTITY\s+([\w.-]+)", source.text[: self._start]))
        self.is_index = root[2] == "sitemapindex"
        self.cut_short = True  # until the root's end is met

    def urls(self) -> Iterator[str]:
        # A feed's further links are translations.
        most = None if self._link_tag == "loc" else 1
        for item in self._items():
            for url in item.urls[:most] or [item.permalink]:  # one without a URL is an entry too
                if self._entities and self._entities & set(re.findall(r"&([\w.-]+);", url)):
                    raise UserError(
                        f"{self._source.name} uses XML entities of its own, which are never "
                        "expanded; write the URLs out in full."
                    )
                yield url

    def _tokens(self) -> Iterator[Token]:
        """Without the dates, titles and other childless elements, which would take most time."""
        needed = "|".join([self._root_tag, self._item_tag, self._link_tag, "guid"])
        start = rf"<(?!(?:{self._prefix})?(?:{needed})[\s/>])([\w:]++)[^<>]*+>"
        rest = r"(?:(?<=/>)|(?:<!\[CDATA\[[^][]*+\]\]>|[^<>]*+)</\1>)\s*+"
        markup = re.sub(start + rest, "", self._source.text[self._start :], flags=re.I)
        return tokens(_NOT_AS_IN_HTML.sub(_respell, markup), resolve_references=False)

    def _items(self) -> Iterator[_Item]:
        """Finds elements by their place, as real sitemaps get their namespaces wrong."""
        base = self._source.url
        item: _Item | None = None
        child: Token | None = None  # the item's open child, whose own children do not count
        child_tag = ""
        last_tag: Token | None = None
        text: list[str] = []  # since the last tag
        for token in self._tokens():
            if (tag := token.tag) is None:
                if child is not None and token.type is not TokenType.COMMENT:
                    text.append(_characters(token))
                continue
            tag, opens = tag.removeprefix(self._prefix), token.type is TokenType.START_TAG
            if item and child:
                value, text = trim("".join(text)), []
                if (
                    child_tag == self._link_tag
                    or (tag == child_tag and not opens)
                    # It holds text, not elements, so its end tag is missing.
                    or (value and last_tag is child and tag in (self._item_tag, self._link_tag))
                ):
                    self._note(item, child, child_tag, value)
                    child = None
            last_tag = token
            if tag == self._item_tag and not (child and opens):
                if item:
                    yield item
                item, child = None, None
                if opens:
                    item = _Item(_base(base, token), permalink=token.attr("rdf:about") or "")
            elif tag == self._root_tag:
                self.cut_short = opens and not token.self_closing
                base = _base(self._source.url, token)
            elif tag == "channel":
                base = _base(base, token)
            elif item and opens and child is None:
                child, child_tag, text = token, tag, []
                if token.self_closing:
                    self._note(item, token, tag, "")
                    child = None
        if item and (item.urls or not self.cut_short):
            yield item

    def _note(self, item: _Item, child: Token, tag: str, text: str) -> None:
        if tag == "guid" and has_scheme(text):
            if (child.attr("ispermalink") or "").lower() != "false":
                item.permalink = text
        # RFC 4287, 4.2.7.2: other relations lead to comments, enclosures and the like.
        elif tag == self._link_tag and (child.attr("rel") or "alternate") == "alternate":
            href = child.attr("href")
            if href is not None or (text and not is_meant_as_url(text)):
                text = resolve(_base(item.base, child), href or text)
            if text:
                item.urls.append(text)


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
