"""All that titlespider needs of Scrapy and Dask beyond their public extension points.

tests/test_internals.py tests each assumption, and requirements.txt allows only the minor
version of Scrapy that those tests have passed with.
"""

from collections.abc import Callable, Coroutine, Set
from typing import Any

from scrapy import Request
from scrapy.core import downloader
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from twisted.internet.defer import Deferred


class Downloader(downloader.Downloader):
    """Tells when a request has passed the last downloader middleware, as no signal does."""

    on_done: Callable[[Request], None] | None = None

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # The scheduler keeps this limit. Scrapy would count a page and its robots.txt as two.
        self.total_concurrency = 0

    def fetch(self, request: Request) -> Deferred[Any]:  # type: ignore[override]
        return super().fetch(request).addBoth(self._done, request)

    def _done(self, result: Any, request: Request) -> Any:
        if self.on_done:
            self.on_done(request)
        return result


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
