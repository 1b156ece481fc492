"""The text around the headline, where a reader looks for the author and the date."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from turbohtml import Element

from titlespider.page.facts.headline import is_article
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.regions import Regions
from titlespider.page.facts.runs import Run, is_teaser, read_runs, runs_inside

# Distances from the headline, in runs.
_CLOSE, _NEAR, _FAR = 18, 60, 200
_BEFORE = 12
_MAX_MARKED = 20


class Surroundings:
    """Each stretch of text is read only if those nearer the headline did not give an answer."""

    def __init__(self, markup: Markup, heading: Element | None) -> None:
        self._markup = markup
        self._heading = heading
        self.regions = Regions(markup.document, heading)
        body = markup.document.select_one("body") or markup.document
        self._unread = read_runs(heading.following if heading else body.descendants)
        self._read: list[Run] = []

    @cached_property
    def is_article(self) -> bool:
        return is_article(self._markup, self._heading)

    @cached_property
    def close(self) -> list[list[Run]]:
        """A date inside the heading, the runs just after it, and those just before."""
        if not self._heading:
            return []
        dated = self._heading.select_one("time,[class*=date]")
        return [runs_inside(dated) if dated else [], self._after(_CLOSE), self._before(_CLOSE // 3)]

    @cached_property
    def near(self) -> list[list[Run]]:
        """The runs beyond the close ones, and a few of those, which may hold a label."""
        if not self._heading:
            return []
        return [self._after(_NEAR)[_CLOSE - 2 :], self._before(_BEFORE)[: 2 - _CLOSE // 3]]

    @cached_property
    def far(self) -> list[Run]:
        """The text as far as where a short article signs off."""
        return self._first(_FAR)

    def marked(self, selector: str) -> Iterator[list[Run]]:
        """The text of each match anywhere in the page's own content, after the run before it."""
        for element in self._markup.document.select(selector)[:_MAX_MARKED]:
            if not self.regions.is_elsewhere(element):
                yield [*islice(read_runs(element.preceding), 1), *runs_inside(element)]

    def _first(self, count: int) -> list[Run]:
        self._read += islice(self._unread, max(0, count - len(self._read)))
        return self._read[:count]

    def _after(self, count: int) -> list[Run]:
        """It ends at the headline of another page, since what follows that is about it."""
        return list(takewhile(lambda run: not is_teaser(run), self._first(count)))

    def _before(self, count: int) -> list[Run]:
        """In the page's order. Bylines are rarer here, so each run counts as three."""
        runs = read_runs(self._heading.preceding if self._heading else (), step=3)
        return list(takewhile(lambda run: not is_teaser(run), islice(runs, count)))[::-1]
