"""Counts rows for `Totals`, before `keep=` or a user's pipeline drops any."""

from collections.abc import Iterator
from typing import Any

from titlespider import stats
from titlespider.component import Component
from titlespider.items import Change, Row
from titlespider.verdicts import Verdict, is_newly_broken, is_worth_retrying, verdict_of


class Tally(Component):
    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            increase = self.crawler.stats.inc_value
            for name in stats_of(item):
                increase(name)
        return item


def stats_of(row: Row) -> Iterator[str]:
    """The stats that a row counts towards."""
    if change := row["change"]:
        yield stats.CHANGE_STAT + change
        if change == Change.REMOVED:  # its values are those of an earlier crawl
            return
    yield stats.ROWS_STAT
    yield stats.OUTCOME_STAT + row["outcome"]
    if not row["line"]:
        yield stats.OWN_STAT + row["outcome"]
        return
    verdict = verdict_of(row)
    yield stats.VERDICT_STAT + verdict
    for note in row["notes"] or ():
        yield stats.NOTE_STAT + note
    if row["redirects"]:
        yield stats.REDIRECTED_STAT
    if verdict is not Verdict.WORKING:
        if is_worth_retrying(row):
            yield stats.RETRYABLE_STAT
        if is_newly_broken(row):
            yield stats.NEWLY_BROKEN_STAT
