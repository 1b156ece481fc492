"""Whether our own network is down.

A failure is believed only once a later request has been answered. When none is, sites that have
answered before are asked again. If they have all stopped too, the fault is ours.

Until the first answer there is nobody to ask, and an outage looks like a list of dead sites. The
more sites there are, the less likely that is, so the longer they are tried.
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from math import inf
from typing import Any, Generic, TypeVar

Site = TypeVar("Site")

_KNOWN_SITES = 32
# The worst of this many oldest is forgotten, since the last sites to answer are the slowest.
_OLDEST = 8
_FAILED_PROBES = 3
# Before the first answer:
_MANY_HOSTS = 20  # fewer may well all be dead
_MOST_HOSTS = 120  # so many are tried for the longest time
_USUAL_WAIT = 5  # seconds


class Periods:
    """The recent stretches of time in which something was so."""

    def __init__(self) -> None:
        self._periods: deque[tuple[float, float]] = deque(maxlen=256)

    def add(self, start: float, end: float) -> None:
        if self._periods and start <= self._periods[-1][1]:
            start = min(start, self._periods.pop()[0])
        self._periods.append((start, end))

    def seconds_within(self, start: float, end: float) -> float:
        return sum(max(0, min(end, last) - max(start, first)) for first, last in self._periods)


class FirstFailures:
    """Those that come before any answer. Requests of the first `longest` seconds may be doubted."""

    def __init__(self, longest: float) -> None:
        self._longest = longest
        self._hosts: set[str] = set()
        self._began_at = inf

    def is_in_doubt(self, sent_at: float, hosts: Iterable[str]) -> bool:
        """Call at each one, with the hosts that are being tried."""
        self._began_at = min(self._began_at, sent_at)
        if len(self._hosts) < _MOST_HOSTS:
            self._hosts.update(hosts)
        seconds = self._longest * min(len(self._hosts) / _MOST_HOSTS, 1)
        return len(self._hosts) >= _MANY_HOSTS and sent_at - self._began_at < seconds


class Outage(Generic[Site]):
    """A `Site` is whatever the caller needs to ask it again. The lowest `rank` is asked first."""

    def __init__(self, now: float, rank: Callable[[Site], Any]) -> None:
        self._rank = rank
        self.answered_at = now
        #: The network has worked since this moment, since a request sent then was answered.
        self.works_since = now
        self.has_answered = self.is_down = False
        self.past = Periods()
        #: Hosts that have answered or, until one has, a host that the system has no route to.
        #: The first has gone longest without a probe.
        self.known: dict[str, Site] = {}
        self._failed: set[str] = set()

    def answered(self, now: float, sent_at: float) -> None:
        if self.is_down:  # an open connection may have outlasted its start
            self.past.add(self.works_since, now)
        elif not self.has_answered and now - _USUAL_WAIT > self.works_since:
            self.past.add(self.works_since, now - _USUAL_WAIT)  # for requests that still hang
        if not self.has_answered:
            self.known.clear()
        self.answered_at, self.has_answered, self.is_down = now, True, False
        if sent_at > self.works_since:
            self.works_since = sent_at
        self._failed.clear()

    def remember(self, host: str, site: Site) -> None:
        self.known.pop(host, None)
        self.known[host] = site
        if len(self.known) > _KNOWN_SITES:
            del self.known[max(islice(self.known, _OLDEST), key=self._rank_of)]

    def _rank_of(self, host: str) -> Any:
        return self._rank(self.known[host])

    def hosts_to_probe(self) -> list[str]:
        """The best first, to settle a doubt quickly. In an outage, each has its turn."""
        if self.is_down:
            return list(self.known)
        return sorted(self.known, key=lambda host: (host in self._failed, self._rank_of(host)))

    @property
    def can_tell(self) -> bool:
        """One site that stops answering may just as well be down itself."""
        return len(self.known) > 1 or self.is_down

    def is_in_doubt(self, failed_at: float) -> bool:
        return self.works_since < failed_at and self.can_tell

    def probe_failed(self, host: str, sent_at: float) -> bool:
        """Whether that is news, and leaves the question open, so that another probe is urgent."""
        if sent_at < self.answered_at or host in self._failed:
            return False
        self._failed.add(host)
        self.is_down |= len(self._failed) >= min(_FAILED_PROBES, len(self.known))
        return not self.is_down
