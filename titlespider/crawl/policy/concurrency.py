"""How many requests to have in flight. As in TCP, it grows until something pushes back.

Pressure is how close a resource is to its limit: 0 when idle, and above 1 when overloaded.
"""

from titlespider.crawl.policy.link import Link

_FIRST_LEVEL = 64
# A request takes several turns of the loop, so more lag would slow the hosts with many URLs.
_LONGEST_LAG = 0.1
# Fewer requests than this would leave the CPU idle between answers.
_LEAST_FOR_THE_CPU = 32


class Concurrency:
    """`shares` is the number of processes that use this machine's link."""

    def __init__(self, ceiling: int, timeout: float, shares: int = 1) -> None:
        self._ceiling = ceiling
        self._level = float(min(max(_FIRST_LEVEL // shares, 8), ceiling))
        self._link = Link(timeout / 8, shares)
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
        self._level = max(self._level, min(self._link.can_carry, self._ceiling))
        self._lag += (lag - self._lag) / 4
        cpu = self._lag / _LONGEST_LAG if self._level > _LEAST_FOR_THE_CPU else 0
        self._pressure = max(self._link.pressure, cpu, memory)
        if self._pressure > 1:
            self.back_off(busy / min(max(self._link.pressure, 1), 3))

    def back_off(self, busy: float) -> None:
        """To just under the `busy` requests, so that the level falls only as fast as they do."""
        self._level = min(self._level, max(2, 0.8 * busy))
