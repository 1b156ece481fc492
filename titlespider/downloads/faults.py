"""A fault of the crawler's own, which no row may blame on a site."""

import asyncio
from typing import NoReturn

from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError

from titlespider.crawl.abort import abort


async def give_up(crawler: Crawler, sentence: str) -> NoReturn:
    """Fail the run, and end this request without a row."""
    abort(crawler, sentence)
    await asyncio.sleep(0)  # once the engine is stopping, it calls no errback for this exception
    raise DownloadCancelledError(sentence)
