"""Simulated time."""

from heapq import heappop, heappush
from itertools import count


class Clock:
    def __init__(self):
        self.now = 1000.0
        self._events, self._numbers = [], count()

    def after(self, seconds, call, *arguments):
        heappush(self._events, (self.now + seconds, next(self._numbers), call, arguments))

    def run(self):
        """Until nothing is left to happen. Returns the seconds that took."""
        start = self.now
        while self._events:
            self.now, _, call, arguments = heappop(self._events)
            assert self.now - start < 100_000, "it never ends"
            call(*arguments)
        return self.now - start
