"""Host names to addresses, through the system's resolver, and no faster than it can answer."""

import asyncio
import socket
from collections import deque
from functools import lru_cache, partial
from ipaddress import ip_address
from time import monotonic

from cachetools import LRUCache, TTLCache

from titlespider.crawl.failures import NoPage, of_exception
from titlespider.crawl.policy.lookups import Lookups, Query
from titlespider.downloads.addresses import Address, as_address
from titlespider.items import Outcome
from titlespider.threads import in_own_thread

_NAMES = 4096
_MAX_TRIES = 4
_LOOK_EVERY = 0.1
_KNOWN_NAMES = 3
# Until a name has been resolved, it takes so many domains without an answer to show an outage.
_MANY_DOMAINS = 10
_RESERVED = ("test", "invalid", "example", "localhost", "local")  # no name server has these


async def resolve(host: str, port: int, timeout: float) -> list[Address]:
    """Waiting for its turn is no part of the timeout."""
    if literal := as_address(host):
        return [literal]
    return await _resolver(asyncio.get_running_loop()).resolve(host, port, timeout)


async def resolver_is_down(timeout: float) -> bool:
    """Whether the names that were resolved last now get no answer, or else the first asked."""
    return await _resolver(asyncio.get_running_loop()).is_down(timeout)


@lru_cache(maxsize=1)
def _resolver(loop: asyncio.AbstractEventLoop) -> "_Resolver":
    return _Resolver()


async def _look_up(host: str, port: int, timeout: float) -> list[Address] | NoPage:
    """Returns a failure if no answer came, and raises one if the answer is that there is none."""
    ask = partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM)
    try:
        async with asyncio.timeout(timeout):
            found = await asyncio.wrap_future(in_own_thread(ask))
    except UnicodeError:  # an empty or overlong label
        raise socket.gaierror(socket.EAI_NONAME, host) from None
    except TimeoutError:
        detail = "Looking up the site's name took too long."
        return NoPage(Outcome.DNS_ERROR, detail, unreached=True)
    except socket.gaierror as error:
        if error.errno != socket.EAI_AGAIN:
            raise
        return of_exception(error)
    return list(dict.fromkeys(ip_address(each[4][0]) for each in found))


async def _gets_an_answer(host: str, port: int, timeout: float) -> bool:
    try:
        return not isinstance(await _look_up(host, port, timeout), NoPage)
    except OSError:  # even "no such name" is an answer
        return True


class _Resolver:
    def __init__(self) -> None:
        self._policy = Lookups()
        self._answers = TTLCache[str, asyncio.Task[list[Address]]](_NAMES, ttl=300)
        self._unanswered = LRUCache[str, Query](_NAMES)
        self._waiting: deque[asyncio.Future[Query]] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._known = LRUCache[str, int](_KNOWN_NAMES)  # those resolved last, with their ports
        self._first_asked: dict[str, tuple[str, int]] = {}  # a name and its port, by domain
        self._works_since = 0.0  # a query that began then was answered
        self._check: asyncio.Task[bool] | None = None

    async def resolve(self, host: str, port: int, timeout: float) -> list[Address]:
        task = self._answers.get(host)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._answers[host] = asyncio.create_task(self._ask(host, port, timeout))
        return task.result() if task.done() else await asyncio.shield(task)

    async def _ask(self, host: str, port: int, timeout: float, tries: int = 1) -> list[Address]:
        labels = host.rstrip(".").split(".")[-2:]
        if len(self._first_asked) < _MANY_DOMAINS and labels[1:] and labels[1] not in _RESERVED:
            self._first_asked[".".join(labels)] = host, port
        turn = asyncio.Future[Query]()
        # A second try goes first, since it shows whether queries are being dropped.
        (self._waiting.appendleft if host in self._unanswered else self._waiting.append)(turn)
        self._start_waiting()
        query = await turn
        try:
            found = await _look_up(host, port, timeout)
        finally:
            self._policy.end(query)
            self._start_waiting()
        if not isinstance(found, NoPage):
            if earlier := self._unanswered.pop(host, None):
                self._policy.dropped(monotonic(), earlier)
            self._policy.resolved(monotonic(), query)
            self._known[host], self._works_since = port, max(self._works_since, query.started_at)
            return found
        self._unanswered[host], was_crowded = query, self._policy.has_many_overdue
        if self._policy.may_have_been_dropped(query) and tries < _MAX_TRIES:
            return await self._ask(host, port, timeout, tries + 1)
        if self._works_since <= query.started_at and self._names_to_test().keys() - {host}:
            found.resolver_is_down = await self.is_down(timeout)
        found.passing |= was_crowded
        raise found

    async def is_down(self, timeout: float) -> bool:
        if not self._check or self._check.done():
            self._check = asyncio.create_task(self._fails_for_other_names(timeout))
        return await asyncio.shield(self._check)

    async def _fails_for_other_names(self, timeout: float) -> bool:
        tests = [_gets_an_answer(*name, timeout) for name in self._names_to_test().items()]
        return bool(tests) and not any(await asyncio.gather(*tests))

    def _names_to_test(self) -> dict[str, int]:
        if self._known or len(self._first_asked) < _MANY_DOMAINS:
            return dict(self._known)
        return dict(self._first_asked.values())

    def _start_waiting(self) -> None:
        while self._waiting and (query := self._policy.start(monotonic())):
            if (turn := self._waiting.popleft()).cancelled():
                self._policy.end(query)
            else:
                turn.set_result(query)
        if self._waiting and not self._timer:  # a place also comes free when a query is overdue
            self._timer = asyncio.get_running_loop().call_later(_LOOK_EVERY, self._look_again)

    def _look_again(self) -> None:
        self._timer = None
        self._start_waiting()
