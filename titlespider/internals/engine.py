"""What the scheduler, the watchdog and the spider ask of Scrapy's engine."""

from collections.abc import Callable, Coroutine, Set
from typing import Any

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response

from titlespider.internals.downloader import Downloader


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


def swap_body(engine: ExecutionEngine, response: Response, body: bytes) -> None:
    """Also in `response_active_size`. Swap it back before the response is let go."""
    engine.downloader.middleware._response_active_size += len(body) - len(response.body)
    response._body = body


def response_bytes_in_progress(engine: ExecutionEngine) -> int:
    """Unlike `response_active_size`, without the responses that a user's component has kept."""
    assert isinstance(engine.downloader, Downloader)
    live, in_progress, size = engine.downloader.live_responses, requests_in_progress(engine), 0
    for reference, request in live.copy().items():
        if request not in in_progress:
            live.pop(reference, None)
        elif response := reference():
            size += len(response.body)
    return size


def send_to_pipelines(engine: ExecutionEngine, item: Any) -> Coroutine[Any, Any, None]:
    """Ends when the item has passed the pipelines and the feeds."""
    return engine.scraper.start_itemproc_async(item, response=None)
