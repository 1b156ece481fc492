"""Second tries: over plain http for a URL listed without a scheme, and for what may pass."""

from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.crawl.scheduler import BACKOFF
from titlespider.crawl.visit import Visit
from titlespider.items import Note, Outcome
from titlespider.middlewares.base import Middleware

_FIRST_BACKOFF = 0.5
_MAX_BACKOFF = 30
_NO_HTTPS = (Outcome.TLS_ERROR, Outcome.CONNECTION_ERROR, Outcome.TIMEOUT)


def tries_allowed(request: Request, settings: BaseSettings) -> int:
    if request.meta.get("dont_retry") or not settings.getbool("RETRY_ENABLED"):
        return 0
    return int(request.meta.get("max_retry_times", settings.getint("RETRY_TIMES")))


def has_tries_left(request: Request, settings: BaseSettings) -> bool:
    return Visit.of(request).retries < tries_allowed(request, settings)


def can_try_plain_http(visit: Visit, failure: NoPage) -> bool:
    """Never with a password, which would then travel in the clear."""
    no_https = failure.unreached and failure.outcome in _NO_HTTPS
    return visit.scheme_guessed and no_https and not visit.logins


class Retry(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._statuses = set(map(int, crawler.settings.getlist("RETRY_HTTP_CODES")))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status in self._statuses and "cached" not in response.flags:
            request.meta["dont_cache"] = True  # or the cache would repeat what it has just stored
            return self._retry(request) or response
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        visit, failure = Visit.of(request), failures.of_exception(exception)
        if can_try_plain_http(visit, failure):
            if failure.bad_certificate:
                visit.https_failure = failure.detail
            visit.aim(f"http{visit.url.removeprefix('https')}")
            visit.notes.append(Note.PLAIN_HTTP)
            return request.replace(url=visit.url)
        if visit.https_failure and visit.status is None and failure.outcome in _NO_HTTPS:
            # With no http either, the bad certificate is what the user can act on.
            raise NoPage(Outcome.TLS_ERROR, visit.https_failure)
        return self._retry(request) if failure.passing else None

    def _retry(self, request: Request) -> Request | None:
        if not has_tries_left(request, self.crawler.settings):
            return None
        visit, retry = Visit.of(request), request.copy()
        backoff = min(_FIRST_BACKOFF * 3**visit.retries, _MAX_BACKOFF)
        if request in self.scheduler.in_flight:
            retry.meta[BACKOFF] = backoff
        else:  # a list's download does not pass the scheduler, so it waits in the downloader
            paused_for = self.scheduler.pace(visit.host).not_before - monotonic()
            retry.meta["delay"] = max(backoff, paused_for)
        visit.retries += 1
        self.crawler.stats.inc_value("retry/count")
        return retry
