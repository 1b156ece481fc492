"""Counts rows by outcome and by change, before `keep=` or a user's pipeline drops any."""

from typing import Any

from titlespider.component import Component
from titlespider.items import Row
from titlespider.stats import CHANGE_STAT, OUTCOME_STAT, ROWS_STAT


class Tally(Component):
    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            stats = self.crawler.stats
            stats.inc_value(ROWS_STAT)
            stats.inc_value(OUTCOME_STAT + item["outcome"])
            if item["change"]:
                stats.inc_value(CHANGE_STAT + item["change"])
        return item
