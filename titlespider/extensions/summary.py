"""The closing summary: counts by outcome, where the rows went, and what went wrong."""

import logging
import shutil
import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from titlespider.cli.logs import has_terminal, printable
from titlespider.component import Component
from titlespider.errors import INTERRUPTED
from titlespider.feeds.outputs import DEFAULT_FEED
from titlespider.items import Change, Outcome, Row
from titlespider.stats import (
    CHANGE_STAT,
    DB_STAT,
    ENTRIES_STAT,
    FAILURE_STAT,
    LEFT_OUT_STAT,
    OUTCOME_STAT,
    OUTPUTS_STAT,
    RESUMED_STAT,
    ROWS_STAT,
)

logger = logging.getLogger(__name__)

# A setting: the crawl command will itself end with the sentence of a failure.
FROM_COMMAND = "TITLESPIDER_FROM_COMMAND"
_ROWS_SHOWN = 10


class Summary(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._first_rows: list[Row] = []
        self._started = monotonic()
        crawler.signals.connect(self._show, signals.engine_stopped)
        if crawler.settings.getbool(DEFAULT_FEED) and has_terminal(crawler.settings):
            crawler.signals.connect(self._on_row, signals.item_scraped)

    def _on_row(self, item: Any) -> None:
        if isinstance(item, Row):
            self._first_rows.append(item)
            self._first_rows.sort(key=lambda row: row["line"])
            del self._first_rows[_ROWS_SHOWN:]

    def _show(self) -> None:
        settings = self.crawler.settings
        to_terminal = settings.getbool("LOG_ENABLED") and not settings["LOG_FILE"]
        for line in map(printable, self._lines()):
            if to_terminal or has_terminal(settings):
                print(line, file=sys.stderr)
            if not to_terminal:
                logger.info("%s", line)
        if (sentence := self.crawler.stats.get_value(FAILURE_STAT)) and not settings[FROM_COMMAND]:
            logger.error("%s", sentence)

    def _lines(self) -> Iterator[str]:
        stats = self.crawler.stats.get_stats()
        rows = stats.get(ROWS_STAT, 0)
        if ENTRIES_STAT not in stats or (not rows and FAILURE_STAT in stats):
            return
        yield from self._preview(rows)
        total, seconds = stats.get(ENTRIES_STAT, 0), monotonic() - self._started
        count = f"{rows:,}" if rows == total else f"{rows:,} of {total:,}"
        outcomes = _counts(stats, OUTCOME_STAT, Outcome) or "none in this shard"
        yield f"{count} {'URL' if total == 1 else 'URLs'} in {seconds:.1f} s: {outcomes}"
        if resumed := stats.get(RESUMED_STAT):
            yield f"Resumed: {resumed:,} of them were done already"
        if changes := _counts(stats, CHANGE_STAT, Change):
            yield f"Changes: {changes}"
        if left_out := stats.get(LEFT_OUT_STAT):
            yield f"Not exported, as asked: {left_out:,}"
        places = [*stats.get(OUTPUTS_STAT, ()), *filter(None, [stats.get(DB_STAT)])]
        if len(places) > 4:
            places[2:-1] = [f"{len(places) - 3} more"]
        if places:
            yield f"Rows are in {', '.join(places)}"
        if FAILURE_STAT in stats and DB_STAT in stats:
            yield (
                "The run is unfinished, and the same command resumes it"
                if stats[FAILURE_STAT] == INTERRUPTED
                else "The run is unfinished: mend the cause below, then run the same command. "
                "Until then, pages that have a row are not fetched again"
            )

    def _preview(self, rows: int) -> Iterator[str]:
        width = shutil.get_terminal_size().columns
        for row in self._first_rows:
            ok = row["outcome"] == Outcome.OK
            said = (row["title"] or "(no title)") if ok else f"{row['outcome']}: {row['detail']}"
            yield row["url"] if len(row["url"]) < width else f"{row['url'][: width - 2]}…"
            yield f"  {said[:300]}"
        if self._first_rows:
            more = rows - len(self._first_rows)
            yield f"… and {more:,} more" if more > 0 else ""


def _counts(stats: dict[str, Any], prefix: str, names: Iterable[str]) -> str:
    return ", ".join(f"{stats[prefix + name]:,} {name}" for name in names if prefix + name in stats)
