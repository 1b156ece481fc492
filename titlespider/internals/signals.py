"""Cheaper signals. A page sends a dozen, most of them to nobody, and one for each chunk."""

import logging
from collections.abc import Callable
from inspect import CO_VARKEYWORDS
from types import MethodType
from typing import Any, Self

from pydispatch import dispatcher  # type: ignore[import-untyped]
from pydispatch.robustapply import robustApply  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure

logger = logging.getLogger(__name__)

# Those that each response sends to receivers of our own or of Scrapy's.
_OF_A_RESPONSE = (signals.headers_received, signals.bytes_received, signals.response_received)
_FAILED = "Error caught on signal handler: %s"


class Signals(SignalManager):
    """An add-on that takes the place of the crawler's signals, which keep their receivers."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.signals = manager = cls(crawler)
        return manager

    def send_catch_log(self, signal: object, **kwargs: Any) -> list[tuple[Any, Any]]:
        receivers = _receivers(kwargs.setdefault("sender", self.sender), signal)
        if receivers and signal not in _OF_A_RESPONSE:
            return super().send_catch_log(signal, **kwargs)
        results, kwargs["signal"] = [], signal
        for receiver in receivers:
            try:
                result = _call(receiver, kwargs)
            except Exception as error:
                if not isinstance(error, StopDownload):
                    logger.exception(_FAILED, receiver)
                result = Failure()  # type: ignore[no-untyped-call]
            results.append((receiver, result))
        return results

    async def send_catch_log_async(self, signal: object, **kwargs: Any) -> list[tuple[Any, Any]]:
        """A row goes to its receivers in turn, where Scrapy would start a task for each."""
        if signal is not signals.item_scraped:
            return await super().send_catch_log_async(signal, **kwargs)
        results, kwargs["signal"] = [], signal
        for receiver in _receivers(kwargs.setdefault("sender", self.sender), signal):
            try:
                if (result := _call(receiver, kwargs)) is not None:
                    result = await ensure_awaitable(result)
            except Exception as error:
                logger.exception(_FAILED, receiver)
                result = error
            results.append((receiver, result))
        return results


def _call(receiver: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """With those of the arguments that it takes."""
    code = getattr(receiver, "__code__", None)
    if type(receiver) is not MethodType or code is None or code.co_flags & CO_VARKEYWORDS:
        return robustApply(receiver, **arguments)
    taken = code.co_varnames[1 : code.co_argcount]
    return receiver(**{name: arguments[name] for name in taken if name in arguments})


def _receivers(sender: object, signal: object) -> list[Callable[..., Any]]:
    connected: list[object] = []
    for source in (sender, dispatcher.Any):
        if by_signal := dispatcher.connections.get(id(source)):
            connected += by_signal.get(signal, ())
            connected += by_signal.get(dispatcher.Any, ())
    return list(dispatcher.liveReceivers(dict.fromkeys(connected))) if connected else []
