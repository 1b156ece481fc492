"""A sitemap, or an index and the sitemaps that it leads to (sitemaps.org 0.9) -> entries."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.entries import Entry, Fetch, UrlList
from titlespider.lists.formats import Format, format_of
from titlespider.lists.passwords import mask_passwords
from titlespider.lists.plain import plain_rows
from titlespider.lists.sitemaps.items import Sitemap
from titlespider.lists.source import Source, read_source
from titlespider.lists.tables.table import read_table
from titlespider.lists.urls import InvalidUrl, parse_url

# A page's URL and None, or a sitemap's URL and why it could not be read.
Found = Iterator[tuple[str, str | None]]


class SitemapWalk:
    """Reads an index's sitemaps in order, each once."""

    def __init__(self, source: Source, fetch: Fetch) -> None:
        self._fetch = fetch
        self._seen = {source.url}
        self.listed = UrlList((), self._entries(source, Sitemap(source)))

    def _entries(self, source: Source, sitemap: Sitemap) -> Iterator[Entry]:
        failed = 0
        for line, (url, problem) in enumerate(self._walk(source.name, sitemap, 1), 1):
            failed += problem is not None
            yield Entry(line, url, problem=problem)
        if sitemap.cut_short:
            self.listed.remarks.append(f"{source.name} is cut short, so URLs may be missing.")
        if failed:
            self.listed.remarks.append(
                f"{failed:,} of the sitemaps in {source.name} could not be read in full, "
                "so URLs are missing; each such sitemap has a row."
            )
        self.listed.incomplete = sitemap.cut_short or failed > 0

    def _walk(self, name: str, sitemap: Sitemap, depth: int) -> Found:
        if not sitemap.is_index:
            yield from ((url, None) for url in sitemap.urls())
            return
        children = [url for url in sitemap.urls() if self._is_new(url)]
        limits.check_count(name, len(self._seen) - 1, limits.MAX_SITEMAPS, "sitemaps")
        for url in children:
            try:
                yield from self._child(url, depth + 1)
            except (InvalidUrl, UserError) as error:
                if len(self._seen) - 1 > limits.MAX_SITEMAPS:  # the whole list's fault
                    raise
                yield url, mask_passwords(str(error))

    def _is_new(self, url: str) -> bool:
        with suppress(InvalidUrl):
            url = parse_url(url).url
        known = url in self._seen
        self._seen.add(url)
        return not known

    def _child(self, url: str, depth: int) -> Found:
        address = parse_url(url).url
        if depth > limits.MAX_SITEMAP_DEPTH:
            raise UserError(
                f"Sitemaps nest more than {limits.MAX_SITEMAP_DEPTH} deep at {url}; "
                "give that one as urls_from=."
            )
        source = read_source(url, io.BytesIO(self._fetch(url)), url=address)
        match format_of(source):
            case Format.XML:
                yield from self._walk(url, sitemap := Sitemap(source), depth)
                if sitemap.cut_short:
                    raise UserError(f"{url} is cut short, so URLs may be missing.")
            case Format.TEXT:  # the protocol also allows one URL a line
                for entry in read_table(url, partial(plain_rows, source), None).entries:
                    yield entry.url, None
            case other:
                what = "an HTML page" if other is Format.HTML else "another kind of file"
                raise UserError(f"{url} is {what}, not a sitemap.")
