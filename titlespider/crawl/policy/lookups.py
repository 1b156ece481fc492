"""How many names to look up at once. A home router drops queries when it gets too many.

Some names never get an answer, so a failure proves nothing. A query is known to have been dropped
only when its name resolves after all: on a second try, or as late as a query that was sent again.
"""

from dataclasses import dataclass
from math import inf

_FIRST_LEVEL = 24
_LEAST = 4
_MOST = 512
_SENT_AGAIN_AFTER = 2.5  # seconds, on top of the usual time
_WARY_FOR = 10  # seconds after a dropped query


@dataclass(frozen=True, slots=True, eq=False)
class Query:
    started_at: float
    busy: int  # how many ran when it started, itself included


class Lookups:
    def __init__(self) -> None:
        self.level: float = _FIRST_LEVEL
        self._lowered_at = 0.0
        self._dropped_at = -inf
        self._usual_seconds: float | None = None
        self._running: dict[Query, None] = {}  # oldest first
        self._overdue: set[Query] = set()

    def start(self, now: float) -> Query | None:
        """None if there is no room for now."""
        # A query that began before `late` is overdue: it may never get an answer.
        late = -inf if self._usual_seconds is None else now - 0.5 - 3 * self._usual_seconds
        while self._running and (oldest := next(iter(self._running))).started_at < late:
            del self._running[oldest]
            self._overdue.add(oldest)
        # Names that never answer must not hold up the others, but dropped queries should.
        is_wary = now < self._dropped_at + _WARY_FOR
        busy = len(self._running) + len(self._overdue) // (1 if is_wary else 8)
        if busy >= self.level:
            return None
        self._running[query := Query(now, busy + 1)] = None
        return query

    def end(self, query: Query) -> None:
        self._running.pop(query, None)
        self._overdue.discard(query)

    def resolved(self, now: float, query: Query) -> None:
        """The level rises: quickly at first, and by one a round after any sign of trouble."""
        seconds = now - query.started_at
        usual = seconds if self._usual_seconds is None else self._usual_seconds
        if seconds > _SENT_AGAIN_AFTER + 2 * usual:
            self.dropped(now, query)
            return
        self._usual_seconds = usual + (seconds - usual) / 16
        if query.busy >= self.level / 2:
            is_careful = self._lowered_at or self.has_many_overdue
            self.level = min(self.level + (1 / self.level if is_careful else 0.25), _MOST)

    def dropped(self, now: float, query: Query) -> None:
        self._dropped_at = now
        if query.started_at >= self._lowered_at and query.busy > _LEAST:  # once for each burst
            self.level, self._lowered_at = max(min(self.level, query.busy) * 0.6, _LEAST), now

    def may_have_been_dropped(self, query: Query) -> bool:
        """Whether we have learnt, since it started, that others were."""
        return query.started_at < self._dropped_at

    @property
    def has_many_overdue(self) -> bool:
        return len(self._overdue) > self.level / 4
