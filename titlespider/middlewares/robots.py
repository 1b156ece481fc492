"""robots.txt (RFC 9309): its rules and its Crawl-delay. While it cannot be read, nothing is."""

import asyncio
import zlib
from typing import NamedTuple

from cachetools import LRUCache, TTLCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from titlespider.crawl import failures
from titlespider.crawl.failures import GivenUp, NoPage, RobotsFailure
from titlespider.crawl.scheduler import REMEMBERED_HOSTS
from titlespider.crawl.visit import Visit, origin_of
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Outcome
from titlespider.middlewares.base import Middleware
from titlespider.middlewares.robots_requests import (
    failure_of_download,
    failure_of_status,
    is_unavailable,
    is_worth_asking_again,
    robots_request,
)
from titlespider.middlewares.robots_rules import product_tokens, rules_for, rules_that_may_match

_MAX_AGE = 24 * 3600  # section 2.4
# Rules are kept compressed. Parsed, they take some 30 times their text, so fewer are kept so.
_KEPT_BYTES = 64 * 2**20
_PARSED_BYTES = 2 * 2**20
# Request meta key: the host, less www., whose robots.txt this is, until a redirect leaves it.
_SITE = "robots_site"


class _Rules(NamedTuple):
    compressed: bytes = b""
    crawl_delay: float = 0


_Answer = _Rules | RobotsFailure | GivenUp
# An origin, or the URL that a robots.txt redirects to with whether it must be a public one.
_Key = str | tuple[str, bool]


class _LeftTheSite(IgnoreRequest):
    """Stops a redirect to another site, so that all that lead there can share one request."""

    def __init__(self, request: Request) -> None:
        self.request = request


class Robots(Middleware):
    switch = "ROBOTSTXT_OBEY"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._parser_class = load_object(settings["ROBOTSTXT_PARSER"])
        self._agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "titlespider"
        self._tokens = product_tokens(self._agent)
        self._max_delay = settings.getfloat("TITLESPIDER_MAX_CRAWL_DELAY")
        self._longest_wait = settings.getfloat("TITLESPIDER_MAX_RETRY_AFTER")
        self._fetching: dict[_Key, asyncio.Task[_Answer]] = {}
        share = _KEPT_BYTES // REMEMBERED_HOSTS
        self._rules = TTLCache[_Key, _Rules](
            _KEPT_BYTES, _MAX_AGE, getsizeof=lambda rules: max(len(rules.compressed), share)
        )
        self._parsed = LRUCache[bytes, tuple[RobotParser, int]](
            _PARSED_BYTES, getsizeof=lambda parsed: parsed[1]
        )

    async def process_request(self, request: Request) -> None:
        if (site := request.meta.get(_SITE)) and site != _site_of(request):
            del request.meta[_SITE]
            raise _LeftTheSite(request)
        url = request.url
        if request.meta.get("dont_obey_robotstxt") or not url.startswith("http"):
            return
        rules, delay = self._rules.get(origin_of(url)) or await self._wait_for_rules(request)
        if delay:  # each time, since the scheduler may have forgotten the host
            self.scheduler.pace(Visit.of(request).host).crawl_delay = delay
        if rules and not self._parser(rules, url).allowed(url, self._agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            detail = "The site's robots.txt asks programs not to fetch this page."
            raise NoPage(Outcome.ROBOTS_DENIED, detail)

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Only a failure that is not retried gets here, so no later row keeps this status."""
        if isinstance(exception, RobotsFailure | GivenUp):
            visit = Visit.of(request)
            visit.status = getattr(exception, "status", None) or visit.status

    def _parser(self, rules: bytes, url: str) -> RobotParser:
        if parsed := self._parsed.get(rules):
            return parsed[0]
        # Parsing a large file again for each page would take far longer than the page.
        text = rules_that_may_match(url, zlib.decompress(rules))
        return build_from_crawler(self._parser_class, self.crawler, text)  # type: ignore[no-any-return]

    async def _wait_for_rules(self, page: Request) -> _Rules:
        origin, visit = origin_of(page.url), Visit.of(page)
        while True:
            is_mine = origin not in self._fetching
            request = robots_request(page)
            request.meta[_SITE] = _site_of(request)
            self.crawler.stats.inc_value("robotstxt/request_count", is_mine)
            answer = await self._fetch_once(origin, request, page)
            if not isinstance(answer, NoPage):
                return answer
            # The guard may have refused it for another visit, and allow it for this one.
            if is_mine or visit.public_only or answer.outcome is not Outcome.PRIVATE_ADDRESS:
                raise answer.like(answer)

    async def _fetch_once(self, key: _Key, request: Request, page: Request) -> _Answer:
        """Callers with the same key share one request. Rules are kept, and a failure is not."""

        async def fetch_and_keep() -> _Answer:
            try:
                if isinstance(answer := await self._fetch(request, page), _Rules):
                    self._rules[key] = answer
                return answer
            finally:
                del self._fetching[key]

        if key not in self._fetching:
            self._fetching[key] = asyncio.create_task(fetch_and_keep())
        return await asyncio.shield(self._fetching[key])

    async def _fetch(self, request: Request, page: Request) -> _Answer:
        visit, download = Visit.of(request), self.crawler.engine.download_async
        try:
            response = await download(request)
            if response.request and is_worth_asking_again(response):
                again = response.request.replace(meta={**response.request.meta, "dont_cache": True})
                response = await download(again)
        except _LeftTheSite as left:
            key = left.request.url, visit.public_only
            return self._rules.get(key) or await self._fetch_once(key, left.request, page)
        except Exception as error:
            return failure_of_download(failures.of_exception(error), visit) or _Rules()
        if is_unavailable(response.status):
            return failure_of_status(response, self._longest_wait)
        rules = await self._read(response, page)
        # The page is likely to be redirected to the same site, which saves asking it again.
        if visit.redirects and visit.url == f"{origin_of(visit.url)}/robots.txt":
            self._rules[origin_of(visit.url)] = rules
        return rules

    async def _read(self, response: Response, page: Request) -> _Rules:
        if not 200 <= response.status < 300:
            return _Rules()
        body = response.body
        if TRUNCATED in response.flags:  # half of "Disallow: /private" would forbid everything
            body = body[: max(map(body.rfind, (b"\n", b"\r"))) + 1]
        text = rules_for(self._tokens, body)
        rules = zlib.compress(text, 1)
        if rules not in self._parsed:
            parser = build_from_crawler(self._parser_class, self.crawler, text)
            self._parsed[rules] = parser, max(len(text), 500)
        parser = self._parsed[rules][0]
        await self.crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=page, response=response
        )
        return _Rules(rules, min(parser.crawl_delay(self._agent) or 0, self._max_delay))


def _site_of(request: Request) -> str:
    return Visit.of(request).host.removeprefix("www.")
