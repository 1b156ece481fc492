"""A scheduler that lets a request out only when both its host and our network can take it.

Waiting here costs no timeout, so a slow, huge or busy host holds up nothing but itself.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Self

from cachetools import LRUCache
from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from titlespider import internals
from titlespider.crawl.frontier import Frontier
from titlespider.crawl.policy.pace import Pace
from titlespider.crawl.visit import VISIT, Kind, Visit

# How many hosts' states are kept, here and in the middlewares.
REMEMBERED_HOSTS = 8192
# Request meta keys, each for seconds that this one request waits before it joins its host's queue.
BACKOFF = "backoff"
BACKOFF_WHILE_BUSY = "backoff_while_busy"  # ends early when there is nothing else to do
_MAX_WAITING_WHILE_BUSY = 500


@dataclass(slots=True, eq=False)
class _Queue:
    host: str
    limit: int
    pace: Pace
    requests: deque[Request] = field(default_factory=deque)
    in_flight: int = 0
    is_ready: bool = False
    timer: asyncio.TimerHandle | None = None


class HostScheduler(BaseScheduler):
    supports_skip_dupefilter_once = True  # nothing is filtered: a repeated URL has its own row

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._host_limit = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._slots = crawler.settings.getdict("DOWNLOAD_SLOTS")
        self._frontier: Frontier | None = getattr(crawler.spider, "frontier", None)
        self._paces = LRUCache[str, Pace](REMEMBERED_HOSTS)
        self._queues: dict[str, _Queue] = {}
        self._ready: dict[int, deque[_Queue]] = {}  # by the rough size of what the host has left
        self._queued = 0
        self._backing_off: dict[Request, asyncio.TimerHandle] = {}
        self._while_busy: dict[Request, None] = {}  # an ordered subset of those
        self.in_flight: dict[Request, _Queue] = {}
        #: How many may be in flight. The middleware that watches the network moves it.
        self.limit = crawler.settings.getint("CONCURRENT_REQUESTS")
        self._allowed: int | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @staticmethod
    def of(crawler: Crawler) -> "HostScheduler":
        scheduler = crawler.engine.scheduler
        assert isinstance(scheduler, HostScheduler), "the SCHEDULER setting must stay as it is"
        return scheduler

    def open(self, spider: Spider) -> None:
        self._visit_for: Callable[[Request], Visit] = getattr(spider, "visit_for", Visit.of)
        internals.on_each_download(self._crawler.engine, self._release)

    def __len__(self) -> int:
        return self._queued + len(self._backing_off)

    def has_pending_requests(self) -> bool:
        return len(self) > 0

    def waiting(self) -> Iterator[Request]:
        yield from self._backing_off
        for queue in self._queues.values():
            yield from queue.requests

    def pace(self, host: str) -> Pace:
        queue = self._queues.get(host)
        return queue.pace if queue else self._paces.setdefault(host, Pace())

    def last_pause_ends(self) -> float:
        return max((pace.not_before for pace in self._paces.values()), default=0)

    def left_on_host(self, visit: Visit) -> int:
        """How many URLs depend on the visit's host, as far as is known."""
        queue = self._queues.get(visit.host)
        return max(visit.left_on_host, len(queue.requests) + queue.in_flight if queue else 0)

    @property
    def hosts(self) -> Set[str]:
        """Those with a request in flight or in their queue."""
        return self._queues.keys()

    def enqueue_request(self, request: Request) -> bool:
        visit = request.meta.get(VISIT) or self._visit_for(request)
        if visit.lost:
            return False
        is_redirected_entry = visit.redirects and visit.kind is Kind.ENTRY
        if is_redirected_entry and self._frontier and not self._frontier.redirected(visit, request):
            return True
        if seconds := request.meta.pop(BACKOFF, 0):
            self._back_off(request, seconds)
        elif seconds := request.meta.pop(BACKOFF_WHILE_BUSY, 0):
            self._back_off(request, seconds)
            self._while_busy[request] = None
            if len(self._while_busy) > _MAX_WAITING_WHILE_BUSY:
                self._end_backoff(next(iter(self._while_busy)))
        else:
            queue = self._queue_of(visit.host)
            (queue.requests.appendleft if request.priority > 0 else queue.requests.append)(request)
            self._queued += 1
            self._offer(queue, first=bool(visit.redirects))
        return True

    def next_request(self) -> Request | None:
        if self._while_busy and not self._queued and not self.in_flight:
            for request in list(self._while_busy):
                self._end_backoff(request)
        while self._ready and self._has_room():
            queue, now = self._pop_ready(), monotonic()
            if not queue.requests or queue.in_flight >= queue.pace.at_a_time(queue.limit):
                continue
            if now < queue.pace.not_before:
                self._offer_later(queue, queue.pace.not_before - now)
                continue
            request = queue.requests.popleft()
            self._queued -= 1
            queue.in_flight += 1
            if (visit := Visit.of(request)).lost:  # nobody waits for it any more
                self._free_place(queue)
                continue
            visit.sent_at = now
            self.in_flight[request] = queue
            if self._allowed:
                self._allowed -= 1
            if queue.pace.gap:
                self._offer_later(queue, queue.pace.gap)
            else:
                self._offer(queue, first=True)
            return request
        return None

    def _has_room(self) -> bool:
        return len(self.in_flight) < self.limit if self._allowed is None else self._allowed > 0

    def allow_only(self, count: int | None) -> None:
        """Let this many more requests out and then pause; None goes on as usual."""
        self._allowed = count
        self.wake()

    def has_place(self, host: str, *, not_counting: int) -> bool:
        queue = self._queues.get(host)
        return not queue or queue.in_flight - not_counting < queue.limit

    @contextmanager
    def extra_request(self, host: str) -> Iterator[None]:
        """Take one of a host's places for a request that does not pass the scheduler."""
        queue = self._queue_of(host)
        queue.in_flight += 1
        try:
            yield
        finally:
            self._free_place(queue)

    def reconsider(self, host: str) -> None:
        """The host's pace now allows more."""
        if queue := self._queues.get(host):
            self._offer(queue, first=True)
            self.wake()

    def skip_ahead(self, host: str) -> None:
        """Go on from the middle of a host's queue, since neighbouring pages often fail alike."""
        if queue := self._queues.get(host):
            queue.requests.rotate(len(queue.requests) // 2)

    def wake(self) -> None:
        internals.wake(self._crawler.engine)

    def _release(self, request: Request) -> None:
        if queue := self.in_flight.pop(request, None):
            self._free_place(queue)

    def _free_place(self, queue: _Queue) -> None:
        queue.in_flight -= 1
        if queue.requests:
            self._offer(queue, first=True)  # while its connection is still open
        elif not queue.in_flight:
            self._paces[queue.host] = self._queues.pop(queue.host).pace
            internals.forget_idle_slot(self._crawler.engine, queue.host)

    def _queue_of(self, host: str) -> _Queue:
        queue = self._queues.get(host)
        if queue is None:
            limit = self._slots.get(host, {}).get("concurrency", self._host_limit)
            queue = self._queues[host] = _Queue(host, limit, self.pace(host))
        return queue

    def _offer(self, queue: _Queue, *, first: bool) -> None:
        """Hosts with the most URLs left go first, or the biggest would run on alone at the end."""
        if queue.requests and not queue.is_ready:
            queue.is_ready = True
            left = max(Visit.of(queue.requests[0]).left_on_host, len(queue.requests))
            equals = self._ready.setdefault(left.bit_length(), deque())
            (equals.appendleft if first else equals.append)(queue)

    def _pop_ready(self) -> _Queue:
        size = max(self._ready)
        queue = self._ready[size].popleft()
        if not self._ready[size]:
            del self._ready[size]
        queue.is_ready = False
        return queue

    def _offer_later(self, queue: _Queue, seconds: float) -> None:
        if queue.timer:
            queue.timer.cancel()
        queue.timer = asyncio.get_running_loop().call_later(seconds, self.reconsider, queue.host)

    def _back_off(self, request: Request, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self._end_backoff, request)
        self._backing_off[request] = timer

    def _end_backoff(self, request: Request) -> None:
        self._backing_off.pop(request).cancel()
        self._while_busy.pop(request, None)
        self.enqueue_request(request)
        self.wake()
