"""Whether our link is full. Then every body is slow, as it also is when the servers are.

So slow bodies start an experiment. If fewer transfers are each faster, the link was the limit.
"""

from math import exp
from typing import NamedTuple

# Measures fade with this time constant, in seconds.
_MEMORY = 2.0
# A smaller body comes in TCP's first flight, and so says nothing of the link.
_SIZEABLE = 16_000
_SLOWEST_LINK = 20_000  # bytes a second
_FEWEST_TRANSFERS = 3


class _Load(NamedTuple):
    transfers: float
    speed: float  # of each, in bytes a second


class Link:
    """A body should take no more than `longest_body` seconds."""

    def __init__(self, longest_body: float, shares: int) -> None:
        self._longest_body = longest_body
        self._slowest = _SLOWEST_LINK / shares
        self._seconds_receiving = self._bodies = self._bytes = 0.0
        self._since_a_fast_body = _MEMORY
        self._before: _Load | None = None  # when the experiment began
        self._speed_of_servers = 0.0  # where that is known to be the limit
        self.pressure = 0.0
        #: After a measure that has cleared the link: how many transfers it had been carrying.
        self.can_carry = 0.0

    def finished(self, size: int, seconds: float) -> None:
        self._bodies += size > 0
        if size >= _SIZEABLE and seconds < self._longest_body / 8:
            self._since_a_fast_body = 0

    def measure(self, seconds: float, receiving: int, received: int) -> None:
        """In the last `seconds`, `receiving` transfers got `received` bytes between them."""
        kept = exp(-seconds / _MEMORY)
        self._since_a_fast_body += seconds
        self._seconds_receiving = self._seconds_receiving * kept + receiving * seconds
        self._bodies *= kept
        self._bytes = self._bytes * kept + received
        self.pressure = self.can_carry = 0
        transfers = self._seconds_receiving / _MEMORY
        load = _Load(transfers, self._bytes / max(self._seconds_receiving, seconds))
        if self._before:
            self._compare(self._before, load)
        if self._may_be_full(load):
            body_seconds = self._seconds_receiving / max(self._bodies, 0.25)  # Little's law
            self.pressure = body_seconds / self._longest_body
        if self.pressure <= 1:
            self._before = None
        elif not self._before or transfers > self._before.transfers:
            self._before = load

    def _may_be_full(self, load: _Load) -> bool:
        if self._since_a_fast_body < _MEMORY:
            self._speed_of_servers = 0
            return False
        if self._speed_of_servers and load.speed > 0.75 * self._speed_of_servers:
            self._speed_of_servers = max(self._speed_of_servers, load.speed)
            return False
        return load.transfers > _FEWEST_TRANSFERS and self._bytes / _MEMORY > self._slowest

    def _compare(self, before: _Load, now: _Load) -> None:
        """End the experiment once transfers are clearly fewer. No faster: the servers are slow."""
        if now.transfers < 0.7 * before.transfers:
            self._before, self._speed_of_servers = None, 0
            if now.speed < 1.15 * before.speed:
                self._speed_of_servers, self.can_carry = now.speed, before.transfers
