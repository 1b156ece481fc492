"""Cheaper signals. A page sends a dozen, most of them to nobody."""

import logging
from typing import Any, Self

from pydispatch import dispatcher  # type: ignore[import-untyped]
from pydispatch.robustapply import robustApply  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import ensure_awaitable

logger = logging.getLogger(__name__)


class Signals(SignalManager):
    """An add-on that takes the place of the crawler's signals, which keep their receivers."""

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
