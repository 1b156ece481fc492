"""The request for a site's robots.txt, and what its failure means for the site's pages."""

from time import monotonic

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from titlespider.crawl import failures
from titlespider.crawl.failures import GivenUp, NoPage, RobotsFailure
from titlespider.crawl.visit import Kind, Visit, origin_of, routing_meta
from titlespider.downloads.transfer import TIMED_OUT, TRUNCATED
from titlespider.items import Outcome
from titlespider.middlewares.pacing import retry_after

_MAX_SIZE = 500 * 1024  # RFC 9309, section 2.5
# It redirects in a loop (section 2.3.1.2), or a user's component has dropped the request.
_AS_IF_MISSING = (Outcome.REDIRECT_ERROR, Outcome.UNREADABLE)
_FOR_ROBOTS = " This was for its robots.txt, which must be read first."


def robots_request(page: Request, kind: Kind = Kind.ROBOTS) -> Request:
    """It takes the same way as the page. If it fails, it is the page that is retried."""
    meta = routing_meta(page)
    meta |= {"is_robotstxt_request": True, "dont_obey_robotstxt": True, "dont_retry": True}
    meta |= {"download_maxsize": _MAX_SIZE, "verbatim_url": True}
    meta["dont_cache"] = page.meta.get("dont_cache", False)
    request = Request(f"{origin_of(page.url)}/robots.txt", NO_CALLBACK, meta=meta)
    visit, page_visit = Visit.attach(request, kind), Visit.of(page)
    visit.public_only, visit.logins = page_visit.public_only, dict(page_visit.logins)
    visit.home, visit.sent_at = page_visit.home, monotonic()
    visit.is_last_look = page_visit.is_last_look
    return request


def is_unavailable(status: int | None) -> bool:
    return status is not None and (status >= 500 or status == 429)


def is_worth_asking_again(response: Response) -> bool:
    """A failure that the cache has kept, or rules whose connection broke before their end."""
    if "cached" in response.flags:
        return is_unavailable(response.status)
    broke_off = TRUNCATED in response.flags and TIMED_OUT not in response.flags
    return broke_off and response.status < 300 and len(response.body) < _MAX_SIZE


def failure_of_status(response: Response, longest_wait: float) -> RobotsFailure:
    cause = failures.of_status(response.status)
    may_retry = (retry_after(response) or 0) <= longest_wait
    failure = RobotsFailure(cause.outcome, cause.detail + _FOR_ROBOTS, passing=may_retry)
    failure.status = response.status
    return failure


def failure_of_download(cause: NoPage, visit: Visit) -> RobotsFailure | GivenUp | None:
    """None where the site counts as having no robots.txt."""
    is_refused_elsewhere = cause.outcome is Outcome.PRIVATE_ADDRESS and visit.redirects
    is_a_wall = cause.outcome is Outcome.BLOCKED and not is_unavailable(visit.status)
    if cause.outcome in _AS_IF_MISSING or is_refused_elsewhere or is_a_wall:
        return None
    if isinstance(cause, GivenUp) and not visit.redirects:
        return GivenUp.like(cause)
    failure = RobotsFailure.like(cause)
    if cause.outcome is not Outcome.PRIVATE_ADDRESS and _FOR_ROBOTS not in cause.detail:
        failure.detail += _FOR_ROBOTS
    failure.unreached &= not visit.redirects  # the site itself did answer
    return failure
