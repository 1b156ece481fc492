"""Undoes the compression of any response that has it, whether or not that was asked for."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.component import Component
from titlespider.downloads.compression import Body, decompress
from titlespider.downloads.transfer import STOPPED, TIMED_OUT, TRUNCATED, size_limit
from titlespider.middlewares.base import recast

# The last is how Scrapy's handlers say it.
_CUT = {TRUNCATED, TIMED_OUT, "dataloss"}


class Decompression(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")

    def process_response(self, request: Request, response: Response) -> Response:
        headers, flags = response.headers, response.flags
        is_cut = not _CUT.isdisjoint(flags)
        raw = Body(response.body, whole=not is_cut)
        limit = size_limit(request, self._max_size, response.status)
        body = decompress(raw, headers.pop(b"Content-Encoding", ()), limit)
        if is_cut and body.whole:  # a compressed stream can end before the connection fails
            flags[:] = [flag for flag in flags if flag not in _CUT]
        elif not body.whole and STOPPED not in flags:
            if not body.data and response.status < 300:
                raise TimeoutError if TIMED_OUT in flags else ConnectionError
            if TRUNCATED not in flags:
                flags.append(TRUNCATED)
        return response if body.data is raw.data else recast(response, Response, body.data)
