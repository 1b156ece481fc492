"""Keeps from the feeds the rows that `keep=` and `changes=` do not ask for."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from titlespider.component import Component
from titlespider.items import Change
from titlespider.options import Options
from titlespider.stats import LEFT_OUT_STAT


class Selection(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        arguments = Options.of(crawler)
        choices = {"outcome": arguments.keep, "change": arguments.changes}
        self._wanted = {field: values for field, values in choices.items() if values}
        if not self._wanted:
            raise NotConfigured

    def process_item(self, item: Any) -> Any:
        row = item if isinstance(item, dict) else ItemAdapter(item)
        if row.get("change") == Change.REMOVED:  # asked for by name; its outcome is an old one
            return item
        for field, values in self._wanted.items():
            if field in row and row[field] not in values:
                self.crawler.stats.inc_value(LEFT_OUT_STAT)
                raise DropItem(f"its {field} was not asked for", log_level="DEBUG")
        return item
