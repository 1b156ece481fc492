"""How many requests to have in flight. As in TCP, it grows until something pushes back.

Pressure is how close a resource is to its limit: 0 when idle, and above 1 when overloaded.
"""

from math import exp

_FIRST_LEVEL = 64
# Measures fade with this time constant, in seconds.
_MEMORY = 2.0
# A smaller body comes in TCP's first flight, and so says nothing of the link.
_SIZEABLE = 16_000
_SLOWEST_LINK = 20_000  # bytes a second
_LONGEST_LAG = 0.25
# Fewer requests than this would leave the CPU idle between answers.
_LEAST_FOR_THE_CPU = 32


class Concurrency:
    """`shares` is the number of processes that use this machine's link."""

    def __init__(self, ceiling: int, timeout: float, shares: int = 1) -> None:
        self._ceiling = ceiling
        self._level = float(min(max(_FIRST_LEVEL // shares, 8), ceiling))
        self._link = _Link(timeout / 8, shares)
        self._lag = 0.0
        self._pressure = 0.0

    @property
    def level(self) -> int:
        return int(self._level)

    @property
    def link_is_full(self) -> bool:
        return self._link.pressure > 1

    def finished(self, size: int, body_seconds: float, busy: int) -> None:
        """Each round of responses can double the level. `size` is 0 for one that is no page."""
        self._link.finished(size, body_seconds)
        if self._pressure < 1 and busy >= self._level / 2:
            self._level = min(self._level + 1 - self._pressure, self._ceiling)

    def adjust(
        self, seconds: float, *, busy: int, receiving: int, received: int, lag: float, memory: float
    ) -> None:
        """Call regularly. `received` is the bytes of these `seconds`, and `memory` a pressure."""
        self._link.measure(seconds, receiving, received)
        self._lag += (lag - self._lag) / 4
        cpu = self._lag / _LONGEST_LAG if self._level > _LEAST_FOR_THE_CPU else 0
        self._pressure = max(self._link.pressure, cpu, memory)
        if self._pressure > 1:
            self.back_off(busy)

    def back_off(self, busy: int) -> None:
        """To just under what is in flight, so that it stops falling once that has helped."""
        self._level = min(self._level, max(2, 0.8 * busy))


class _Link:
    """Tells a full link, on which every body is slow, from some slow servers."""

    def __init__(self, longest_body: float, shares: int) -> None:
        self._longest_body = longest_body
        self._shares = shares
        self._seconds_receiving = self._bodies = self._rate = self._best_rate = 0.0
        self._since_a_fast_body = _MEMORY
        self.pressure = 0.0

    def finished(self, size: int, seconds: float) -> None:
        self._bodies += size > 0
        if size >= _SIZEABLE and seconds < self._longest_body / 8:
            self._since_a_fast_body = 0

    def measure(self, seconds: float, receiving: int, received: int) -> None:
        kept = exp(-seconds / _MEMORY)
        self._since_a_fast_body += seconds
        self._seconds_receiving = self._seconds_receiving * kept + receiving * seconds
        self._bodies *= kept
        self._rate = self._rate * kept + (1 - kept) * received / seconds
        self._best_rate = max(self._best_rate * kept**0.02, self._rate)
        # If fewer transfers bring fewer bytes, the servers were the limit and not the link.
        at_its_limit = self._rate > max(_SLOWEST_LINK, 0.7 * self._best_rate) / self._shares
        if receiving > 1 and at_its_limit and self._since_a_fast_body >= _MEMORY:
            body_seconds = self._seconds_receiving / max(self._bodies, 0.25)  # Little's law
            self.pressure = body_seconds / self._longest_body
        else:
            self.pressure = 0
