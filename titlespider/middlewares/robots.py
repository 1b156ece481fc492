"""robots.txt (RFC 9309): its rules and its Crawl-delay. While it cannot be read, nothing is."""

import asyncio
import zlib
from time import monotonic

from cachetools import LRUCache, TTLCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from titlespider.component import Component
from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.crawl.scheduler import REMEMBERED_HOSTS, HostScheduler
from titlespider.crawl.site_failures import GivenUp, RobotsFailure
from titlespider.crawl.visit import Kind, Visit, origin_of
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Outcome
from titlespider.middlewares.pacing import retry_after
from titlespider.middlewares.robots_rules import product_tokens, rules_for, rules_that_may_match

_MAX_SIZE = 500 * 1024  # section 2.5
_MAX_AGE = 24 * 3600  # section 2.4
_INHERITED = ("proxy", "download_handler")
# Rules are kept compressed. Parsed, they take some 30 times their text, so fewer are kept so.
_KEPT_BYTES = 64 * 2**20
_PARSED_BYTES = 2 * 2**20
_NO_RULES = b""
_Answer = bytes | RobotsFailure | GivenUp
# It redirects in a loop (section 2.3.1.2), or a user's component has dropped the request.
_AS_IF_MISSING = (Outcome.REDIRECT_ERROR, Outcome.UNREADABLE)
_FOR_ROBOTS = " This was for its robots.txt, which must be read first."


def robots_request(page: Request, kind: Kind = Kind.ROBOTS) -> Request:
    """It takes the same way as the page. If it fails, it is the page that is retried."""
    meta = {key: value for key, value in page.meta.items() if key in _INHERITED}
    meta |= {"is_robotstxt_request": True, "dont_obey_robotstxt": True, "dont_retry": True}
    meta |= {"download_maxsize": _MAX_SIZE, "verbatim_url": True}
    meta["dont_cache"] = page.meta.get("dont_cache", False)
    request = Request(f"{origin_of(page.url)}/robots.txt", NO_CALLBACK, meta=meta)
    visit, page_visit = Visit.attach(request, kind), Visit.of(page)
    visit.public_only, visit.logins = page_visit.public_only, dict(page_visit.logins)
    visit.home, visit.sent_at = page_visit.home, monotonic()
    visit.is_last_look = page_visit.is_last_look
    return request


class Robots(Component):
    switch = "ROBOTSTXT_OBEY"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._parser_class = load_object(settings["ROBOTSTXT_PARSER"])
        self._agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "titlespider"
        self._tokens = product_tokens(self._agent)
        self._max_delay = settings.getfloat("TITLESPIDER_MAX_CRAWL_DELAY")
        self._longest_wait = settings.getfloat("TITLESPIDER_MAX_RETRY_AFTER")
        self._fetching: dict[str, asyncio.Task[_Answer]] = {}
        share = _KEPT_BYTES // REMEMBERED_HOSTS
        self._rules = TTLCache[str, bytes](
            _KEPT_BYTES, _MAX_AGE, getsizeof=lambda rules: max(len(rules), share)
        )
        self._parsed = LRUCache[bytes, tuple[RobotParser, int]](
            _PARSED_BYTES, getsizeof=lambda parsed: parsed[1]
        )

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return
        origin = origin_of(request.url)
        if (rules := self._rules.get(origin)) is None:
            rules = await self._wait_for_rules(origin, request)
        if rules and not self._parser(rules, request.url).allowed(request.url, self._agent):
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

    async def _wait_for_rules(self, origin: str, page: Request) -> bytes:
        visit = Visit.of(page)
        while True:
            task = self._fetching.get(origin)
            is_mine = task is None
            if task is None:
                task = self._fetching[origin] = asyncio.create_task(self._fetch(origin, page))
            answer = await asyncio.shield(task)
            if not isinstance(answer, NoPage):
                return answer
            # The guard may have refused it for another visit, and allow it for this one.
            if is_mine or visit.public_only or answer.outcome is not Outcome.PRIVATE_ADDRESS:
                raise answer.like(answer)

    async def _fetch(self, origin: str, page: Request) -> _Answer:
        request = robots_request(page)
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await self.crawler.engine.download_async(request)
            if "cached" in response.flags and _is_unavailable(response.status):
                request = robots_request(page)
                request.meta["dont_cache"] = True
                response = await self.crawler.engine.download_async(request)
        except Exception as error:
            answer = _of_failure(failures.of_exception(error), Visit.of(request))
            if isinstance(answer, bytes):
                self._rules[origin] = answer
            return answer
        else:
            if _is_unavailable(response.status):
                return self._of_unavailable(response)
            rules, delay = await self._read(response, page)
            self._keep(origin, Visit.of(page).host, rules, delay)
            # The page is likely to be redirected to the same site, which saves asking it again.
            visit = Visit.of(request)
            if visit.redirects and visit.url == f"{origin_of(visit.url)}/robots.txt":
                self._keep(origin_of(visit.url), visit.host, rules, delay)
            return rules
        finally:
            del self._fetching[origin]

    def _keep(self, origin: str, host: str, rules: bytes, delay: float) -> None:
        self._rules[origin] = rules
        if delay > 0:
            HostScheduler.of(self.crawler).pace(host).crawl_delay = min(delay, self._max_delay)

    def _of_unavailable(self, response: Response) -> RobotsFailure:
        failure = failures.of_status(response.status)
        may_retry = (retry_after(response) or 0) <= self._longest_wait
        answer = RobotsFailure(failure.outcome, failure.detail + _FOR_ROBOTS, passing=may_retry)
        answer.status = response.status
        return answer

    async def _read(self, response: Response, page: Request) -> tuple[bytes, float]:
        """The rules, and the Crawl-delay."""
        if not 200 <= response.status < 300:
            return _NO_RULES, 0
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
        return rules, parser.crawl_delay(self._agent) or 0


def _is_unavailable(status: int | None) -> bool:
    return status is not None and (status >= 500 or status == 429)


def _of_failure(failure: NoPage, visit: Visit) -> _Answer:
    is_refused_elsewhere = failure.outcome is Outcome.PRIVATE_ADDRESS and visit.redirects
    is_a_wall = failure.outcome is Outcome.BLOCKED and not _is_unavailable(visit.status)
    if failure.outcome in _AS_IF_MISSING or is_refused_elsewhere or is_a_wall:
        return _NO_RULES
    if isinstance(failure, GivenUp) and not visit.redirects:
        return GivenUp.like(failure)
    answer = RobotsFailure.like(failure)
    if failure.outcome is not Outcome.PRIVATE_ADDRESS:
        answer.detail += _FOR_ROBOTS
    answer.unreached &= not visit.redirects  # the site itself did answer
    return answer
