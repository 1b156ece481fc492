"""How a request reaches its site: through which proxy, or at which permitted addresses."""

from dataclasses import dataclass
from urllib.request import getproxies, proxy_bypass

import pycurl
from scrapy import Request
from scrapy.settings import BaseSettings
from scrapy.utils.httpobj import urlparse_cached

from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.downloads.addresses import Address, address_without_lookup, as_address, permitted
from titlespider.downloads.resolver import resolve

# Request meta key: whether only public addresses may be reached.
PUBLIC_ONLY = "public_only"


@dataclass(slots=True)
class Route:
    """How one request reaches its site: through `proxy`, or straight to one of `addresses`."""

    proxy: str
    addresses: list[Address]
    public_only: bool
    connected_to: Address | None = None
    connected: bool = False
    refusal: NoPage | None = None

    def apply(self, curl: pycurl.Curl, request: Request) -> None:
        curl.setopt(pycurl.PROXY, self.proxy)
        if self.proxy:
            login = request.headers.get(b"Proxy-Authorization")
            curl.setopt(pycurl.PROXYHEADER, [b"Proxy-Authorization: " + login] if login else [])
        elif not as_address(host := urlparse_cached(request).hostname or ""):
            # Connect to the addresses that were judged; "+" lets libcurl forget them later.
            pinned = ",".join(f"[{a}]" if a.version == 6 else str(a) for a in self.addresses)
            curl.setopt(pycurl.RESOLVE, [f"+{host}:{_port(request)}:{pinned}"])

    def on_connect(self, peer: str, *_: object) -> int:
        """Judge the address really connected to, which for a reused connection may be another."""
        self.connected = True
        address = None if self.proxy else as_address(peer)
        self.connected_to = address or next(iter(self.addresses), None)
        try:
            if address:
                permitted([address], public_only=self.public_only)
        except NoPage as refusal:
            self.refusal = refusal
            return pycurl.PREREQFUNC_ABORT
        return pycurl.PREREQFUNC_OK

    def failure(self, error: BaseException) -> NoPage:
        if self.refusal:
            return self.refusal
        if isinstance(error, pycurl.error):
            return failures.of_curl(error, connected=self.connected, proxied=bool(self.proxy))
        return failures.of_exception(error)


class Router:
    def __init__(self, settings: BaseSettings) -> None:
        self._dns_timeout = settings.getfloat("DNS_TIMEOUT")
        self._public_only = settings.getbool("TITLESPIDER_PUBLIC_ONLY")
        self._proxies = getproxies() if settings.getbool("HTTPPROXY_ENABLED") else {}

    async def route(self, request: Request, timeout: float) -> Route:
        url = urlparse_cached(request)
        host = url.hostname or ""
        proxy = request.meta.get("proxy")
        if self._proxies and "proxy" not in request.meta and not proxy_bypass(host):
            proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if proxy:
            found = [known] if (known := address_without_lookup(host)) else []
        else:
            found = await resolve(host, _port(request), min(timeout, self._dns_timeout))
        public_only = self._public_only or request.meta.get(PUBLIC_ONLY, False)
        return Route(proxy or "", found and permitted(found, public_only=public_only), public_only)


def _port(request: Request) -> int:
    url = urlparse_cached(request)
    return url.port or (443 if url.scheme == "https" else 80)
