"""Cheaper counting. A page counts towards ten stats."""

from scrapy.crawler import Crawler
from scrapy.statscollectors import MemoryStatsCollector


class Stats(MemoryStatsCollector):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        del self.inc_value  # a wrapper that only warns of a deprecated argument; the method stays
