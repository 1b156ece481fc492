"""When to give up on a site. Patience grows with the number of URLs at stake."""

from dataclasses import dataclass
from math import log, log2

_MOST_TIMEOUTS = 10
# A few pages that hang together are no sign that their site is dead.
_A_FEW_PAGES = 4
# A site with fewer URLs than this that never served a page gets only the usual retries.
_WORTH_WAITING_FOR = 10


def timeouts_for(stake: int) -> int:
    """How many timeouts in a row a site that has never answered is worth.

    >>> [timeouts_for(urls) for urls in (1, 25, 50, 200, 1000, 10**9)]
    [1, 1, 2, 3, 5, 10]
    """
    return min(1 + int(log(max(stake / _WORTH_WAITING_FOR, 1), 3)), _MOST_TIMEOUTS)


@dataclass(slots=True)
class Patience:
    """One site's record. `stake` is always the number of URLs that still depend on it."""

    pages: int = 0
    answered_at: float | None = None
    _stake: int = 0  # the highest since its last page
    _silences: int = 0
    _silent_at: float = 0
    _unreachable_since: float | None = None
    _refusals: int = 0
    _refusing_since: float = 0

    def answered(self, now: float, *, with_a_page: bool) -> None:
        self.answered_at, self._unreachable_since = now, None
        if with_a_page:
            self.pages += 1
            self._stake = self._silences = self._refusals = 0

    def is_silence(self, sent_at: float) -> bool:
        """Whether a timeout is news about the site: it has not answered or timed out meanwhile."""
        return sent_at >= self._silent_at and not (self.pages and sent_at < (self.answered_at or 0))

    def bears_silence(self, now: float, stake: int) -> bool:
        self._stake = max(self._stake, stake)
        self._silences += 1
        self._silent_at = now
        allowed = timeouts_for(self._stake)
        if self.answered_at is not None and self.may_be_the_page(stake):
            # The first silence was of up to four requests at once.
            allowed = min(allowed + 2 + int(log2(self.pages or 1)), _MOST_TIMEOUTS - 3)
        return self._silences < allowed

    def may_be_the_page(self, stake: int) -> bool:
        """Whether there is reason to think that other pages work, or many to lose if they do."""
        return self.pages > 0 or max(self._stake, stake) > _A_FEW_PAGES

    def wait_if_unreachable(self, now: float, stake: int, timeout: float) -> float | None:
        """Seconds until the next try, or None to give up. One that had served may be restarting."""
        self._stake = max(self._stake, stake)
        if self._unreachable_since is None:
            self._unreachable_since = now
        waited = now - self._unreachable_since
        allowed = (timeouts_for(self._stake) - (not self.pages)) * timeout
        return min(max(1, waited / 8), 5) if waited < allowed else None

    def bears_refusal(self, now: float, stake: int, longest_wait: float) -> bool:
        """For a 429 or 503. It is always a little over one wait, as limits go by the minute."""
        self._stake = max(self._stake, stake)
        if not self._refusals:
            self._refusing_since = now
        self._refusals += 1
        allowed = min(1.25 * timeouts_for(self._stake), 3) * longest_wait
        return self._refusals <= 3 or now - self._refusing_since < allowed

    def refuses_all(self, *, too_fast: bool) -> bool:
        """Whether a refusal is about the site and will pass, so that it costs the page no retry."""
        if too_fast and self.pages:
            return True
        return self._refusals > 1 and self._stake >= _WORTH_WAITING_FOR
