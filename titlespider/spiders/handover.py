"""The last spider middleware, which gives the engine what `start` yields, several at a time.

By itself the engine takes one request or row for every two turns of the event loop, which is slow.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from titlespider.component import Component
from titlespider.internals import send_to_pipelines

_AT_A_TIME = 16
_MAX_IN_PIPELINES = 256


class Handover(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._in_pipelines: set[asyncio.Task[None]] = set()

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        engine, count = self.crawler.engine, 0
        async for each in start:
            if not engine.running:
                yield each
            elif isinstance(each, Request):
                engine.crawl(each)
            elif each is not None:
                task = asyncio.create_task(send_to_pipelines(engine, each))
                self._in_pipelines.add(task)
                task.add_done_callback(self._in_pipelines.discard)
            if (count := count + 1) % _AT_A_TIME == 0:
                await asyncio.sleep(0)
            if len(self._in_pipelines) > _MAX_IN_PIPELINES:
                await asyncio.wait(self._in_pipelines, return_when=asyncio.FIRST_COMPLETED)
        if self._in_pipelines:  # or the engine would see that they are done only 5 seconds later
            await asyncio.wait(self._in_pipelines)
