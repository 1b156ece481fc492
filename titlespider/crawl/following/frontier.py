"""The main process's frontier when links are followed: finished pages add entries to it."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from typing import Protocol

from titlespider.crawl.following import rules
from titlespider.crawl.following.ledger import Ledger
from titlespider.crawl.following.sites import Sites
from titlespider.crawl.frontier import ListFrontier
from titlespider.crawl.visit import Finds, Visit, Way
from titlespider.errors import UserError
from titlespider.lists import Entry
from titlespider.options import Follow

# The event loop gets a turn after this many pages' links.
_PAGES_AT_A_TIME = 100
_SITES_NAMED = 3


class StoredPages(Protocol):
    """What a `db` knows: the rows of a run that is resumed, and each page's last links."""

    def claim(self, entry: Entry, way: Way | None = None) -> bool: ...

    def finds(self, entry: Entry) -> Finds | None: ...


class FollowingFrontier(ListFrontier):
    """Call `note_list` when the backlog holds the list, before a resumed run takes from it."""

    def __init__(
        self,
        prepare: Callable[[Visit], None],
        follow: Follow,
        stored: StoredPages | None,
        on_found: Callable[[int], None],
    ) -> None:
        super().__init__(prepare)
        self._follow = follow
        self._stored = stored
        self._on_found = on_found
        self._ledger = Ledger()
        self._sites = Sites(follow, self._ledger)
        self._finished = deque[tuple[Entry, Way, Finds | None]]()

    def note_list(self) -> None:
        for number, entry in self.backlog:
            self._ledger.add_listed(number, entry)
            self._sites.listed_left += 1
            if entry.path is None and (url := rules.page_of(entry.url)):
                self._ledger.see(url)

    def start(self, waiting: int) -> None:
        super().start(waiting)
        for number in self._ledger.listed_numbers() if waiting < self._sites.listed_left else ():
            if not self.backlog.has(number):
                self._take_links(self._ledger.listed(number), Way(number), None)

    def _visit(self, entry: Entry, number: int) -> Visit:
        visit = super()._visit(entry, number)
        visit.way = self._ledger.way(number) or Way(number)
        if visit.way.depth:
            # Both say to which origin a secret may go.
            listed = Visit.of_entry(self._ledger.listed(visit.way.listed), 0)
            visit.home, visit.logins = listed.home, listed.logins
            visit.public_only |= bool(visit.way.from_public)
        return visit

    def finish(self, number: int, finds: Finds | None = None) -> None:
        visit = self.in_flight[number]
        assert visit.way
        self._finished.append((visit.entry, visit.way, finds))
        super().finish(number)

    @property
    def is_done(self) -> bool:
        return super().is_done and not (self._finished or self._sites.has_links_to_read)

    def _refill(self) -> None:
        try:
            while self._finished:
                self._take_links(*self._finished.popleft())
            for _ in range(_PAGES_AT_A_TIME):
                if not self._sites.has_links_to_read:
                    break
                if found := self._sites.read_next():
                    self._add_found(found)
            else:
                asyncio.get_running_loop().call_soon(self._changed.set)
            super()._refill()
        except sqlite3.OperationalError as error:
            raise UserError(f"The links do not fit in the temporary folder: {error}.") from None

    def _take_links(self, entry: Entry, way: Way, finds: Finds | None) -> None:
        """Its last known links stand in for those that a page did not show this time."""
        is_lacking = finds is None or not finds.is_whole
        if is_lacking and self._stored and (known := self._stored.finds(entry)):
            if finds:  # whose address may be that of a sign-in form on another site
                links = [*finds.links, *known.links]
                known = Finds(known.url, links, finds.from_public or known.from_public)
            finds = known
        self._sites.finish(entry.url, way, finds)

    def _add_found(self, found: list[tuple[str, Way]]) -> None:
        listed = self._ledger.listed(found[0][1].listed)
        entries, ways = [], []
        for url, way in found:
            entry = Entry(listed.line, url, listed.columns)
            if self._stored and self._stored.claim(entry, way):
                self._take_links(entry, way, None)
            else:
                entries.append(entry)
                ways.append(way)
        self._ledger.add_ways(count(self.backlog.last_number() + 1), ways)
        self.add(entries)
        self._on_found(len(found))

    @property
    def gap(self) -> str | None:
        """Why a page that has no row may still be linked."""
        return "following links stopped at max_pages" if self._sites.full else None

    def remarks(self) -> Iterator[str]:
        """For the summary, on each bound that left a page out."""
        if full := [name or "saved pages" for name in self._sites.full]:
            more = len(full) - _SITES_NAMED
            names = ", ".join(full[:_SITES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
            yield (
                f"Following links stopped at max_pages={self._follow.max_pages} on {names}; "
                "raise it, or leave pages out with exclude=."
            )
        if self._sites.is_cut_by_depth:
            yield f"Links past depth={self._follow.depth} were not followed."

    def close(self) -> None:
        super().close()
        self._ledger.close()
