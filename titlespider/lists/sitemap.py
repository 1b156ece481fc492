"""Sitemaps and sitemap indexes (sitemaps.org, protocol 0.9) -> URLs."""

import io
from collections.abc import Iterator
from xml.parsers import expat

from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.cells import trim
from titlespider.lists.delimited import text_rows
from titlespider.lists.entries import Fetch
from titlespider.lists.formats import SAVE_AS_LIST, Format, format_of
from titlespider.lists.source import CHUNK, Source, open_source
from titlespider.lists.table import read_table
from titlespider.lists.urls import InvalidUrl, parse_url

_ITEM_OF_ROOT = {"urlset": "url", "sitemapindex": "sitemap"}


class SitemapWalk:
    """Reads an index's sitemaps in order, each once."""

    def __init__(self, fetch: Fetch, start_url: str | None) -> None:
        self._fetch = fetch
        self._seen = {parse_url(start_url).url} if start_url else set()

    def urls(self, source: Source, depth: int = 1) -> Iterator[str]:
        parser = _Parser(source)
        children = []
        for location in parser.locations():
            if not parser.is_index:
                yield location
            elif self._is_new(source.name, location):
                children.append(location)
        if children and depth == limits.MAX_SITEMAP_DEPTH:
            raise UserError(
                f"Sitemaps nest more than {limits.MAX_SITEMAP_DEPTH} deep at {source.name}; "
                "give that one as urls_from=."
            )
        for child in children:
            yield from self._child_urls(source.name, child, depth + 1)

    def _is_new(self, index: str, location: str) -> bool:
        try:
            url = parse_url(location).url
        except InvalidUrl:
            raise UserError(
                f"{index} lists the sitemap {location!r}, which is not a web address; "
                "correct it, or give the other sitemaps one by one."
            ) from None
        if url in self._seen:
            return False
        self._seen.add(url)
        if len(self._seen) > limits.MAX_SITEMAPS:
            raise UserError(
                f"{index} leads to more than {limits.MAX_SITEMAPS:,} sitemaps; "
                "give fewer at a time."
            )
        return True

    def _child_urls(self, index: str, url: str, depth: int) -> Iterator[str]:
        try:
            body = self._fetch(url)
        except UserError as error:
            raise UserError(
                f"{index} lists a sitemap that cannot be read, {url}: {error}"
            ) from None
        with open_source(url, io.BytesIO(body)) as source:
            del body
            if format_of(source) is Format.XML:
                yield from self.urls(source, depth)
            else:  # the protocol also allows one URL a line
                entries = read_table(url, text_rows(source, None), None).entries
                yield from (entry.url for entry in entries)


class _Parser:
    """Takes each item's <loc> by its place, as real sitemaps get their namespaces wrong."""

    def __init__(self, source: Source) -> None:
        self.is_index = False
        self._source = source
        self._prefix = ""
        self._item = ""
        self._path: list[str] = []  # open elements, without the root's prefix
        self._text: list[str] = []
        self._has_location = False
        self._found: list[str] = []

    def locations(self) -> Iterator[str]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        with self._source.text() as text:
            # XML allows nothing before its declaration, but templates put blank lines there.
            first = text.read(CHUNK)
            chunk = first.lstrip()
            skipped_lines = first.count("\n") - chunk.count("\n")
            try:
                while chunk:
                    parser.Parse(chunk)
                    yield from self._found
                    self._found.clear()
                    chunk = text.read(CHUNK)
                parser.Parse("", True)
            except expat.ExpatError as error:
                raise UserError(
                    f"{self._source.name} is cut short or malformed at line "
                    f"{error.lineno + skipped_lines} ({expat.ErrorString(error.code)}); "
                    "get a new copy or correct the XML, writing & as &amp;."
                ) from None
        yield from self._found

    def _start(self, name: str, _attributes: object) -> None:
        if not self._path:
            self._start_root(name)
        self._path.append(name.removeprefix(self._prefix))
        if self._in_location():
            if self._has_location:
                self._end_location()
            self._has_location = True

    def _start_root(self, name: str) -> None:
        root = name.rpartition(":")[2]
        if root not in _ITEM_OF_ROOT:
            raise UserError(
                f"{self._source.name} is XML that starts with <{name}>, not a sitemap; "
                f"{SAVE_AS_LIST}."
            )
        self._prefix = name.removesuffix(root)
        self._item = _ITEM_OF_ROOT[root]
        self.is_index = root == "sitemapindex"

    def _characters(self, text: str) -> None:
        if self._in_location():
            self._text.append(text)

    def _end(self, _name: str) -> None:
        if len(self._path) == 2 and self._path[1] == self._item:
            self._end_location()
            self._has_location = False
        self._path.pop()

    def _in_location(self) -> bool:
        return len(self._path) == 3 and self._path[2] == "loc" and self._path[1] == self._item

    def _end_location(self) -> None:
        self._found.append(trim("".join(self._text)))
        self._text.clear()

    def _refuse_entity(self, *_details: object) -> None:
        raise UserError(
            f"{self._source.name} uses XML entities of its own, which are never expanded; "
            "write the URLs out in full."
        )
