"""A crawl that cannot keep its promise of one written row for every entry."""

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from titlespider.stats import FAILURE_STAT


def fail(crawler: Crawler, sentence: str) -> None:
    """Carry on, but exit non-zero. The command ends with the first sentence given."""
    crawler.stats.set_value(FAILURE_STAT, crawler.stats.get_value(FAILURE_STAT, sentence))


def abort(crawler: Crawler, sentence: str) -> None:
    """Fail, and stop now, without waiting for downloads."""
    fail(crawler, sentence)
    deferred_from_coro(crawler.engine.close_spider_async(reason="failed", mode="fast", error=True))
