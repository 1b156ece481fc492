"""Makes a response wait, before it is decompressed and parsed, while others fill the memory."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.component import Component
from titlespider.internals import response_bytes_in_progress

# A page takes many times its size while it is parsed.
_BYTES_BEING_READ = 32 * 2**20
# The pages being read may be waiting for this very response, so no wait is longer than this.
_LONGEST_WAIT = 2
_LOOK_EVERY = 0.01


class MemoryLimit(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._queue = asyncio.Lock()
        self._waiting_bytes = 0

    async def process_response(self, request: Request, response: Response) -> Response:
        size = len(response.body)
        if not (self._is_full(besides=size) or self._queue.locked()):
            return response
        self._waiting_bytes += size
        try:
            async with self._queue:
                for _ in range(int(_LONGEST_WAIT / _LOOK_EVERY)):
                    if not self._is_full():
                        break
                    await asyncio.sleep(_LOOK_EVERY)
        finally:
            self._waiting_bytes -= size
        return response

    def _is_full(self, besides: int = 0) -> bool:
        engine, limit = self.crawler.engine, _BYTES_BEING_READ + self._waiting_bytes + besides
        # The first is never the smaller of the two, and costs nothing.
        return engine.response_active_size > limit and response_bytes_in_progress(engine) > limit
