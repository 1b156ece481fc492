"""Scrapy's HTTP cache, which here keeps no credentials and no part of a page."""

import re
from typing import Any

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.http import Headers, Response
from scrapy.settings import Settings
from scrapy.statscollectors import StatsCollector

from titlespider.downloads.transfer import STOPPED, TRUNCATED
from titlespider.lists.passwords import mask_passwords
from titlespider.middlewares.identity import has_credentials

_SECRET_HEADER = re.compile(rb"auth|cookie|credential|key|passw|secret|session|token", re.I)


class HttpCache(HttpCacheMiddleware):
    def __init__(self, settings: Settings, stats: StatsCollector) -> None:
        super().__init__(settings, stats)
        self.storage = _WithoutSecrets(self.storage)


class _WithoutSecrets:
    """Any HTTPCACHE_STORAGE, with what must not be kept taken out first."""

    def __init__(self, storage: Any) -> None:
        self._storage = storage

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        if response.body and (TRUNCATED in response.flags or STOPPED in response.flags):
            return  # a later crawl may want all of it
        location = b" ".join(response.headers.getlist(b"Location")).decode("latin-1")
        if mask_passwords(location) != location:
            return
        # The next request needs a redirect's cookies. Anyone can have those, unless they were
        # given in return for credentials.
        if not (location and b"Set-Cookie" in response.headers):
            response = response.replace(headers=_harmless(response.headers))
        elif has_credentials(request):
            return
        harmless = request.replace(headers=_harmless(request.headers), cookies=None)
        fingerprint = spider.crawler.request_fingerprinter.fingerprint
        if fingerprint(harmless) == fingerprint(request):  # a user's own may count the headers
            self._storage.store_response(spider, harmless, response)


def _harmless(headers: Headers) -> Headers:
    return Headers(
        {name: each for name, each in headers.items() if not _SECRET_HEADER.search(name)}
    )
