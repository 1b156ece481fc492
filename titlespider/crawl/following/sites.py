"""Turns the links of finished pages into new entries, in an order that makes each depth the least.

Pages finish in any order. So a page's links wait until every less deep page of its site has had
its links read, and all links wait for the listed pages, whose redirects say what the sites are.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from titlespider.crawl.following import rules
from titlespider.crawl.following.ledger import Ledger, Unread
from titlespider.crawl.visit import Finds, Way
from titlespider.lists.passwords import mask_passwords
from titlespider.options import Follow

# The queue of links from one listed site to another, whose own crawl comes first.
_LAST = "*"
_MAX_SETTLED_CHARS = 2_000_000


@dataclass(slots=True)
class _Site:
    folders: rules.Folders = field(default_factory=rules.Folders)
    found: int = 0
    # By depth, its pages whose links have not been read, finished or not.
    unread: Counter[int] = field(default_factory=Counter)


class Sites:
    def __init__(self, follow: Follow, ledger: Ledger) -> None:
        self._follow = follow
        self._ledger = ledger
        self._sites = defaultdict[str, _Site](_Site)
        self._due: dict[str, None] = {}  # an ordered set of sites whose links may have their turn
        self._unread = 0  # of all sites
        self._for_last = 0
        # Links that can give no new page. Most are in every page's menu, and this spares the disk.
        self._settled: set[str] = set()
        self._settled_chars = 0
        self.listed_left = 0
        self.full: dict[str, None] = {}  # the sites of which `max_pages` left a page out
        self.is_cut_by_depth = False

    @property
    def has_links_to_read(self) -> bool:
        """Now, without any page finishing first."""
        return not self.listed_left and bool(self._due or (self._for_last and not self._unread))

    def finish(self, url: str, way: Way, finds: Finds | None) -> None:
        """Take the links of a listed or found page, which has none if it failed."""
        if not way.depth:
            self.listed_left -= 1
            if finds:
                self._open_site(url, way._replace(site=rules.site_of(finds.url)), finds)
        elif way.site is not None:
            # One that has redirected off the site goes no further.
            if finds and finds.links and self._site_with(finds.url) == way.site:
                self._ledger.put(way.site, (url, way, finds))
            else:
                self._count_as_read(way.site, way.depth)
            self._due[way.site] = None

    def _open_site(self, url: str, way: Way, finds: Finds) -> None:
        assert way.site is not None
        self._sites[way.site].folders.add(rules.folder_of(finds.url, self._follow.scope))
        self._ledger.see(rules.page_of(finds.url) or finds.url)
        self._count_as_unread(way.site, 0)
        self._ledger.put(way.site, (mask_passwords(url), way, finds))
        self._due[way.site] = None

    def _count_as_unread(self, site: str, depth: int) -> None:
        self._sites[site].unread[depth] += 1
        self._unread += 1

    def _count_as_read(self, site: str, depth: int) -> None:
        unread = self._sites[site].unread
        unread[depth] -= 1
        self._unread -= 1
        if not unread[depth]:
            del unread[depth]

    def _site_with(self, url: str) -> str | None:
        """The listed site whose crawl the page belongs to."""
        name = rules.site_of(url)
        return name if name in self._sites and url in self._sites[name].folders else None

    def read_next(self) -> list[tuple[str, Way]]:
        """While `has_links_to_read`: the new pages that one more page leads to."""
        if not self._due:
            self._for_last -= 1
            page = self._ledger.take(_LAST, sys.maxsize)
            assert page
            return list(self._new_pages(page, is_last=True))
        name = next(iter(self._due))
        depth = min(self._sites[name].unread, default=0)
        if not (page := self._ledger.take(name, depth)):
            del self._due[name]
            return []
        found = list(self._new_pages(page, is_last=False))
        self._count_as_read(name, depth)
        return found

    def _new_pages(self, page: Unread, *, is_last: bool) -> Iterator[tuple[str, Way]]:
        source, way, finds = page
        assert way.site is not None
        too_deep = self._follow.depth is not None and way.depth >= self._follow.depth
        if way.site in self.full or (too_deep and self.is_cut_by_depth):
            return
        site, for_last = self._sites[way.site], []
        for link in [link for link in finds.links if link not in self._settled]:
            page_url = rules.page_of(link)
            # A malformed link is on no site. With `outbound`, its row says what is wrong.
            url, home = (page_url, self._site_with(page_url)) if page_url else (link, None)
            if home and home != way.site and not is_last:
                for_last.append(link)
                continue
            is_wanted = home or self._follow.outbound
            if is_wanted and not rules.is_excluded(url, self._follow.exclude):
                if too_deep or site.found >= self._follow.max_pages:
                    if not self._ledger.has_seen(url):
                        self._note_bound(way.site, too_deep=too_deep)
                        return
                elif self._ledger.see(url):
                    site.found += 1
                    if goes_on := home == way.site:
                        self._count_as_unread(way.site, way.depth + 1)
                    name = way.site if goes_on else None
                    yield url, Way(way.listed, name, way.depth + 1, source, finds.from_public)
            self._settle(link)
        if for_last and self._follow.outbound:
            self._ledger.put(_LAST, (source, way, finds._replace(links=for_last)))
            self._for_last += 1

    def _note_bound(self, site: str, *, too_deep: bool) -> None:
        if too_deep:
            self.is_cut_by_depth = True
        else:
            self.full[site] = None

    def _settle(self, link: str) -> None:
        if self._settled_chars > _MAX_SETTLED_CHARS:
            self._settled, self._settled_chars = set(), 0
        self._settled.add(link)
        self._settled_chars += len(link)
