"""A scheduler that lets a request out only when its host can take it.

Waiting here costs no download slot and no timeout, so a slow, huge or sulking host holds up
nothing but itself.
"""

import asyncio
from collections import deque
from dataclasses import dataclass, field
from time import monotonic
from typing import Self

from cachetools import LRUCache
from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from titlespider.crawl.visit import Visit

# How many hosts' rules and states are kept, here and in the middlewares.
REMEMBERED_HOSTS = 2048
# Request meta key: seconds for which this one request stays out of its host's queue.
BACKOFF = "backoff"


@dataclass(slots=True)
class Pace:
    """How gently a host has asked to be treated."""

    crawl_delay: float = 0
    slowdown: float = 0
    not_before: float = 0  # on the monotonic clock

    @property
    def gap(self) -> float:
        return max(self.crawl_delay, self.slowdown)


@dataclass(slots=True, eq=False)
class _Queue:
    host: str
    limit: int
    requests: deque[Request] = field(default_factory=deque)
    out: int = 0
    due: bool = False  # among the ready queues, or waiting on a timer


class HostScheduler(BaseScheduler):
    supports_skip_dupefilter_once = True  # nothing is filtered: a repeated URL has its own row

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._limit = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._kept_connections = crawler.settings.getint("TITLESPIDER_KEPT_CONNECTIONS")
        self._slots = crawler.settings.getdict("DOWNLOAD_SLOTS")
        self._queues: dict[str, _Queue] = {}
        self._ready: deque[_Queue] = deque()
        self._out: dict[Visit, _Queue] = {}
        self._waiting = 0
        self._backing_off: set[Visit] = set()
        self.paces = LRUCache[str, Pace](REMEMBERED_HOSTS)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @staticmethod
    def of(crawler: Crawler) -> "HostScheduler":
        scheduler = crawler.engine.scheduler
        assert isinstance(scheduler, HostScheduler), "the SCHEDULER setting must stay as it is"
        return scheduler

    def __len__(self) -> int:
        return self._waiting + len(self._backing_off)

    def has_pending_requests(self) -> bool:
        return len(self) > 0

    def enqueue_request(self, request: Request) -> bool:
        visit = Visit.of(request)
        self.release(visit)
        self._backing_off.discard(visit)
        if backoff := request.meta.pop(BACKOFF, 0):
            self._backing_off.add(visit)
            asyncio.get_running_loop().call_later(backoff, self._resubmit, request)
            return True
        queue = self._queues.get(visit.host)
        if queue is None:
            limit = self._slots.get(visit.host, {}).get("concurrency", self._limit)
            queue = self._queues[visit.host] = _Queue(visit.host, limit)
        queue.requests.append(request)
        self._waiting += 1
        if not queue.due:
            queue.due = True
            self._ready.append(queue)
        return True

    def next_request(self) -> Request | None:
        while self._ready:
            queue = self._ready[0]
            pace = self.paces.get(queue.host) if self.paces else None
            # Two at once could not both keep the gap.
            limit = 1 if pace and pace.gap else queue.limit
            if not queue.requests or queue.out >= limit:
                self._ready.popleft().due = False
            elif pace and (wait := pace.not_before - monotonic()) > 0:
                asyncio.get_running_loop().call_later(wait, self._wake, self._ready.popleft())
            else:
                request = queue.requests.popleft()
                self._waiting -= 1
                if (visit := Visit.of(request)).entry.line:  # others never end in `release`
                    self._out[visit] = queue
                    queue.out += 1
                return request
        return None

    def release(self, visit: Visit) -> None:
        """The visit's request is over, so its host can take another."""
        queue = self._out.pop(visit, None)
        if queue is None:
            return
        queue.out -= 1
        if queue.requests and not queue.due:
            queue.due = True
            # Hosts take turns, unless they are so many that its connection would be closed by then.
            crowded = len(self._queues) > self._kept_connections
            (self._ready.appendleft if crowded else self._ready.append)(queue)
        elif not queue.requests and not queue.out:
            self._forget(queue.host)

    def _forget(self, host: str) -> None:
        del self._queues[host]
        # Scrapy keeps an idle slot for up to two minutes, which is some 100,000 of them.
        slots = self._crawler.engine.downloader.slots
        if (slot := slots.get(host)) and not slot.active and not slot.delay:
            del slots[host]

    def _wake(self, queue: _Queue) -> None:
        queue.due = False
        self._waiting -= 1
        self._resubmit(queue.requests.pop())

    def _resubmit(self, request: Request) -> None:
        # Only a new request makes the engine ask again before its next heartbeat.
        if self._crawler.engine.running:
            self._crawler.engine.crawl(request)

    def held(self) -> set[Visit]:
        """The visits whose requests wait here."""
        queued = (request for queue in self._queues.values() for request in queue.requests)
        return self._backing_off.union(map(Visit.of, queued))
