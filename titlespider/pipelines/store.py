"""Writes each new row to the `db`, which also tells its `change`."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from titlespider.component import Component
from titlespider.items import Row
from titlespider.store.store import Store


class StoreRows(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        store = getattr(getattr(crawler.spider, "run", None), "store", None)
        if not isinstance(store, Store):
            raise NotConfigured
        self._store = store

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row) and not item.from_store and not self._store.save(item):
            raise DropItem("it is a repeat, or the db cannot be written", log_level="DEBUG")
        return item
