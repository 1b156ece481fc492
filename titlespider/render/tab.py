"""A page in the browser: its requests go to our network, and it is watched until it is calm.

Requests are intercepted with the DevTools protocol. Playwright's own routes would miss redirects,
and would lift CORS.
"""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import suppress
from importlib.resources import files
from time import monotonic
from typing import Any, NamedTuple, Self

from playwright.async_api import BrowserContext, CDPSession
from scrapy.http import Response

from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Visit, origin_of
from titlespider.lists.suffixes import public_suffixes
from titlespider.middlewares.redirects import came_from_public
from titlespider.page.encoding import Decoded
from titlespider.render.messages import (
    Answer,
    Asked,
    asked_in,
    document,
    fulfilment,
    labelled,
    may_give_text,
)
from titlespider.render.network import Network

_PROBE = (files(__package__) / "script/probe.js").read_text(encoding="utf-8")
_LOOK_EVERY = 0.1
_CALM = 0.4  # seconds without a request, a short timer or a change of text
# After this many seconds, what only repeats is calm too: polling, a clock, a carousel.
_PATIENCE = 5
_MAX_REQUESTS = 1000
_MAX_RELOADS = 2
_SHARED = ("Script", "Stylesheet")
_FETCHED = (*_SHARED, "XHR", "Fetch", "Preflight", "Other")  # the last is a worker's script


class PageFailed(Exception):
    """It crashed its tab, opened a dialog, or cannot be read."""


class Leaves(Exception):
    """The page asks for another in its place."""

    def __init__(self, asked: Asked) -> None:
        self.asked = asked


class Shown(NamedTuple):
    moved_to: str | None  # an application's router changes the address without a request
    html: str
    is_whole: bool


