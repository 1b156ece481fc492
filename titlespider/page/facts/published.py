"""When a page was published, and when it was last changed."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property

from titlespider.page import metadata
from titlespider.page.facts import vocabulary
from titlespider.page.facts.datelines import Dateline, Kind, read_datelines
from titlespider.page.facts.dates import stated_date
from titlespider.page.facts.lines import is_small
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.surroundings import Surroundings

_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?!\d)")
_DATED = "time,[class*=date],[class*=ublish],[class*=posted]"
_CLOSE = 15  # runs from the headline


class Dates:
    def __init__(self, markup: Markup, around: Surroundings) -> None:
        self._markup, self._around = markup, around

    def published(self) -> date | None:
        """The markup's date, or else one by the headline, in the address or alone on the page."""
        markup = self._markup
        if stated := self._stated("datePublished", vocabulary.PUBLISHED_METAS):
            return self._as_shown(stated)
        return (
            _first_of(self._near, Kind.PUBLISHED)
            or self._unlabelled()
            or self._parse(_IN_ADDRESS.findall(markup.address))
            or self._stated("dateCreated", vocabulary.DATE_METAS)
            or _only_one(self._far, Kind.PUBLISHED)
            or (_only_one(self._far, Kind.UNLABELLED) if self._around.is_article else None)
        )

    def modified(self) -> date | None:
        return (
            self._stated("dateModified", vocabulary.MODIFIED_METAS)
            or _first_of(self._near, Kind.MODIFIED)
            or _only_one(self._far, Kind.MODIFIED)
        )

    def _as_shown(self, stated: date) -> date:
        """Markup is often in UTC, or has the day on which a page moved to a new system."""
        shown = [each for each in self._near if each.kind in (Kind.PUBLISHED, Kind.UNLABELLED)]
        if not shown or any(each.day == stated for each in shown):
            return stated
        first = shown[0]
        if abs((first.day - stated).days) == 1:
            return first.day
        trusted = first.kind is Kind.PUBLISHED or first.distance <= _CLOSE
        return min(first.day, stated) if trusted else stated

    def _unlabelled(self) -> date | None:
        """A bare date counts if it is next to the headline, or the page is an article."""
        lines = [
            each
            for each in self._near
            if each.distance <= _CLOSE or self._around.is_article or each.beside_author
        ]
        return _first_of(lines, Kind.UNLABELLED)

    def _stated(self, name: str, metas: tuple[str, ...]) -> date | None:
        markup = self._markup
        return (
            self._parse(line for work in markup.works for line in markup.graph.lines(work, name))
            or self._parse(markup.meta(*metas))
            or self._parse(markup.stated(name))
            or self._parse(self._microdata(name))
        )

    def _parse(self, values: Iterable[str]) -> date | None:
        return next(filter(None, (stated_date(value, self._month_first) for value in values)), None)

    def _microdata(self, name: str) -> Iterator[str]:
        for element in self._markup.microdata(name)[:8]:
            if is_small(element) and not self._around.is_elsewhere(element):
                yield element.attr("content") or element.attr("datetime") or element.text.strip()

    @cached_property
    def _near(self) -> list[Dateline]:
        around = self._around
        sides = (around.after, around.before)
        lines = [line for runs in sides for line in read_datelines(runs, around, self._month_first)]
        return sorted(lines, key=lambda line: line.distance)

    @cached_property
    def _far(self) -> list[Dateline]:
        return [
            line
            for runs in self._around.marked(_DATED)
            for line in read_datelines(runs, self._around, self._month_first)
        ]

    @cached_property
    def _month_first(self) -> bool | None:
        """How the page's language writes 03/04/2024. Plain English could go either way."""
        language = (metadata.language(self._markup.document) or "en").lower().replace("_", "-")
        return None if language == "en" else language == "en-us"


def _first_of(lines: list[Dateline], kind: Kind) -> date | None:
    return next((line.day for line in lines if line.kind is kind), None)


def _only_one(lines: list[Dateline], kind: Kind) -> date | None:
    """Several such dates belong to the entries of a list."""
    days = {line.day for line in lines if line.kind is kind}
    return days.pop() if len(days) == 1 else None
