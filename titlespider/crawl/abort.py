"""How any component says that the crawl has fallen short: a remark, a failure, or a stop."""

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from titlespider.stats import FAILURE_STAT, REMARKS_STAT


def remark(crawler: Crawler, sentence: str) -> None:
    """Something that the summary and the report must say, though the run has not failed."""
    said = crawler.stats.get_value(REMARKS_STAT, [])
    crawler.stats.set_value(REMARKS_STAT, list(dict.fromkeys([*said, sentence])))


def fail(crawler: Crawler, sentence: str) -> None:
    """Carry on, but exit non-zero. The command ends with the first sentence given."""
    crawler.stats.set_value(FAILURE_STAT, crawler.stats.get_value(FAILURE_STAT, sentence))


def abort(crawler: Crawler, sentence: str) -> None:
    """Fail, and stop now, without waiting for downloads."""
    fail(crawler, sentence)
    deferred_from_coro(crawler.engine.close_spider_async(reason="failed", mode="fast", error=True))
