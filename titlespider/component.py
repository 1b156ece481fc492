"""What our middlewares, pipelines and extensions share."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured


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
