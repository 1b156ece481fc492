"""Scrapy's downloader, with a callback and a shortcut."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred

from titlespider.internals.middlewares import Middlewares, live_responses_of

# Request meta keys with which Scrapy delays a request or picks its slot.
_DELAYS = ("delay", downloader._DELAY_DEADLINE_META_KEY)
_OWN_SLOT = downloader._STAMPED_SLOT_META_KEY


class Downloader(downloader.Downloader):
    """Tells when a request has passed the last downloader middleware, as no signal does.

    A request that need not wait is downloaded in its own task, without the slot's queue.
    """

    on_done: Callable[[Request], None] | None = None

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # The scheduler keeps this limit. Scrapy would count a page and its robots.txt as two.
        self.total_concurrency = 0
        self._unqueued: set[asyncio.Task[Any]] = set()
        chain = self.middleware
        # A size limit and two deprecated ways of middlewares are left to Scrapy's own code.
        self._takes_shortcuts = chain._response_exceptions and not (
            chain._max_active_size or chain._mw_methods_requiring_spider
        )
        if self._takes_shortcuts:
            self.middleware = Middlewares(*chain.middlewares, crawler=crawler)
            self.live_responses = self.middleware.live_responses
        else:
            self.live_responses = live_responses_of(chain)

    def fetch(self, request: Request) -> Deferred[Any]:  # type: ignore[override]
        if self._takes_shortcuts:
            self.active.add(request)
            passage = self.middleware.download_async(self._download_or_queue, request)
            result = Deferred.fromFuture(asyncio.ensure_future(passage))
        else:
            result = super().fetch(request)
        return result.addBoth(self._done, request)

    def _done(self, result: Any, request: Request) -> Any:
        self.active.discard(request)
        if self.on_done:
            self.on_done(request)
        return result

    async def _download_or_queue(self, request: Request) -> Response:
        meta, task = request.meta, asyncio.current_task()
        key, slot = self._get_slot(request)
        is_free = not (slot.delay or slot.queue) and slot.free_transfer_slots() > 0
        if not (task and is_free and self._accepting_requests and meta.keys().isdisjoint(_DELAYS)):
            return await self._enqueue_request(request)
        if meta.get(self.DOWNLOAD_SLOT) in (None, meta.get(_OWN_SLOT)):
            meta[_OWN_SLOT] = key
        meta[self.DOWNLOAD_SLOT], slot.lastseen = key, monotonic()
        slot.active.add(request)
        slot.transferring.add(request)
        self._unqueued.add(task)
        try:
            self.signals.send_catch_log(
                signals.request_reached_downloader, request=request, spider=self.crawler.spider
            )
            return await self._download(slot, request)
        finally:
            self._unqueued.discard(task)
            slot.active.remove(request)

    async def stop(self) -> int:
        cancelled = sum(task.cancel() for task in self._unqueued)
        return cancelled + await super().stop()
