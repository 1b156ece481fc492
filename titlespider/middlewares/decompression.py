"""Asks for compressed responses, and undoes the compression of any that has it."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.component import Component
from titlespider.downloads.compression import ACCEPT_ENCODING, Body, coding_of, decompress
from titlespider.downloads.transfer import STOPPED, TIMED_OUT, TRUNCATED, size_limit

# The last is how Scrapy's handlers say it.
_CUT = (TRUNCATED, TIMED_OUT, "dataloss")


class Decompression(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Without it, a server that compresses unasked still gives a page.
        self._asks = crawler.settings.getbool("COMPRESSION_ENABLED")
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")

    def process_request(self, request: Request) -> None:
        if self._asks:
            request.headers.setdefault(b"Accept-Encoding", ACCEPT_ENCODING)

    def process_response(self, request: Request, response: Response) -> Response:
        headers, flags = response.headers, response.flags
        raw = Body(response.body, whole=not any(flag in _CUT for flag in flags))
        limit = size_limit(request, self._max_size, response.status)
        body = decompress(raw, coding_of(headers), limit)
        dict.pop(headers, b"Content-Encoding", None)
        if body.whole:  # a compressed stream can reach its end before the connection fails
            flags[:] = [flag for flag in flags if flag not in _CUT]
        elif STOPPED not in flags:
            if not body.data and response.status < 300:
                raise TimeoutError if TIMED_OUT in flags else ConnectionError
            if TRUNCATED not in flags:
                flags.append(TRUNCATED)
        if body.data is not raw.data:
            response = response.replace(body=body.data, headers=None)
            response.headers = headers  # shared, as a copy is slow
        return response
