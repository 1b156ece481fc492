"""What our middlewares, pipelines and extensions share."""

from collections.abc import Callable
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import create_looping_call


class Component:
    """Built from the crawler, unless the setting named by `switch` is off."""

    switch: str | None = None

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if cls.switch and not crawler.settings.getbool(cls.switch):
            raise NotConfigured
        return cls(crawler)

    def every(self, seconds: float, call: Callable[[], None]) -> None:
        """Call regularly, for as long as the spider is open."""
        self._call, self._seconds = call, seconds
        self.crawler.signals.connect(self._start_timer, signals.spider_opened)
        self.crawler.signals.connect(self._stop_timer, signals.spider_closed)

    def _start_timer(self) -> None:
        self._timer = create_looping_call(self._call)  # `scrapy shell` has no loop any earlier
        self._timer.start(self._seconds, now=False)

    def _stop_timer(self) -> None:
        if self._timer.running:
            self._timer.stop()


def replace(settings: BaseSettings, name: str, value: Any) -> None:
    """Just above whoever set it, since the crawler process applies its own settings again."""
    settings.set(name, value, (settings.getpriority(name) or 0) + 1)
