"""Follows redirects, and keeps the visit's record of where it has been."""

from string import punctuation
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Visit, content_type_of
from titlespider.downloads.addresses import address_without_lookup, is_public
from titlespider.items import Outcome
from titlespider.lists.urls import join_url, parse_url
from titlespider.middlewares.identity import CONDITIONS, SECRETS
from titlespider.page import parse_refresh
from titlespider.page.sniff import media_type

# A cookie gate leads back to where it began, so the second time at a URL is no loop yet.
_MAX_RETURNS = 2
_OF_THE_BODY = (b"Content-Type", b"Content-Length", b"Content-Encoding", b"Content-Language")


def came_from_public(response: Response, visit: Visit) -> bool:
    """Whether a public site served it or led to it. Then it may not lead to a private address.

    A cache or a proxy hides the address; a host that is only a name then counts as public.
    """
    address = response.ip_address or address_without_lookup(visit.host)
    return visit.public_only or address is None or is_public(address)


class Redirects(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._enabled = settings.getbool("REDIRECT_ENABLED")
        self._statuses = set(map(int, settings.getlist("REDIRECT_HTTP_CODES")))
        self._max_times = settings.getint("REDIRECT_MAX_TIMES")
        refreshes = settings.getbool("METAREFRESH_ENABLED")
        self._max_delay = settings.getfloat("METAREFRESH_MAXDELAY") if refreshes else -1

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        visit.content_type = media_type(content_type_of(response.headers))
        if visit.entry.path is not None:
            return response
        visit.status = response.status
        if not self._enabled or request.meta.get("dont_redirect"):
            return response
        if response.status in self._statuses:
            location = response.headers.get(b"Location")
            if not location:
                raise NoPage(Outcome.REDIRECT_ERROR, "The site redirects, but does not say where.")
            return self._follow(request, response, _text_of(location))
        if response.status == 200 and (refresh := response.headers.get(b"Refresh")):
            found = parse_refresh(_text_of(refresh))
            return (found and self.refresh(request, response, *found)) or response
        return response

    def refresh(
        self, request: Request, response: Response, delay: float, url: str
    ) -> Request | None:
        """The request for a quick refresh to another web page; None for any other refresh."""
        visit = Visit.of(request)
        if delay > self._max_delay or visit.entry.path is not None:
            return None
        try:
            elsewhere = parse_url(join_url(visit.url, url)).url != visit.url
        except ValueError:
            return None
        return self._follow(request, response, url) if elsewhere else None

    def _follow(self, request: Request, response: Response, location: str) -> Request:
        visit = Visit.of(request)
        if visit.redirects.count(visit.url) >= _MAX_RETURNS:
            raise NoPage(Outcome.REDIRECT_ERROR, "The site redirects in a loop.")
        if len(visit.redirects) >= self._max_times:
            detail = f"The site redirects more than {self._max_times} times."
            raise NoPage(Outcome.REDIRECT_ERROR, detail)
        source, source_host, from_public = visit.url, visit.host, came_from_public(response, visit)
        try:
            visit.aim(join_url(source, location))
        except ValueError:
            detail = "The site redirects to something that is not a web address."
            raise NoPage(Outcome.REDIRECT_ERROR, detail) from None
        visit.redirects.append(source)
        visit.redirect_statuses.append(response.status)
        if visit.host != source_host:
            visit.has_left_host, visit.left_on_host = True, 1
        visit.public_only = from_public
        visit.content_type = None
        onward = request.replace(url=visit.url)
        if _becomes_a_get(request.method, response.status):
            onward = onward.replace(method="GET", body=b"")
            for name in _OF_THE_BODY:
                onward.headers.pop(name, None)
        onward.meta["redirect_urls"] = list(visit.redirects)
        if visit.url in visit.redirects:  # now with a cookie, of which the cache knows nothing
            onward.meta["dont_cache"] = True
        for name in (*SECRETS, *CONDITIONS):  # Identity adds those that the new URL may have
            onward.headers.pop(name, None)
        return onward


def _becomes_a_get(method: str, status: int) -> bool:
    """As in a browser (RFC 9110, section 15.4), so that a form is not sent a second time."""
    if status in (301, 302):
        return method == "POST"
    return status not in (307, 308) and method not in ("GET", "HEAD")


def _text_of(location: bytes) -> str:
    try:
        return location.decode()
    except UnicodeDecodeError:  # the server's own encoding, so it gets the same bytes back
        return quote(location, safe=punctuation)
