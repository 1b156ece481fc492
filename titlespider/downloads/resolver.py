"""Host names to addresses, through the system's resolver, and no faster than it can answer."""

import asyncio
import socket
from collections import deque
from dataclasses import dataclass
from functools import lru_cache, partial
from ipaddress import ip_address
from time import monotonic

from cachetools import LRUCache, TTLCache

from titlespider.crawl.failures import NoPage
from titlespider.crawl.policy.lookups import Lookups
from titlespider.downloads.addresses import Address, as_address
from titlespider.items import Outcome
from titlespider.threads import in_own_thread

_NAMES = 4096
_MAX_TRIES = 4


async def resolve(host: str, port: int, timeout: float) -> list[Address]:
    """Waiting for its turn is no part of the timeout."""
    if literal := as_address(host):
        return [literal]
    return await _resolver(asyncio.get_running_loop()).resolve(host, port, timeout)


@lru_cache(maxsize=1)
def _resolver(loop: asyncio.AbstractEventLoop) -> "_Resolver":
    return _Resolver()


def _look_up(host: str, port: int) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError:  # an empty or overlong label
        raise socket.gaierror(socket.EAI_NONAME, host) from None
    return list(dict.fromkeys(ip_address(each[4][0]) for each in found))


@dataclass(slots=True, eq=False)
class _Query:
    busy: int  # how many ran when it started, itself included
    started_at: float


class _Resolver:
    def __init__(self) -> None:
        self._policy = Lookups()
        self._answers = TTLCache[str, asyncio.Task[list[Address]]](_NAMES, ttl=300)
        self._unanswered = LRUCache[str, _Query](_NAMES)
        self._running: set[_Query] = set()
        self._waiting: deque[asyncio.Future[_Query]] = deque()

    async def resolve(self, host: str, port: int, timeout: float) -> list[Address]:
        task = self._answers.get(host)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._answers[host] = asyncio.create_task(self._ask(host, port, timeout))
        return task.result() if task.done() else await asyncio.shield(task)

    async def _ask(self, host: str, port: int, timeout: float, tries: int = 1) -> list[Address]:
        query = await self._turn()
        try:
            async with asyncio.timeout(timeout):
                found = await asyncio.wrap_future(in_own_thread(partial(_look_up, host, port)))
        except (socket.gaierror, TimeoutError) as error:
            if isinstance(error, socket.gaierror) and error.errno != socket.EAI_AGAIN:
                raise
            self._unanswered[host] = query
            # Unless we have meanwhile learnt that we asked too much, the fault is the name's.
            if self._policy.lowered_at < query.started_at or tries == _MAX_TRIES:
                if isinstance(error, socket.gaierror):
                    raise
                detail = "Looking up the site's name took too long."
                raise NoPage(Outcome.DNS_ERROR, detail, unreached=True) from None
        else:
            self._learn(host, query)
            return found
        finally:
            self._running.discard(query)
            self._start_waiting()
        return await self._ask(host, port, timeout, tries + 1)

    def _learn(self, host: str, query: _Query) -> None:
        now = monotonic()
        if earlier := self._unanswered.pop(host, None):
            self._policy.dropped(now, earlier.started_at, busy=earlier.busy)
        late = now - self._policy.overdue_after
        overdue = sum(each.started_at < late for each in self._running)
        self._policy.resolved(now, query.started_at, busy=query.busy, overdue=overdue)

    def _turn(self) -> asyncio.Future[_Query]:
        self._waiting.append(turn := asyncio.Future[_Query]())
        self._start_waiting()
        return turn

    def _start_waiting(self) -> None:
        while self._waiting and len(self._running) < self._policy.level:
            if not (turn := self._waiting.popleft()).cancelled():
                self._running.add(query := _Query(len(self._running) + 1, monotonic()))
                turn.set_result(query)
