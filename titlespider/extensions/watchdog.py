"""Sees to it that no entry is left without a row, and that a stopped crawl stops promptly."""

from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler

from titlespider.component import Component
from titlespider.crawl.abort import abort
from titlespider.crawl.failures import NoPage
from titlespider.crawl.frontier import Frontier
from titlespider.crawl.scheduler import HostScheduler
from titlespider.crawl.visit import Visit
from titlespider.errors import INTERRUPTED
from titlespider.internals import requests_in_progress
from titlespider.items import Outcome

_LOOK_EVERY = 0.25
_DROPPED = NoPage(Outcome.UNREADABLE, "A Scrapy component dropped or held back this address.")


class Watchdog(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._frontier: Frontier | None = getattr(crawler.spider, "frontier", None)
        self._suspects: set[Visit] = set()
        self.every(_LOOK_EVERY, self._look)

    def _look(self) -> None:
        if (frontier := self._frontier) is None:
            return
        if self.crawler.engine.running:
            missing = self._missing(frontier)
            for visit in missing & self._suspects:
                visit.lost = True
                frontier.fail(visit, _DROPPED)
            self._suspects = missing - self._suspects
        elif self.crawler.engine.state is EngineState.SPIDER_CLOSING and not frontier.is_done:
            self._frontier = None
            abort(self.crawler, INTERRUPTED)  # drops the downloads, instead of waiting for them

    def _missing(self, frontier: Frontier) -> set[Visit]:
        """Visits that are nowhere: a user's component can drop a request without a word."""
        if frontier.feeds_workers or not frontier.is_waiting:
            return set()
        scheduler = HostScheduler.of(self.crawler)
        if requests_in_progress(self.crawler.engine) or len(frontier.in_flight) <= len(scheduler):
            return set()
        return set(frontier.in_flight.values()) - set(map(Visit.of, scheduler.waiting()))
