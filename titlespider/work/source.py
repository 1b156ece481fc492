"""Reads the user's list into a backlog, downloading it or its sitemaps as the crawl would."""

import asyncio
import sqlite3

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from titlespider.crawl import failures
from titlespider.crawl.visit import Visit, host_of, origin_of
from titlespider.downloads.handler import MAX_SILENCE
from titlespider.downloads.transfer import TRUNCATED
from titlespider.errors import UserError
from titlespider.lists import MAX_LIST_BYTES, Entry, open_list, open_remote_list
from titlespider.middlewares.redirects import came_from_public
from titlespider.options import Options
from titlespider.threads import in_own_thread
from titlespider.work.backlog import Backlog
from titlespider.work.split import in_shard

# A list may be far bigger than a page.
_TIMEOUTS_FOR_A_LIST = 10


class Source:
    def __init__(self, crawler: Crawler, arguments: Options) -> None:
        self._crawler = crawler
        self._arguments = arguments
        self._logins: dict[str, tuple[str, str]] = {}
        self._home = ""
        self.columns: tuple[str, ...] = ()
        # Whether a public site had a hand in the list, whose entries are then a stranger's.
        self.public = False

    async def read(self) -> Backlog:
        self._loop = asyncio.get_running_loop()
        return await asyncio.wrap_future(in_own_thread(self._read))

    def _read(self) -> Backlog:
        given = self._arguments
        opener = open_list if given.urls else open_remote_list
        source = "\n".join(given.urls) if isinstance(given.urls, tuple) else given.urls
        source = source or given.urls_from or ""
        listed = opener(source, self._fetch, column=given.column, sheet=given.sheet)
        self.columns = listed.columns
        with_hosts = ((host_of(entry), entry) for entry in listed.entries)
        backlog = Backlog()
        try:
            backlog.fill(pair for pair in with_hosts if in_shard(pair[0], given.shard))
        except sqlite3.OperationalError as error:
            raise UserError(f"The list does not fit in the temporary folder: {error}.") from None
        return backlog

    def _fetch(self, url: str) -> bytes:
        return asyncio.run_coroutine_threadsafe(self._download(url), self._loop).result()

    async def _download(self, url: str) -> bytes:
        try:
            visit = Visit(Entry(0, url), logins=self._logins, public_only=self.public)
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
        self.public |= visit.public_only or came_from_public(response, visit)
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
