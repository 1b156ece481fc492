"""How fast one host wants to be asked."""

from dataclasses import dataclass

_FIRST_GAP = 0.25
_LONGEST_GAP = 10.0
_SHORT_WAIT = 2.0
# After this many refusals in a row the host is more than briefly busy, and waits grow past that.
_MANY_REFUSALS = 12
# A refusal after fewer pages than this means that a gap of under a second is far too short.
_FEW_PAGES = 8
# Under a rate limit, the nth page since a refusal shrinks the gap by n parts in this many. Were it
# slower, a host that refuses one page in twenty whatever we do would end up with the longest gap.
_RECOVERY = 2000


@dataclass(slots=True)
class Pace:
    crawl_delay: float = 0
    not_before: float = 0
    #: False until its first answer, and again while it is silent or keeps refusing.
    is_answering: bool = False
    _slowdown: float = 0
    _has_rate_limit: bool = False
    _served: int = 0  # since the last refusal
    _refusals: int = 0  # since the last page
    _refused_at: float = 0

    @property
    def gap(self) -> float:
        """The least time from one request to the next."""
        return max(self.crawl_delay, self._slowdown)

    def at_a_time(self, limit: int) -> int:
        return limit if self.is_answering and not self.crawl_delay else 1

    def take_turn(self, now: float) -> bool:
        if now < self.not_before:
            return False
        self.not_before = now + self.gap
        return True

    def pause(self, now: float, seconds: float) -> None:
        self.not_before = max(self.not_before, now + seconds)

    def served(self, sent_at: float) -> None:
        """The gap shrinks again: quickly after a hiccup, and slowly at first under a rate limit."""
        self._served += 1
        if sent_at >= self._refused_at:
            self.is_answering, self._refusals = True, 0
        if self._slowdown:
            shrinks_by = min(self._served / _RECOVERY, 0.2) if self._has_rate_limit else 0.2
            self._slowdown *= 1 - shrinks_by
            if self._slowdown < _FIRST_GAP / 16:
                self._slowdown, self._has_rate_limit = 0, False

    def refused(self, now: float, sent_at: float, asked: float, *, too_fast: bool) -> None:
        """`asked` is the Retry-After or 0, and `too_fast` tells a 429 from a 503."""
        if sent_at >= self._refused_at:  # or it was on its way when we learnt of the last one
            if self._served and not self._refusals:
                self._has_rate_limit = too_fast and self._slowdown > 0
                is_far_off = self._served < (_FEW_PAGES if self._slowdown < 1 else 2)
                self._slowdown *= 2 if is_far_off else 1.15
            longest = _LONGEST_GAP if too_fast else _SHORT_WAIT
            self._slowdown = min(max(self._slowdown, _FIRST_GAP), longest)
            self._served, self._refused_at = 0, now
            self._refusals += 1
            self.is_answering &= self._refusals == 1
        longest = _LONGEST_GAP if self._refusals > _MANY_REFUSALS else _SHORT_WAIT
        unasked = min(_FIRST_GAP * 2 ** min(self._refusals, 8), longest)
        self.pause(now, asked or max(unasked, self.gap))
