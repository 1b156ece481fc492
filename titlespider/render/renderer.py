"""The one place where the spider meets the browser: which pages get a tab, and when."""

import asyncio
import logging
from time import monotonic

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl.abort import abort, remark
from titlespider.crawl.failures import NoPage
from titlespider.crawl.frontier import Frontier
from titlespider.crawl.visit import Kind, Visit
from titlespider.errors import UserError
from titlespider.items import Outcome
from titlespider.options import Options, Render
from titlespider.page import Page

try:
    from titlespider.render.browser import Browser, BrowserLost
except ImportError as error:
    raise UserError("render= needs Playwright: pip install '.[render]'.") from error

from titlespider.render.network import Network
from titlespider.render.rendering import Rendering, is_shell
from titlespider.render.tab import Tab
from titlespider.render.waiting import WaitingPages

logger = logging.getLogger(__name__)

_TABS = 6
_TRIES = 2  # the second is for when the browser dies under a page
_SHARE_FOR_SCRIPTS = 0.9  # of the timeout; the rest is for reading what they have made
_LOOK_EVERY = 0.25


class Renderer(Component):
    def __init__(self, crawler: Crawler, options: Options) -> None:
        """Raises UserError, before anything is fetched, if there is no browser to use."""
        super().__init__(crawler)
        settings = crawler.settings
        self._options = options
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE") or 2**31
        tabs = str(settings.get("TITLESPIDER_BROWSER_TABS", _TABS))
        if not (tabs.isdecimal() and int(tabs)):
            raise UserError(f"TITLESPIDER_BROWSER_TABS must be 1 or more, not {tabs}.")
        self._tabs = asyncio.Semaphore(int(tabs))
        self._browser = Browser(settings)
        self._network = Network(crawler)
        self._waiting = WaitingPages(crawler)
        self._tasks: set[asyncio.Task[Page]] = set()
        self.every(_LOOK_EVERY, self._stop_with_the_crawl)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def read(self, visit: Visit, response: Response, plain: Page) -> Page:
        """The page after its scripts have run, or `plain` if it needs none or they fail.

        It raises when the crawl stops, since a plain row would then pass for the result.
        """
        is_wanted = self._options.render is Render.ALWAYS or is_shell(plain)
        if not is_wanted or plain.outcome is not Outcome.OK or visit.entry.path is not None:
            return plain
        task = asyncio.create_task(self._in_turn(visit, response, plain))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        await asyncio.wait([task])
        if task.cancelled():  # Scrapy would wait for ever for a callback that was cancelled
            raise DownloadCancelledError("The crawl has stopped.")
        return task.result()

    async def _in_turn(self, visit: Visit, response: Response, plain: Page) -> Page:
        self._make_room(visit, response)
        with self._waiting.set_aside(response):
            await self._tabs.acquire()
        try:
            return await self._render(
                Rendering(visit, response, plain, self._network, self._options.page)
            )
        finally:
            self._tabs.release()

    def _make_room(self, visit: Visit, response: Response) -> None:
        """Give up the visit's place at its host, as a redirect does, so that plain pages go on."""
        if self._options.render is Render.AUTO and visit.kind is Kind.ENTRY and response.request:
            frontier: Frontier = self.crawler.spider.frontier  # type: ignore[union-attr]
            visit.has_left_host = True
            frontier.redirected(visit, response.request)

    async def _render(self, rendering: Rendering) -> Page:
        for _ in range(_TRIES):
            try:
                return await self._in_a_tab(rendering)
            except NoPage:
                raise
            except BrowserLost:
                continue
            except UserError as error:
                abort(self.crawler, str(error))
                raise asyncio.CancelledError from None  # as the other pages will be
            except Exception as error:
                logger.debug("A page was not rendered: %r", error)
                break
        self.crawler.stats.inc_value("titlespider/not_rendered")
        remark(self.crawler, "Some pages failed in the browser, and were read without it.")
        return rendering.plain

    async def _in_a_tab(self, rendering: Rendering) -> Page:
        async with self._browser.new_context() as context, asyncio.timeout(self._timeout):
            until = monotonic() + self._timeout * _SHARE_FOR_SCRIPTS
            tab = await Tab.open(context, self._network, self._max_size)
            try:
                return await rendering.run(tab, until)
            finally:
                tab.close()

    def _stop_with_the_crawl(self) -> None:
        if not self.crawler.engine.running:
            for task in self._tasks:
                task.cancel()

    async def _close(self) -> None:
        self._waiting.close()
        await self._browser.close()