class Tab:
    """Shows one response after another, which share its cookies and storage."""

    _response: Response
    _decoded: Decoded
    _url: str  # the response's, as the browser spells it

    def __init__(self, session: CDPSession, network: Network, frame: str, max_size: int) -> None:
        self._session, self._network, self._frame = session, network, frame
        self._max_size = max_size
        self._tasks: dict[asyncio.Task[None], bool] = {}  # whether each repeats an earlier one
        self._paths: set[str] = set()
        self._public_only: dict[str, bool] = {}  # by request, for the target of its redirect
        self._loads = 0
        self._busy_at = self._news_at = 0.0
        self._lacks_a_part = False
        self._ended: asyncio.Future[Exception] = asyncio.Future()

    @classmethod
    async def open(cls, context: BrowserContext, network: Network, max_size: int) -> Self:
        await context.add_init_script(_PROBE)
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        tab = cls(session, network, frame, max_size)
        page.on("dialog", lambda _: tab._end(PageFailed("It opened a dialog.")))
        page.on("crash", lambda _: tab._end(PageFailed("It crashed its tab.")))
        page.on("close", lambda _: tab._end(PageFailed("Its tab was closed.")))
        session.on("Fetch.requestPaused", tab._on_request)
        await session.send("Fetch.enable")
        return tab

    async def show(
        self, response: Response, decoded: Decoded, fragment: str, until: float
    ) -> AsyncGenerator[Shown]:
        """The document each time that it is calm, until it stays so, or the time has come."""
        if self._loads:  # end the page that has left
            self._drop_requests()
            self._ended = asyncio.Future()
            await self._send("Page.navigate", url="about:blank")
        self._response, self._decoded = response, decoded
        self._loads, self._lacks_a_part = 0, False
        if (await self._send("Page.navigate", url=response.url + fragment)).get("errorText"):
            raise PageFailed("The browser refused it.")
        started = self._busy_at = self._news_at = monotonic()
        last_text, given, seen = None, None, set()
        while (now := monotonic()) < until:
            is_loaded, has_timers, text, words = await self._ask_probe("look")
            if self._tasks or has_timers or text != last_text:
                self._busy_at = monotonic()
            if not is_loaded or not all(self._tasks.values()) or words not in seen:
                self._busy_at = self._news_at = monotonic()
            last_text = text
            seen.add(words)
            calm_for = now - (self._busy_at if now - started < _PATIENCE else self._news_at)
            if calm_for >= _CALM and text != given:
                given = text
                yield await self._read(is_whole=not self._lacks_a_part)
            if calm_for >= _PATIENCE:
                return
            await asyncio.sleep(_LOOK_EVERY)
        yield await self._read(is_whole=False)

    def close(self) -> None:
        self._session.remove_listener("Fetch.requestPaused", self._on_request)
        self._drop_requests()

    def _drop_requests(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _read(self, *, is_whole: bool) -> Shown:
        url, html = await self._ask_probe("read")
        # JavaScript's strings may hold half a character, which no output can.
        html = html.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Shown(None if url.partition("#")[0] == self._url else url, html, is_whole)

    async def _ask_probe(self, name: str) -> Any:
        # The page can change what the probe calls, but not these operators.
        check = f"text => typeof text == 'string' && text.length <= {self._max_size} ? text : null"
        reply = await self._send(
            "Runtime.evaluate", expression=f"({check})(titlespiderProbe.{name}())"
        )
        if not (text := reply["result"].get("value")):
            raise PageFailed("It is over the size limit, or cannot be read.")
        return json.loads(text)

    async def _send(self, method: str, **parameters: Any) -> Any:
        """A crashed or blocked tab never answers, so this also waits for the page's end."""
        reply: asyncio.Future[Any] = asyncio.create_task(self._session.send(method, parameters))
        reply.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([reply, self._ended], return_when=asyncio.FIRST_COMPLETED)
        if self._ended.done():
            raise self._ended.result()
        return reply.result()

    def _end(self, reason: Exception) -> None:
        if not self._ended.done():
            self._ended.set_result(reason)

    def _on_request(self, event: dict[str, Any]) -> None:
        path = event["request"]["url"].partition("?")[0]
        task = asyncio.create_task(self._serve(event))
        self._tasks[task] = path in self._paths
        task.add_done_callback(self._on_served)
        self._paths.add(path)

    def _on_served(self, task: asyncio.Task[None]) -> None:
        self._busy_at = monotonic()
        if not self._tasks.pop(task):
            self._news_at = self._busy_at

    async def _serve(self, event: dict[str, Any]) -> None:
        answer = await self._answer(event, asked_in(event["request"]))
        method, reply = "Fetch.failRequest", {"errorReason": "Aborted"}
        if answer:
            method, reply = "Fetch.fulfillRequest", fulfilment(answer)
        with suppress(Exception):  # the page has given up on it, or the browser has gone
            await self._session.send(method, {"requestId": event["requestId"], **reply})

    async def _answer(self, event: dict[str, Any], asked: Asked) -> Answer | None:
        kind, page = event["resourceType"], self._response.request
        assert page
        if kind == "Document" and event["frameId"] == self._frame:
            return self._navigation(asked, event["request"]["url"])
        if kind not in _FETCHED or not may_give_text(asked):
            return None
        visit = Visit.of(page)
        public_only = came_from_public(self._response, visit)
        public_only |= self._public_only.get(event.get("redirectedRequestId", ""), False)
        fetch = self._network.fetch_once if kind in _SHARED else self._network.fetch
        answer = None
        if len(self._public_only) < _MAX_REQUESTS:
            self._public_only[event["requestId"]] = public_only
            with suppress(NoPage, ValueError):
                answer = await fetch(asked, page, public_only)
                self._public_only[event["requestId"]] = answer.public_only
        if kind != "Stylesheet" and (not answer or answer.status >= 500 or answer.status == 429):
            self._lacks_a_part |= _site(asked.url) == _site(page.url)
        return labelled(answer, self._decoded.encoding) if answer and kind in _SHARED else answer

    def _navigation(self, asked: Asked, url: str) -> Answer | None:
        """`url` has no fragment."""
        if not self._loads:
            self._url = url
        if url == self._url and asked.method == "GET" and self._loads <= _MAX_RELOADS:
            self._loads += 1
            return document(self._response, self._decoded)
        if "text/html" in asked.headers.get("accept", ""):  # or it is a download
            self._end(Leaves(asked))
        return None


def _site(url: str) -> str:
    parts = public_suffixes()(url, include_psl_private_domains=True)
    return f"{parts.domain}.{parts.suffix}" if parts.suffix else origin_of(url)
