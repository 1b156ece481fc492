"""Ending a crawl that cannot keep its promise of one written row for every entry."""

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from titlespider.stats import FAILURE_STAT


def abort(crawler: Crawler, sentence: str) -> None:
    """Stop now and exit non-zero. The command ends with the first sentence given."""
    if crawler.stats.get_value(FAILURE_STAT) is None:
        crawler.stats.set_value(FAILURE_STAT, sentence)
        deferred_from_coro(
            crawler.engine.close_spider_async(reason="failed", mode="fast", error=True)
        )
