"""The browser's requests, made by our downloader under the crawl's own rules."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from cachetools import TTLCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import VISIT, Kind, Visit, origin_of, routing_meta
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Outcome
from titlespider.lists.urls import parse_url
from titlespider.middlewares.redirects import Redirects, came_from_public
from titlespider.render.messages import Answer, Asked, may_be_shared

_CACHED_BYTES = 32 * 2**20
_CACHED_SECONDS = 600
# The downloader sets these, or goes without.
_NOT_PASSED_ON = ("user-agent", "accept-encoding", "accept-language", "cookie", "sec-ch-", "proxy-")
# What a visit learns by following a redirect.
_WHEREABOUTS = (
    "url", "host", "redirects", "redirect_statuses", "status", "content_type", "public_only",
)  # fmt: skip
# Ahead of the host's waiting pages, since a tab's time is running.
_PRIORITY = 1


class Network:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cookies = crawler.settings.getbool("COOKIES_ENABLED")
        self._cache = TTLCache[object, Answer](
            _CACHED_BYTES, _CACHED_SECONDS, getsizeof=lambda answer: len(answer.body) + 2000
        )
        self._fetching = WeakValueDictionary[object, asyncio.Lock]()

    async def fetch(self, asked: Asked, page: Request, public_only: bool) -> Answer:
        """One hop: the browser asks again for a redirect's target. Raises NoPage or ValueError."""
        meta = routing_meta(page)
        meta |= {"dont_redirect": True, "verbatim_url": True, "dont_retry": asked.method != "GET"}
        headers = {k: v for k, v in asked.headers.items() if not k.startswith(_NOT_PASSED_ON)}
        url = parse_url(asked.url).url
        request = Request(url, method=asked.method, headers=headers, body=asked.body, meta=meta)
        visit, owner = Visit.attach(request, Kind.OWN_OTHER), Visit.of(page)
        visit.public_only, visit.home = public_only, ""
        if origin_of(url) == origin_of(page.url):  # no script may use another origin's secrets
            visit.home, visit.logins = owner.home, owner.logins
            # The browser has the cookies of the page itself, but not of the redirects before it.
            visit.set_cookies = [each for each in owner.set_cookies if each[0] != page.url]
        self._add_cookies(asked, visit)
        response = await self._download(request)
        if TRUNCATED in response.flags:
            raise NoPage(Outcome.UNREADABLE, "Only a part of it arrived.")
        public_only = came_from_public(response, visit)
        return Answer(response.status, response.headers, response.body, public_only)

    async def fetch_once(self, asked: Asked, page: Request, public_only: bool) -> Answer:
        """For a script or style sheet, which the pages of one origin share."""
        key = origin_of(page.url), asked.url, public_only, *Visit.of(page).logins.values()
        async with self._fetching.setdefault(key, asyncio.Lock()):
            if answer := self._cache.get(key):
                return answer
            answer = await self.fetch(asked, page, public_only)
            if may_be_shared(answer):
                headers = answer.headers.copy()
                headers.pop(b"Set-Cookie", None)
                with suppress(ValueError):  # it is bigger than the cache
                    self._cache[key] = replace(answer, headers=headers)
            return answer

    async def follow(
        self, visit: Visit, page: Response, asked: Asked, delay: float = 0
    ) -> Response | None:
        """Move the visit to another page, as a refresh does. None if refreshes do not go there."""
        redirects = self._crawler.get_downloader_middleware(Redirects)
        if not (redirects and page.request and asked.method == "GET"):
            return None
        # A copy, since an entry's own visit could be handed to another process.
        onward = replace(visit, kind=Kind.OWN_PAGE, validators=None, retries=0)
        onward.redirects, onward.redirect_statuses = [*visit.redirects], [*visit.redirect_statuses]
        self._add_cookies(asked, onward)
        source = page.request.replace(meta={**page.request.meta, VISIT: onward})
        try:
            if not (request := redirects.refresh(source, page, delay, asked.url)):
                return None
            response = await self._download(request)
            if response.status >= 300:
                raise failures.of_status(response.status)
        except NoPage:
            _move(visit, onward)
            raise
        _move(visit, onward)
        assert response.request
        response.request.meta[VISIT] = visit
        return response

    def _add_cookies(self, asked: Asked, visit: Visit) -> None:
        """As if the site had just set them, so that they join the user's own."""
        if self._cookies and (cookies := asked.headers.get("cookie")):
            lines = [f"{pair}; Path=/".encode() for pair in cookies.split("; ")]
            visit.set_cookies.append((asked.url, lines))

    async def _download(self, request: Request) -> Response:
        """By way of the scheduler, which alone keeps the host limits."""
        result: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

        def settle(outcome: Response | Failure) -> None:
            if not result.done():
                result.set_result(outcome)

        self._crawler.engine.crawl(
            request.replace(callback=settle, errback=settle, priority=_PRIORITY, dont_filter=True)
        )
        try:
            outcome: Response | Failure = await result
        except asyncio.CancelledError:
            Visit.of(request).lost = True  # so it is not tried again
            raise
        result = asyncio.Future()  # the request's callback must not keep the response alive
        if isinstance(outcome, Failure):
            assert outcome.value
            raise failures.of_exception(outcome.value)
        return outcome


def _move(visit: Visit, onward: Visit) -> None:
    for name in _WHEREABOUTS:
        setattr(visit, name, getattr(onward, name))
