"""Gives each request its headers: the usual ones, and the secrets and validators of its own URL."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from w3lib.http import basic_auth_header

from titlespider.component import Component
from titlespider.crawl.visit import Visit, origin_of
from titlespider.downloads.compression import ACCEPT_ENCODING
from titlespider.downloads.cookies import cookies_for, listed_cookies

SECRETS = (b"Authorization", b"Cookie")
CONDITIONS = (b"If-None-Match", b"If-Modified-Since")
# Request meta key: the secrets that the entry's first request had from settings or middlewares.
_OWN_SECRETS = "own_secrets"


def has_credentials(request: Request) -> bool:
    """Whether any request of this visit has carried a secret of the user's."""
    return bool(Visit.of(request).logins or request.meta.get(_OWN_SECRETS))


class Identity(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._cookies = crawler.settings.getbool("COOKIES_ENABLED")
        usual = Headers(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"))
        usual.setdefault(b"User-Agent", crawler.settings["USER_AGENT"])
        if crawler.settings.getbool("COMPRESSION_ENABLED"):
            usual.setdefault(b"Accept-Encoding", ACCEPT_ENCODING)
        self._own = {name: values[-1] for name in SECRETS if (values := usual.pop(name, None))}
        self._usual = [(name, values[-1]) for name, values in usual.items() if values]
        # The HTTP cache would keep a 304, and give it to a crawl that has no page to go with it.
        self._conditional = not crawler.settings.getbool("HTTPCACHE_ENABLED")

    def process_request(self, request: Request) -> None:
        visit, headers = Visit.of(request), request.headers
        own = self._keep_secrets_at_home(request, visit)
        for name, usual in self._usual:
            headers.setdefault(name, usual)
        if visit.logins and (login := visit.logins.get(origin_of(request.url))):
            headers[b"Authorization"] = basic_auth_header(*login, encoding="utf-8")
        if visit.set_cookies:
            # Browsers share cookies between ports, but one that a login earned stays where it did.
            same_port = has_credentials(request)
            if cookies := cookies_for(request.url, visit.set_cookies, same_port=same_port):
                headers[b"Cookie"] = b"; ".join(filter(None, [own.get(b"Cookie"), cookies]))
        if self._conditional and visit.validators and visit.validators.url == request.url:
            values = visit.validators.etag, visit.validators.last_modified
            for name, value in zip(CONDITIONS, values, strict=True):
                if value:
                    headers[name] = value.encode("latin-1")

    def _keep_secrets_at_home(self, request: Request, visit: Visit) -> dict[bytes, bytes]:
        """The user's own secrets for this request, which has none if it has left their origin."""
        headers = request.headers
        own: dict[bytes, bytes] | None = request.meta.get(_OWN_SECRETS)
        if origin_of(request.url) != visit.home:
            for name, value in (own or {}).items():
                if headers.get(name) == value:  # a middleware has put it back
                    del headers[name]
            return {}
        if own is None:
            if request.cookies and self._cookies:
                headers[b"Cookie"] = listed_cookies(request.cookies)
            given = {name: found for name in SECRETS if headers and (found := headers.get(name))}
            own = request.meta[_OWN_SECRETS] = self._own | given
        for name, value in own.items():
            headers.setdefault(name, value)
        return own

    def process_response(self, request: Request, response: Response) -> Response:
        if self._cookies and (lines := response.headers.getlist(b"Set-Cookie")):
            Visit.of(request).set_cookies.append((request.url, lines))
        return response
