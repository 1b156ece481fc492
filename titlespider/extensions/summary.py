"""The closing summary: the totals, where the rows went, and what to do next."""

import logging
import shutil
import sys
from collections.abc import Iterator
from time import monotonic
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from titlespider.cli.logs import has_terminal, printable
from titlespider.component import Component
from titlespider.errors import INTERRUPTED
from titlespider.feeds.outputs import DEFAULT_FEED
from titlespider.items import Note, Outcome, Row
from titlespider.options import Options, Render
from titlespider.stats import DB_STAT, ENTRIES_STAT, FAILURE_STAT, OUTPUTS_STAT, Totals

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
        totals = Totals.of(stats)
        if ENTRIES_STAT not in stats or (not totals.done and FAILURE_STAT in stats):
            return
        yield from self._preview(totals.done + totals.own)
        yield from count_lines(totals, monotonic() - self._started)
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
        if not totals.unfinished:
            yield from next_steps(totals, Options.of(self.crawler))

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


def count_lines(totals: Totals, seconds: float) -> Iterator[str]:
    done, entries = totals.done, totals.entries
    count = _urls(entries) if done == entries else f"{done:,} of {_urls(entries)}"
    yield f"{count} in {seconds:.1f} s: {_listed(totals.outcomes) or 'none in this shard'}"
    if totals.doubtful:  # otherwise the outcomes say it all
        yield (
            f"Links: {totals.working:,} working, {totals.doubtful:,} doubtful, "
            f"{totals.broken:,} broken"
        )
    newly_broken = f"; {totals.newly_broken:,} newly broken" if totals.newly_broken else ""
    further = {
        "Notes": _listed(totals.notes),
        "Redirected": totals.redirected,
        "Found by following links": totals.found,
        "Rows of the spider's own requests": totals.own,
        "Resumed": totals.resumed and f"{totals.resumed:,} of them were done already",
        "Changes": _listed(totals.changes) + newly_broken,
        "Not exported, as asked": totals.left_out,
    }
    for label, value in further.items():
        if value:
            yield f"{label}: {value:,}" if isinstance(value, int) else f"{label}: {value}"
    yield from totals.remarks


def next_steps(totals: Totals, options: Options) -> Iterator[str]:
    if totals.retryable and options.has_list:
        how = (
            "run the same command with -a retry=failed"
            if options.db
            else "crawl with -a db=crawl.sqlite, and -a retry=failed then fetches only the failures"
        )
        yield f"{_urls(totals.retryable)} may work on another try: {how}"
    shells = totals.notes.get(Note.NEEDS_JAVASCRIPT)
    if shells and options.has_list and options.render is Render.NEVER:
        yield f"{_urls(shells)} cannot be read without JavaScript: add -a render=auto"


def _urls(count: int) -> str:
    return "1 URL" if count == 1 else f"{count:,} URLs"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
