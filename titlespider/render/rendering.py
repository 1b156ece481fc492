"""One visit's time in a tab: from its plain page to the page that its scripts make."""

from contextlib import aclosing
from dataclasses import replace

from scrapy.http import Response

from titlespider.crawl.rows import served
from titlespider.crawl.visit import Visit, origin_of
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Note, Outcome
from titlespider.lists.urls import parse_url
from titlespider.middlewares.encoding import decoded_page
from titlespider.page import Page, PageOptions, extract_page
from titlespider.render.messages import Asked
from titlespider.render.network import Network
from titlespider.render.tab import Leaves, PageFailed, Shown, Tab


def is_shell(page: Page) -> bool:
    return Note.NEEDS_JAVASCRIPT in page.notes


class Rendering:
    def __init__(
        self, visit: Visit, response: Response, plain: Page, network: Network, options: PageOptions
    ) -> None:
        self._visit, self._response = visit, response
        self._network, self._options = network, options
        self._fragment = _fragment(visit.entry.url)  # which many applications route by
        #: The latest page that the visit has reached, as it was served.
        self.plain = plain

    async def run(self, tab: Tab, until: float) -> Page:
        """Raises NoPage if a script leads to an address that gives none."""
        while self.plain.outcome is Outcome.OK:
            try:
                return await self._watch(tab, until)
            except Leaves as leaves:
                if not await self._follow(leaves.asked):
                    raise PageFailed("It leaves in a way that is not followed.") from None
        return self.plain

    async def _watch(self, tab: Tab, until: float) -> Page:
        decoded = decoded_page(self._response, self._options.encoding)
        async with aclosing(tab.show(self._response, decoded, self._fragment, until)) as states:
            async for shown in states:
                visit = self._moved_to(shown)
                how = served(visit.url, self._response.headers, visit)
                page = extract_page(replace(decoded, text=shown.html), how, self._options)
                if not is_shell(page):
                    break
        if is_shell(page) and not (shown.is_whole and _shows_more(page, self.plain)):
            raise PageFailed("Its scripts showed nothing.")
        self._visit.url, self._visit.redirects = visit.url, visit.redirects
        self._visit.redirect_statuses = visit.redirect_statuses
        if not shown.is_whole or TRUNCATED in self._response.flags:
            page.notes.append(Note.TRUNCATED)
        page.notes.append(Note.RENDERED)
        return page

    def _moved_to(self, shown: Shown) -> Visit:
        visit, url = self._visit, parse_url(shown.moved_to or self._visit.url).url
        if origin_of(url) != origin_of(visit.url):
            raise PageFailed("It shows a document that no site served.")
        if not shown.moved_to:
            return visit
        redirects, statuses = [*visit.redirects, visit.url], [*visit.redirect_statuses, 200]
        return replace(visit, url=url, redirects=redirects, redirect_statuses=statuses)

    async def _follow(self, asked: Asked, delay: float = 0) -> bool:
        response = await self._network.follow(self._visit, self._response, asked, delay)
        if response is None:
            return False
        self._response, self._fragment = response, _fragment(asked.url)
        how = served(response.url, response.headers, self._visit)
        decoded = decoded_page(response, self._options.encoding)
        self.plain = plain = extract_page(decoded, how, self._options)
        if TRUNCATED in response.flags:
            plain.notes.append(Note.TRUNCATED)
        if not is_shell(plain):  # it took a script to get here
            plain.notes.append(Note.RENDERED)
        if plain.refresh:
            await self._follow(Asked(plain.refresh[1], "GET", {}), plain.refresh[0])
        return True


def _shows_more(page: Page, plain: Page) -> bool:
    return page.title != plain.title or (page.text or "").strip() not in (plain.text or "")


def _fragment(url: str) -> str:
    return "".join(url.strip().partition("#")[1:])
