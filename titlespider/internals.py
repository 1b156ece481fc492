"""All that titlespider needs of Scrapy and Dask beyond their public extension points.

tests/crawl/test_internals.py tests each assumption, and requirements.txt allows only the minor
version of Scrapy that those tests have passed with.
"""

import asyncio
import logging
import weakref
from collections.abc import Callable, Coroutine, Set
from time import monotonic
from typing import Any, Self

from pydispatch import dispatcher  # type: ignore[import-untyped]
from pydispatch.robustapply import robustApply  # type: ignore[import-untyped]
from scrapy import Request, signals
from scrapy.core import downloader
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import ensure_awaitable
from twisted.internet.defer import Deferred

logger = logging.getLogger(__name__)

# Request meta keys with which Scrapy delays a request or picks its slot.
_DELAYS = ("delay", downloader._DELAY_DEADLINE_META_KEY)
_OWN_SLOT = downloader._STAMPED_SLOT_META_KEY


class Signals(SignalManager):
    """An add-on that takes the place of the crawler's signals, which keep their receivers.

    A page sends a dozen signals, most of them to nobody.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.signals = manager = cls(crawler)
        return manager

    def send_catch_log(self, signal: object, **kwargs: Any) -> list[tuple[Any, Any]]:
        for sender in (kwargs.get("sender", self.sender), dispatcher.Any):
            connected = dispatcher.connections.get(id(sender), ())
            if signal in connected or dispatcher.Any in connected:
                return super().send_catch_log(signal, **kwargs)
        return []

    async def send_catch_log_async(self, signal: object, **kwargs: Any) -> list[tuple[Any, Any]]:
        """A row goes to its receivers in turn, where Scrapy would start a task for each."""
        if signal is not signals.item_scraped:
            return await super().send_catch_log_async(signal, **kwargs)
        results = []
        connected = list(dispatcher.getAllReceivers(self.sender, signal))
        for receiver in dispatcher.liveReceivers(connected):
            try:
                result = robustApply(receiver, signal=signal, sender=self.sender, **kwargs)
                if result is not None:
                    result = await ensure_awaitable(result)
            except Exception as error:
                logger.exception("Error caught on signal handler: %s", receiver)
                result = error
            results.append((receiver, result))
        return results


class _Middlewares(DownloaderMiddlewareManager):
    """Scrapy's chain, less the checks and coroutines around each call that changes nothing."""

    def __init__(self, *middlewares: Any, crawler: Crawler) -> None:
        super().__init__(*middlewares, crawler=crawler)
        self._sizes: dict[weakref.ref[Response], int] = {}

    async def _process_request(self, request: Request, download_func: Any) -> Any:
        for method in self.methods["process_request"]:
            result = method and method(request=request)
            if result is not None and (result := await ensure_awaitable(result)) is not None:
                return self._checked(result, method, request)
        return self._checked(await download_func(request), download_func, request)

    async def _process_response(self, response: Any, request: Request, index: int = 0) -> Any:
        methods = self.methods["process_response"]
        while index < len(methods) and isinstance(response, Response):
            method, index = methods[index], index + 1
            if method is None:
                continue
            try:
                result = method(request=request, response=response)
                if result is not response:
                    result = await ensure_awaitable(result)
            except Exception as error:
                response, index = await self._process_exception(error, request, index)
            else:
                if result is not response:
                    response = self._checked(result, method, request)
        return response

    def _checked(self, result: object, source: object, request: Request) -> Response | Request:
        if isinstance(result, Response):
            self._count_response_size(result, request)
        elif not isinstance(result, Request):
            raise TypeError(f"{source} must return a Response or a Request, not {type(result)}")
        return result

    def _count_response_size(self, response: Response, request: Request) -> None:
        """Towards the engine's `response_active_size`, for as long as the response lives."""
        if (key := weakref.ref(response, self._discount)) not in self._sizes:
            self._sizes[key] = size = len(response.body)
            self._response_active_size += size

    def _discount(self, key: weakref.ref[Response]) -> None:
        self._response_active_size -= self._sizes.pop(key, 0)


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
            self.middleware = _Middlewares(*chain.middlewares, crawler=crawler)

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


def on_each_download(engine: ExecutionEngine, callback: Callable[[Request], None]) -> None:
    assert isinstance(engine.downloader, Downloader)
    engine.downloader.on_done = callback


def forget_idle_slot(engine: ExecutionEngine, host: str) -> None:
    """Scrapy keeps a host's slot for up to two minutes, which can be 100,000 of them."""
    slots = engine.downloader.slots
    if (slot := slots.get(host)) and not slot.active and not slot.delay:
        del slots[host]


def wake(engine: ExecutionEngine) -> None:
    """Have the engine ask the scheduler now, instead of at its next heartbeat in 5 seconds."""
    if engine.running and engine._slot:
        engine._slot.nextcall.schedule()


def requests_in_progress(engine: ExecutionEngine) -> Set[Request]:
    """Those that have left the scheduler, until their callback's last row has been written."""
    return engine._slot.inprogress if engine._slot else frozenset()


def send_to_pipelines(engine: ExecutionEngine, item: Any) -> Coroutine[Any, Any, None]:
    """Ends when the item has passed the pipelines and the feeds."""
    return engine.scraper.start_itemproc_async(item, response=None)


def dask_task_is_cancelled() -> Callable[[], bool]:
    """Call in a Dask task. What it returns tells whether the task's client has gone."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"
