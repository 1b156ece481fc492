"""One Chromium without a network of its own, started when needed and again if it dies."""

import asyncio
import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from playwright import async_api, sync_api
from scrapy.settings import BaseSettings

from titlespider.errors import UserError

logger = logging.getLogger(__name__)

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
FEATURES_OFF = (
    # Each starts a process for every new tab, which doubles a small page's cost.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
    "RenderDocument",
    # This list replaces Playwright's, of which these matter when requests are intercepted.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect",
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying",
)
_FLAGS = (
    # No host can be found, not even one given by its address, so nothing can connect.
    # With the older spelling, ~NOTFOUND, Chromium still probes for a route to the IPv6 internet.
    "--host-resolver-rules=MAP * ^NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC's UDP asks no resolver. Chrome and its headless shell spell this differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--js-flags=--max-old-space-size=512",
    f"--disable-features={','.join(FEATURES_OFF)}",
)
_SECONDS_TO_ANSWER = 30
_MAX_FALSE_STARTS = 3


class BrowserLost(Exception):
    """It died or stopped answering, which need not be the page's doing."""


def find_browser(settings: BaseSettings) -> str:
    if sys.platform == "win32":  # the event loop that libcurl needs there starts no process
        raise UserError("render= does not work on Windows itself; run titlespider in WSL.")
    if named := settings.get("TITLESPIDER_BROWSER"):
        if found := shutil.which(str(named)):
            return found
        raise UserError(f"TITLESPIDER_BROWSER is {named}, which is not a program.")
    if found := next(filter(None, map(shutil.which, _NAMES)), None):
        return found
    with ThreadPoolExecutor() as thread:  # Playwright refuses to block an event loop's thread
        if found := shutil.which(thread.submit(_playwrights_own).result()):
            return found
    raise UserError(
        "render= needs Chromium or Chrome: install one, run `playwright install chromium`, "
        "or give its path with -s TITLESPIDER_BROWSER=PATH."
    )


def _playwrights_own() -> str:
    with sync_api.sync_playwright() as playwright:
        return playwright.chromium.executable_path


class Browser:
    def __init__(self, settings: BaseSettings) -> None:
        self._program = find_browser(settings)
        self._user_agent = settings["USER_AGENT"]
        self._sandbox = os.geteuid() != 0
        self._starting = asyncio.Lock()
        self._running: async_api.Browser | None = None
        self._driver: async_api.Playwright | None = None
        self._false_starts = 0
        self._why_not = ""

    @asynccontextmanager
    async def new_context(self) -> AsyncIterator[async_api.BrowserContext]:
        """A profile in memory that shares nothing. Raises UserError if no browser will start."""
        browser, context = await self._started(), None
        try:
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                context = await browser.new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False
                )
            yield context
        except Exception:
            if not await self._survives_closing(browser, context):
                raise BrowserLost from None
            raise
        await self._survives_closing(browser, context)

    async def _survives_closing(
        self, browser: async_api.Browser, context: async_api.BrowserContext | None
    ) -> bool:
        if context and self._running is browser:
            with suppress(Exception):
                await asyncio.wait_for(context.close(), _SECONDS_TO_ANSWER)
                if browser.is_connected():
                    return True
        if self._running is browser:
            logger.warning("The browser died; another takes over its pages.")
            self._running = None
        return False

    async def _started(self) -> async_api.Browser:
        async with self._starting:
            while self._running is None:
                if self._false_starts == _MAX_FALSE_STARTS:
                    raise UserError(f"The browser {self._program} does not start{self._why_not}.")
                try:
                    self._running, self._false_starts = await self._launch(), 0
                except Exception as error:
                    logger.debug("The browser did not start: %s", error)
                    self._false_starts += 1
                    if self._sandbox:
                        self._why_not = "; check that this system allows Chromium's sandbox"
            return self._running

    async def _launch(self) -> async_api.Browser:
        if not (self._sandbox or self._driver):
            logger.warning("Chromium's sandbox cannot start as root, so scripts run without it.")
        await self._stop_driver()
        self._driver = await async_api.async_playwright().start()
        return await self._driver.chromium.launch(
            executable_path=self._program,
            args=_FLAGS,
            ignore_default_args=["--disable-popup-blocking"],
            chromium_sandbox=self._sandbox,
            handle_sigint=False,  # the crawl stops first, and then closes it
            timeout=_SECONDS_TO_ANSWER * 1000,
        )

    async def close(self) -> None:
        async with self._starting:
            self._running = None
            await self._stop_driver()

    async def _stop_driver(self) -> None:
        """Playwright's driver ends its browser when its input closes, also if we are killed."""
        if self._driver:
            with suppress(Exception):
                await asyncio.wait_for(self._driver.stop(), 2 * _SECONDS_TO_ANSWER)
