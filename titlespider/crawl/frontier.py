"""The frontier: every entry that is waiting or in flight. It can grow during the crawl."""

import asyncio
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from scrapy import Request

from titlespider.crawl.backlog import Backlog
from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Finds, Visit, host_of
from titlespider.lists import Entry

# Redirected visits stay in memory until their new host has time for them.
_MAX_REDIRECTED = 20_000


class Frontier(ABC):
    """Iterate over it for visits, and `finish` each one when its row has been given."""

    def __init__(self) -> None:
        self.in_flight: dict[int, Visit] = {}  # by id
        self.is_waiting = False  # whether its reader has taken all that there is for now
        self.feeds_workers = False  # then its visits are fetched in other processes
        self._ready: deque[Visit] = deque()
        self._changed = asyncio.Event()

    async def __aiter__(self) -> AsyncIterator[Visit]:
        while not self.is_done:
            self._changed.clear()
            self._refill()
            while self._ready:
                visit = self._ready.popleft()
                self.in_flight[visit.id] = visit
                yield visit
            if not self.is_done:
                self.is_waiting = True
                await self._changed.wait()
                self.is_waiting = False

    @property
    @abstractmethod
    def is_done(self) -> bool: ...

    @abstractmethod
    def _refill(self) -> None:
        """Make more visits ready, as far as there is room."""

    @abstractmethod
    def redirected(self, visit: Visit, request: Request) -> bool:
        """Note that the visit goes on with this request. False if another process makes it."""

    def finish(self, number: int, finds: Finds | None = None) -> None:
        """`finds` are for a frontier that follows links."""
        del self.in_flight[number]
        self._changed.set()

    def fail(self, visit: Visit, failure: NoPage) -> None:
        """Hand a visit out again, to get a row without a page."""
        visit.failure = failure
        self._ready.append(visit)
        self._changed.set()


@dataclass(frozen=True, slots=True)
class Room:
    """How much may be in flight."""

    hosts: int = 1000
    entries: int = 2000  # shared among those hosts, within the next two bounds
    least_for_a_host: int = 8
    most_for_a_host: int = 128


@dataclass(slots=True, eq=False)
class _Host:
    name: str
    waiting: int
    next_number: int
    in_flight: int = 0


class ListFrontier(Frontier):
    """The main process's. It hands out a few entries of each host at a time.

    So memory is flat, and a list that is sorted by host runs like a mixed one.
    """

    def __init__(self, prepare: Callable[[Visit], None]) -> None:
        super().__init__()
        self.backlog = Backlog()
        self.room = Room()
        self._prepare = prepare
        self._waiting = 0
        self._hosts: dict[str, _Host] = {}  # those that have been started
        self._with_room: dict[_Host, None] = {}  # an ordered set
        self._host_by_visit: dict[int, _Host] = {}  # lacks a visit that has left its host
        self._has_unstarted_hosts = True

    def start(self, waiting: int) -> None:
        """The backlog now holds the list, with this many entries."""
        self._waiting = waiting
        self.backlog.count_hosts()

    def add(self, entries: Sequence[Entry]) -> None:
        """More entries, during the crawl."""
        first_number, unstarted = self.backlog.last_number() + 1, Counter[str]()
        with_hosts = [(host_of(entry), entry) for entry in entries]
        self._waiting += self.backlog.add(with_hosts)
        for name, _ in with_hosts:
            if host := self._hosts.get(name):
                host.waiting += 1
                self._with_room[host] = None
            else:
                unstarted[name] += 1
                self._has_unstarted_hosts = True
        self.backlog.grow_hosts(unstarted, first_number)
        self._changed.set()

    @property
    def is_done(self) -> bool:
        return not (self._waiting or self._ready or self.in_flight)

    def _refill(self) -> None:
        if len(self.in_flight) - len(self._host_by_visit) > _MAX_REDIRECTED:
            return
        room = self.room
        if self._has_unstarted_hosts and (wanted := room.hosts - len(self._hosts)) > 0:
            started = [_Host(*found) for found in self.backlog.start_hosts(wanted)]
            self._has_unstarted_hosts = len(started) == wanted
            self._hosts.update((host.name, host) for host in started)
            self._with_room.update(dict.fromkeys(started))
        share = room.entries // max(len(self._hosts), 1)
        most = max(room.least_for_a_host, min(share, room.most_for_a_host))
        hosts, self._with_room = self._with_room, {}
        for host in hosts:
            # Waiting until half are done saves queries.
            if host.waiting and host.in_flight <= most // 2:
                self._take(host, most - host.in_flight)

    def _take(self, host: _Host, count: int) -> None:
        for number, entry in self.backlog.entries_of(host.name, host.next_number, count):
            visit = self._visit(entry, number)
            visit.left_on_host = host.waiting
            self._ready.append(visit)
            self._host_by_visit[number] = host
            self._waiting -= 1
            host.waiting -= 1
            host.in_flight += 1
            host.next_number = number + 1

    def _visit(self, entry: Entry, number: int) -> Visit:
        visit = Visit.of_entry(entry, number)
        self._prepare(visit)
        return visit

    def redirected(self, visit: Visit, request: Request) -> bool:
        if visit.has_left_host:
            self.leave_host(visit.id)
        return True

    def leave_host(self, number: int) -> None:
        """The visit no longer takes up room at its listed host."""
        if host := self._host_by_visit.pop(number, None):
            host.in_flight -= 1
            if host.waiting:
                self._with_room[host] = None
            elif not host.in_flight:
                del self._hosts[host.name]
            self._changed.set()

    def finish(self, number: int, finds: Finds | None = None) -> None:
        self.leave_host(number)
        super().finish(number)

    def close(self) -> None:
        self.backlog.close()
