"""Applies the whitespace rules to each new row."""

from typing import Any

from scrapy.crawler import Crawler

from titlespider.component import Component
from titlespider.items import Row
from titlespider.options import Options
from titlespider.page import clean_fields


class Whitespace(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._mode = Options.of(crawler).page.text

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row) and not item.from_store:
            clean_fields(item, self._mode)
        return item
