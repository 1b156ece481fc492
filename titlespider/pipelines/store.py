"""Writes each new row to the `db`, which also tells its `change`."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from titlespider.component import Component
from titlespider.items import Row
from titlespider.work.job import Job


class StoreRows(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        job = getattr(crawler.spider, "desk", None)
        if not isinstance(job, Job) or job.memory is None:
            raise NotConfigured
        self._memory = job.memory

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row) and not item.from_store and not self._memory.save(item):
            raise DropItem("the db cannot be written", log_level="DEBUG")
        return item
