"""Reads the user's list into a backlog, downloading it or its sitemaps as the crawl would."""

import asyncio
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from titlespider.crawl import failures
from titlespider.crawl.abort import remark
from titlespider.crawl.backlog import Backlog
from titlespider.crawl.visit import Kind, Visit, host_of, origin_of
from titlespider.downloads.handler import MAX_SILENCE
from titlespider.downloads.transfer import TRUNCATED
from titlespider.errors import UserError
from titlespider.feeds.formats.values import well_formed
from titlespider.feeds.places import local_path
from titlespider.lists import MAX_LIST_BYTES, Entry, OriginalTable, UrlList
from titlespider.lists.opening import open_list, open_remote_list
from titlespider.middlewares.redirects import came_from_public
from titlespider.options import Options
from titlespider.parallel.split import in_shard
from titlespider.threads import in_own_thread

# A list may be far bigger than a page.
_TIMEOUTS_FOR_A_LIST = 10


class ListReader:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        self._crawler = crawler
        self._options = options
        self._logins: dict[str, tuple[str, str]] = {}
        self._home = ""
        self.columns: tuple[str, ...] = ()
        self.original: OriginalTable | None = None
        self.is_reading = False
        self.is_incomplete = False  # part of the list could not be read
        # Whether a public site had a hand in the list, whose entries are then a stranger's.
        self.is_public = False

    async def read_into(self, backlog: Backlog) -> int:
        """The number of entries. It reads in a thread, since standard input may never end."""
        self._loop, self.is_reading = asyncio.get_running_loop(), True
        count = await asyncio.wrap_future(in_own_thread(partial(self._read_into, backlog)))
        self.is_reading = False
        return count

    def _read_into(self, backlog: Backlog) -> int:
        listed, shard = self._open(), self._options.shard
        # As for a column with the name of a default field, which `lists/` renames itself.
        renamed = {name: f"list_{name}" for name in listed.columns if name in self._options.added}
        self.columns = tuple(renamed.get(name, name) for name in listed.columns)
        self.original = listed.original
        entries = (
            (_renamed(each, renamed) for each in listed.entries) if renamed else listed.entries
        )
        with_hosts = ((host_of(entry), entry) for entry in entries)
        try:
            count = backlog.add(pair for pair in with_hosts if in_shard(pair[0], shard))
        except sqlite3.OperationalError as error:
            raise UserError(f"The list does not fit in the temporary folder: {error}.") from None
        self.is_incomplete = listed.incomplete
        for sentence in listed.remarks:
            remark(self._crawler, sentence)
        return count

    def _open(self) -> UrlList:
        given = self._options
        if isinstance(given.urls, tuple):
            urls = (well_formed(url.strip()) for url in given.urls)
            return UrlList((), (Entry(n, url) for n, url in enumerate(urls, 1)))
        opener: Callable[..., UrlList] = open_remote_list
        if given.urls is not None:
            opener = partial(open_list, skip=self._outputs())
        return opener(
            given.urls or given.urls_from or "",
            self._fetch,
            column=given.column,
            sheet=given.sheet,
            encoding=given.list_encoding,
        )

    def _outputs(self) -> list[Path]:
        """They may lie in a listed folder, and are no saved pages."""
        feeds = map(str, self._crawler.settings.getdict("FEEDS"))
        return list(filter(None, [*map(local_path, feeds), self._options.db]))

    def _fetch(self, url: str) -> bytes:
        return asyncio.run_coroutine_threadsafe(self._download(url), self._loop).result()

    async def _download(self, url: str) -> bytes:
        try:
            visit = Visit(Kind.LIST, Entry(0, url), logins=self._logins, public_only=self.is_public)
            visit.aim(url)
            visit.home = self._home = self._home or origin_of(visit.url)
            response = await self._crawler.engine.download_async(self._request(visit))
            if response.status >= 300:
                raise failures.of_status(response.status)
        except Exception as error:
            cause = failures.of_exception(error).detail
            raise UserError(f"Cannot download {url}: {cause[0].lower()}{cause[1:]}") from None
        if TRUNCATED in response.flags:
            limit = f"{MAX_LIST_BYTES // 2**20} MB"
            raise UserError(f"The list at {url} was cut short, or is over the limit of {limit}.")
        self.is_public |= came_from_public(response, visit)
        return response.body

    def _request(self, visit: Visit) -> Request:
        timeout = self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        request = visit.request(NO_CALLBACK, NO_CALLBACK)
        request.meta.update(
            {
                "dont_obey_robotstxt": True,  # asked for by name, which is not crawling
                "dont_cache": True,
                "download_maxsize": MAX_LIST_BYTES,
                "download_timeout": timeout * _TIMEOUTS_FOR_A_LIST,
                MAX_SILENCE: max(1, round(timeout)),
            }
        )
        return request


def _renamed(entry: Entry, names: dict[str, str]) -> Entry:
    return replace(entry, columns={names.get(n, n): cell for n, cell in entry.columns.items()})
