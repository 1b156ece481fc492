"""robots.txt (RFC 9309): its rules and its Crawl-delay. One that cannot be read allows all."""

import asyncio

from cachetools import TTLCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from titlespider import __version__
from titlespider.component import Component
from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.crawl.scheduler import REMEMBERED_HOSTS, HostScheduler, Pace
from titlespider.crawl.visit import Visit, origin_of
from titlespider.downloads.handler import MAX_SILENCE
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Outcome

# Request meta key, as in Scrapy's own middleware.
IS_ROBOTS = "is_robotstxt_request"
_TOKEN = f"titlespider/{__version__}"
_MAX_SIZE = 500 * 1024  # RFC 9309, section 2.5
_MAX_AGE = 24 * 3600  # section 2.4
_INHERITED = ("proxy", "download_handler")
_Answer = RobotParser | NoPage | None


class Robots(Component):
    switch = "ROBOTSTXT_OBEY"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._parser = load_object(settings["ROBOTSTXT_PARSER"])
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "titlespider"
        # The name alone, or a group for "Mozilla" would be taken before the one for everybody.
        self._agent = _TOKEN if _TOKEN in agent else agent
        self._max_delay = settings.getfloat("TITLESPIDER_MAX_CRAWL_DELAY")
        # A site that accepts connections and never answers should not cost a second full wait.
        self._patience = max(1, round(settings.getfloat("DOWNLOAD_TIMEOUT") / 3))
        self._answers = TTLCache[str, asyncio.Task[_Answer]](REMEMBERED_HOSTS, _MAX_AGE)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return
        rules = await self._rules(request, Visit.of(request))
        if rules and not rules.allowed(request.url, self._agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            detail = "The site's robots.txt asks programs not to fetch this page."
            raise NoPage(Outcome.ROBOTS_DENIED, detail)

    async def _rules(self, request: Request, visit: Visit) -> RobotParser | None:
        origin = origin_of(request.url)
        while True:
            task = self._answers.get(origin)
            mine = task is None
            if task is None:
                task = self._answers[origin] = asyncio.create_task(self._fetch(origin, request))
            answer = task.result() if task.done() else await asyncio.shield(task)
            if not isinstance(answer, NoPage):
                return answer
            if self._answers.get(origin) is task:
                del self._answers[origin]
            # The page would fail in the same way, unless the refusal was of another visit's making.
            if mine or visit.public_only or answer.outcome is not Outcome.PRIVATE_ADDRESS:
                raise answer.again()

    async def _fetch(self, origin: str, page: Request) -> _Answer:
        meta = {key: value for key, value in page.meta.items() if key in _INHERITED}
        meta |= {IS_ROBOTS: True, "dont_obey_robotstxt": True, "dont_retry": True}
        meta |= {"download_maxsize": _MAX_SIZE, MAX_SILENCE: self._patience, "verbatim_url": True}
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta)
        visit, page_visit = Visit.of(request), Visit.of(page)
        visit.public_only, visit.logins = page_visit.public_only, dict(page_visit.logins)
        visit.home = page_visit.home
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception as error:
            failure = failures.of_exception(error)
            return failure.again() if failure.unreached and not visit.redirects else None
        if not 200 <= response.status < 300:
            return None
        body = response.body
        if TRUNCATED in response.flags:  # half of "Disallow: /private" would forbid everything
            body = body[: max(map(body.rfind, (b"\n", b"\r"))) + 1]
        rules: RobotParser = build_from_crawler(self._parser, self.crawler, body)
        await self.crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=rules, request=page, response=response
        )
        if (delay := rules.crawl_delay(self._agent)) and delay > 0:
            pace = HostScheduler.of(self.crawler).paces.setdefault(page_visit.host, Pace())
            pace.crawl_delay = min(delay, self._max_delay)
        return rules
