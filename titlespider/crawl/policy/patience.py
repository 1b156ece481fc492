"""When to give up on a site. Patience grows with the stake: the URLs that depend on the site.

A site can fail in three ways. It is silent (a timeout), unreachable (a connection fails at once),
or it refuses (429 or 503).
"""

from dataclasses import dataclass
from math import log, log2

_MOST_TIMEOUTS = 10
# So many pages can hang together, which is no sign that their site is dead.
_AT_A_TIME = 4
_URLS_FOR_ONE_TIMEOUT = 15  # and one more each time that they triple
# With fewer URLs than this, a site that refuses and has served no page gets only the usual retries.
_WORTH_WAITING_FOR = 10
_SHORTEST_WAIT, _LONGEST_WAIT = 1, 5  # seconds between tries at an unreachable site


def timeouts_for(stake: int) -> int:
    """How many timeouts in a row a site that has never answered is worth.

    >>> [timeouts_for(urls) for urls in (1, 25, 50, 200, 1000, 10**9)]
    [1, 1, 2, 3, 4, 10]
    """
    return min(1 + int(log(max(stake / _URLS_FOR_ONE_TIMEOUT, 1), 3)), _MOST_TIMEOUTS)


@dataclass(slots=True)
class Patience:
    """One site's record."""

    _pages: int = 0
    _answered_at: float | None = None
    _stake: int = 0  # the highest since its last page
    _silences: int = 0
    _silent_at: float = 0
    _unreachable_since: float | None = None
    _refusals: int = 0
    _refusing_since: float = 0

    def answered(self, now: float, *, with_a_page: bool) -> None:
        self._answered_at, self._unreachable_since = now, None
        if with_a_page:
            self._pages += 1
            self._stake = self._silences = self._refusals = 0

    def at_stake(self, urls: int) -> None:
        """Call at each failure, before the methods below."""
        self._stake = max(self._stake, urls)

    @property
    def has_answered(self) -> bool:
        return self._answered_at is not None

    @property
    def other_pages_may_work(self) -> bool:
        """Whether there is reason to think so, or many to lose if they do."""
        return self.has_answered and (self._pages > 0 or self._stake > _AT_A_TIME)

    def is_silence(self, sent_at: float, *, hung_before: bool) -> bool:
        """Whether a timeout is news about the site, and not just about one page."""
        served_meanwhile = self._pages and sent_at < (self._answered_at or 0)
        is_counted = sent_at < self._silent_at
        return not (served_meanwhile or is_counted or (hung_before and not self._silences))

    def bears_silence(self, now: float) -> bool:
        """Count a timeout of the whole site, and say whether to go on trying."""
        self._silences += 1
        self._silent_at = now
        allowed = timeouts_for(self._stake)
        if self.other_pages_may_work:
            allowed += 2 + int(log2(self._pages or 1))
        if self.has_answered:  # then the first silence was of several requests at once
            allowed = min(allowed, _MOST_TIMEOUTS - _AT_A_TIME + 1)
        return self._silences < allowed

    def wait_if_unreachable(self, now: float, timeout: float) -> float | None:
        """Seconds until the next try, or None to give up. One that had served may be restarting."""
        if self._unreachable_since is None:
            self._unreachable_since = now
        waited = now - self._unreachable_since
        allowed = (timeouts_for(self._stake) - (not self._pages)) * timeout
        if self.has_answered:
            allowed = max(allowed, _SHORTEST_WAIT)
        return min(max(_SHORTEST_WAIT, waited / 8), _LONGEST_WAIT) if waited < allowed else None

    def bears_refusal(self, now: float, longest_wait: float) -> bool:
        """Whether to go on trying. It outlasts one longest wait, as limits go by the minute."""
        if not self._refusals:
            self._refusing_since = now
        self._refusals += 1
        allowed = min(1.25 * timeouts_for(self._stake), 3) * longest_wait
        return self._refusals <= 3 or now - self._refusing_since < allowed

    def refuses_all(self, *, too_fast: bool) -> bool:
        """Whether a refusal is about the site and will pass, so that it costs the page no retry."""
        if too_fast and self._pages:
            return True
        return self._refusals > 1 and self._stake >= _WORTH_WAITING_FOR
