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
from titlespider.page.facts.runs import Run
from titlespider.page.facts.surroundings import Surroundings

_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?!\d)")
_DATED = "time,[class*=date],[class*=ublish],[class*=posted]"


class Dates:
    def __init__(self, markup: Markup, around: Surroundings) -> None:
        self._markup, self._around = markup, around

    def published(self) -> date | None:
        """The markup's date, or else one by the headline, in the address or alone on the page."""
        if stated := self._stated("datePublished", vocabulary.PUBLISHED_METAS):
            return self._as_shown(stated)
        is_article = self._around.is_article
        return (
            _first(self._close, Kind.PUBLISHED)
            or _first(self._close, Kind.UNLABELLED)
            or _first(self._near, Kind.PUBLISHED)
            or _first([at for at in self._near if is_article or at.beside_author], Kind.UNLABELLED)
            or self._parse(_IN_ADDRESS.findall(self._markup.address))
            or self._stated("dateCreated", vocabulary.DATE_METAS)
            or _only_one(self._marked, Kind.PUBLISHED)
            or _only_one(self._far, Kind.PUBLISHED)
            or _only_one(self._marked if is_article else [], Kind.UNLABELLED)
        )

    def modified(self) -> date | None:
        return (
            self._stated("dateModified", vocabulary.MODIFIED_METAS)
            or _first(self._close, Kind.MODIFIED)
            or _first(self._near, Kind.MODIFIED)
            or _only_one(self._marked, Kind.MODIFIED)
            or _only_one(self._far, Kind.MODIFIED)
        )

    def _as_shown(self, stated: date) -> date:
        """Markup is often in UTC, or has the day on which a page moved to a new system."""
        shown = [at.day for at in self._close if at.kind in (Kind.PUBLISHED, Kind.UNLABELLED)]
        if not shown or stated in shown:
            return stated
        return shown[0] if (shown[0] - stated).days <= 1 else stated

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
            if is_small(element) and not self._around.regions.is_elsewhere(element):
                yield element.attr("content") or element.attr("datetime") or element.text.strip()

    def _read(self, stretches: Iterable[list[Run]]) -> list[Dateline]:
        """The nearest first."""
        regions, month_first = self._around.regions, self._month_first
        lines = (line for runs in stretches for line in read_datelines(runs, regions, month_first))
        return sorted(lines, key=lambda line: line.distance)

    @cached_property
    def _close(self) -> list[Dateline]:
        return self._read(self._around.close)

    @cached_property
    def _near(self) -> list[Dateline]:
        return self._read(self._around.near)

    @cached_property
    def _far(self) -> list[Dateline]:
        return self._read([self._around.far])

    @cached_property
    def _marked(self) -> list[Dateline]:
        return self._read(self._around.marked(_DATED))

    @cached_property
    def _month_first(self) -> bool | None:
        """How the page's language writes 03/04/2024. Plain English could go either way."""
        language = (metadata.language(self._markup.document) or "en").lower().replace("_", "-")
        return None if language == "en" else language == "en-us"


def _first(lines: list[Dateline], kind: Kind) -> date | None:
    return next((line.day for line in lines if line.kind is kind), None)


def _only_one(lines: list[Dateline], kind: Kind) -> date | None:
    """Several such dates belong to the entries of a list."""
    days = {line.day for line in lines if line.kind is kind}
    return days.pop() if len(days) == 1 else None
