"""A progress bar on a terminal, and a log line now and then elsewhere."""

import logging
from contextlib import ExitStack
from time import monotonic
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from titlespider.cli.logs import has_terminal
from titlespider.component import Component
from titlespider.stats import Totals

logger = logging.getLogger(__name__)

_BAR_INTERVAL = 0.2


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        on_terminal = has_terminal(crawler.settings)
        self._show = self._draw if on_terminal else self._log
        interval = _BAR_INTERVAL if on_terminal else crawler.settings.getfloat("LOGSTATS_INTERVAL")
        self._bar: Any = None
        self._cleanup = ExitStack()
        self._started = monotonic()
        if interval:
            self.every(interval, self._tick)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _close(self) -> None:
        self._cleanup.close()

    def _tick(self) -> None:
        totals = Totals.of(self.crawler.stats.get_stats())
        if totals.entries:
            # Resumed rows are done, but must not flatter the rate.
            self._show(max(totals.done, totals.resumed), totals.entries, totals.resumed)

    def _draw(self, done: int, total: int, resumed: int) -> None:
        if self._bar is None:
            from tqdm import tqdm

            bar = tqdm(
                total=total,
                initial=resumed,
                unit=" URLs",
                leave=False,
                dynamic_ncols=True,
                miniters=0,
                smoothing=0.05,
            )
            self._bar = self._cleanup.enter_context(bar)
            for handler in logging.root.handlers:
                handler.addFilter(self._make_room)
                self._cleanup.callback(handler.removeFilter, self._make_room)
        self._bar.total = total  # it grows with `follow`
        self._bar.update(done - self._bar.n)

    def _make_room(self, record: logging.LogRecord) -> bool:
        """A log line takes the bar's place, and the next tick draws the bar below it."""
        if record.levelno >= logging.INFO:
            self._bar.clear()
        return True

    def _log(self, done: int, total: int, resumed: int) -> None:
        from tqdm import tqdm

        rate = (done - resumed) / (monotonic() - self._started)
        left = tqdm.format_interval((total - done) / rate) if rate else "?"
        logger.info(f"{done:,} of {total:,} URLs, {rate:,.1f} a second, {left} left")
