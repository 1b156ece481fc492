"""Keeps other download handlers from the addresses that a request may not reach.

Our own handler needs no help: it asks the same Router, and connects only to the addresses that it
is given. Another one looks the name up again, so the address that answered is judged as well.
"""

from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.exceptions import NotConfigured, NotSupported
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import load_object

from titlespider.component import Component
from titlespider.downloads.addresses import permitted
from titlespider.downloads.faults import give_up
from titlespider.downloads.handler import CurlHandler
from titlespider.downloads.routes import Route, Router
from titlespider.errors import UserError

_WEB = ("http", "https")
_GUARDED = "guarded"  # request meta key, while another handler has the request
_PROXY_LOGIN = b"Proxy-Authorization"


class _Guarded(NamedTuple):
    """The route that was judged, and what the request said of a proxy before."""

    route: Route
    own_meta: dict[str, Any]
    own_login: bytes | None


class AddressGuard(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        by_scheme = settings.getwithbase("DOWNLOAD_HANDLERS")
        paths = {scheme: by_scheme[scheme] for scheme in _WEB}
        paths |= settings.getdict("DOWNLOAD_HANDLERS_BY_NAME")
        self._others = {name for name, path in paths.items() if path and _needs_guard(path)}
        if not self._others:
            raise NotConfigured
        self._router = Router(settings, every_address=True)
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._proxy_logins = HttpProxyMiddleware(settings["HTTPPROXY_AUTH_ENCODING"])

    async def process_request(self, request: Request) -> None:
        meta, scheme = request.meta, urlparse_cached(request).scheme
        if scheme not in _WEB or (meta.get("download_handler") or scheme) not in self._others:
            return
        timeout = meta.setdefault("download_timeout", self._timeout)
        route = await self._router.route(request, timeout)
        own = {"proxy": meta["proxy"]} if "proxy" in meta else {}
        meta[_GUARDED] = _Guarded(route, own, request.headers.get(_PROXY_LOGIN))
        # The handler must take the route that was judged, and knows of a proxy only from here.
        meta["proxy"] = route.proxy or None
        self._proxy_logins.process_request(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if route := _release(request):
            # Spelled as our handler spells them, which is how they are looked up.
            fields = response.headers.items()
            response.headers = Headers([(name.title(), values) for name, values in fields])
            if response.ip_address and not route.proxy:
                permitted([response.ip_address], public_only=route.public_only)
            else:  # a proxy's own address must not make a public site pass for a private one
                response.ip_address = next(iter(route.addresses), None)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        if _release(request) and isinstance(exception, NotSupported):
            await give_up(self.crawler, f"The download handler does not work here. {exception}")


def _release(request: Request) -> Route | None:
    """Put the request back as it was, since a redirect may need another proxy or none."""
    guarded: _Guarded | None = request.meta.pop(_GUARDED, None)
    if guarded is None:
        return None
    del request.meta["proxy"]
    request.meta.update(guarded.own_meta)
    request.headers.pop(_PROXY_LOGIN, None)
    if guarded.own_login:
        request.headers[_PROXY_LOGIN] = guarded.own_login
    return guarded.route


def _needs_guard(path: str | type) -> bool:
    """Refuses a handler that might follow redirects, or load a page's parts, out of our sight."""
    try:
        handler = load_object(path)
    except (ImportError, NameError, ValueError) as error:
        raise UserError(f"Cannot load the download handler {path}: {error}.") from None
    ancestors = getattr(handler, "__mro__", ())
    if CurlHandler in ancestors:
        return False
    # Not its subclasses: those that drive a browser are built on Scrapy's own.
    is_scrapys = handler.__module__.startswith("scrapy.core.downloader.handlers.")
    if not getattr(handler, "fetches_only_the_url", is_scrapys):
        raise UserError(
            f"The download handler {handler.__module__}.{handler.__name__} cannot be kept from "
            "private addresses. If it follows no redirect and loads nothing but the requested "
            "URL, give its class fetches_only_the_url = True."
        )
    return True
