"""Applies the whitespace rules. It works in any Scrapy project; docs/components.md says how."""

from collections.abc import Iterable
from enum import Enum
from typing import Any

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
            _clean_item(item, self._fields)
        return item


def _clean_item(item: Any, names: Iterable[str] = ()) -> None:
    """Leaves alone a value that is no item."""
    from itemadapter import ItemAdapter  # slow to import, and rows do without it

    if not ItemAdapter.is_item(item):
        return
    adapter = ItemAdapter(item)
    for name in names or list(adapter):
        if name in adapter and (value := _cleaned(adapter[name], name)) is not adapter[name]:
            try:
                adapter[name] = value
            except AttributeError:  # a frozen class
                object.__setattr__(item, name, value)


def _cleaned(value: Any, name: str) -> Any:
    if isinstance(value, str) and not isinstance(value, Enum):
        return clean_line(value) if name in ONE_LINE_FIELDS else clean_text(value)
    if type(value) in (list, tuple):
        return type(value)(_cleaned(each, name) for each in value)
    _clean_item(value)
    return value
