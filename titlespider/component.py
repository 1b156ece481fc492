"""What our middlewares, pipelines and extensions share."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings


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


def replace(settings: BaseSettings, name: str, value: Any) -> None:
    """Just above whoever set it, since the crawler process applies its own settings again."""
    settings.set(name, value, (settings.getpriority(name) or 0) + 1)
