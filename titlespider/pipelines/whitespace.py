"""Applies the whitespace rules. It works in any Scrapy project; docs/components.md says how."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from titlespider.component import Component
from titlespider.items import Row
from titlespider.options import Options
from titlespider.page import clean_fields
from titlespider.page.whitespace import ONE_LINE_FIELDS, clean_line, clean_text


class Whitespace(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = Options.of(crawler)
        self._mode = options.page.text
        # In our own project, an item that is no row is the user's, and stays as it is.
        self._rows_only = options.has_list or options.db is not None
        self._fields = crawler.settings.getlist("TITLESPIDER_WHITESPACE_FIELDS")

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            if not item.is_clean:
                clean_fields(item, self._mode)
                item.is_clean = True
        elif not self._rows_only:
            adapter = ItemAdapter(item)
            for name in self._fields or list(adapter):
                if name in adapter:
                    adapter[name] = _cleaned(adapter[name], one_line=name in ONE_LINE_FIELDS)
        return item


def _cleaned(value: Any, *, one_line: bool) -> Any:
    if isinstance(value, list):
        return [_cleaned(each, one_line=one_line) for each in value]
    if isinstance(value, str):
        return clean_line(value) if one_line else clean_text(value)
    return value
