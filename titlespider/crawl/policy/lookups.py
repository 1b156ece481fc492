"""How many names to look up at once. A home router drops queries when it gets too many.

Some names never get an answer, so a failure proves nothing. A query is known to have been dropped
only when its name resolves after all: on a second try, or as late as a query that was sent again.
"""

_FIRST_LEVEL = 24
_LEAST = 4
_MOST = 512
_SENT_AGAIN_AFTER = 2.5  # seconds, on top of the usual time


class Lookups:
    def __init__(self) -> None:
        self.level: float = _FIRST_LEVEL
        self.lowered_at = 0.0
        self._usual: float | None = None

    @property
    def overdue_after(self) -> float:
        return 0.5 + 3 * (self._usual or 0)

    def resolved(self, now: float, started_at: float, *, busy: int, overdue: int) -> None:
        """`busy` look-ups were running when this one started, and `overdue` ones are now."""
        seconds = now - started_at
        usual = seconds if self._usual is None else self._usual
        if seconds > _SENT_AGAIN_AFTER + 2 * usual:
            self.dropped(now, started_at, busy=busy)
            return
        self._usual = usual + (seconds - usual) / 16
        if busy >= self.level / 2:
            is_careful = self.lowered_at or overdue > self.level / 4
            self.level = min(self.level + (1 / self.level if is_careful else 0.25), _MOST)

    def dropped(self, now: float, started_at: float, *, busy: int) -> None:
        if started_at >= self.lowered_at and busy > _LEAST:  # once for each burst
            self.level, self.lowered_at = max(min(self.level, busy) * 0.6, _LEAST), now
