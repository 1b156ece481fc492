"""How a request reaches its site: through which proxy, and at which permitted addresses."""

from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.settings import BaseSettings

from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Visit, origin_of
from titlespider.downloads.addresses import Address, address_without_lookup, as_address, permitted
from titlespider.downloads.proxies import Proxies, looks_up_names
from titlespider.downloads.resolver import resolve


@dataclass(slots=True)
class Route:
    host: str
    port: int
    proxy: str
    addresses: list[Address]  # empty for a name that only the proxy looks up
    public_only: bool
    connected_to: Address | None = None
    connected: bool = False
    refusal: NoPage | None = None

    def on_connect(self, peer: str, *_: object) -> int:
        """Judge the address really connected to, which for a reused connection may be another.

        Like any callback of libcurl's, it returns 1 to stop the request.
        """
        self.connected = True
        address = None if self.proxy else as_address(peer)
        self.connected_to = address or next(iter(self.addresses), None)
        try:
            if address and address not in self.addresses:
                permitted([address], public_only=self.public_only)
        except NoPage as refusal:
            self.refusal = refusal
            return 1
        return 0


class Router:
    """`every_address`: refuse a host unless all its addresses are permitted."""

    def __init__(self, settings: BaseSettings, *, every_address: bool = False) -> None:
        self._every_address = every_address
        self._dns_timeout = settings.getfloat("DNS_TIMEOUT")
        self._public_only = settings.getbool("TITLESPIDER_PUBLIC_ONLY")
        self._proxies = Proxies() if settings.getbool("HTTPPROXY_ENABLED") else None

    async def route(self, request: Request, timeout: float) -> Route:
        """Raises NoPage if the host has no address that this request may reach."""
        scheme, host, port = _parts_of(origin_of(request.url))
        usual = self._proxies.to(scheme, host, port) if self._proxies else None
        proxy = request.meta.get("proxy", usual) or ""
        if looks_up_names(proxy):
            found = [known] if (known := address_without_lookup(host)) else []
        else:
            found = await resolve(host, port, min(timeout, self._dns_timeout))
        public_only = self._public_only or Visit.of(request).public_only
        if self._every_address:
            for address in found:
                permitted([address], public_only=public_only)
        addresses = found and permitted(found, public_only=public_only)
        return Route(host, port, proxy, addresses, public_only)


@lru_cache(maxsize=4096)
def _parts_of(origin: str) -> tuple[str, str, int]:
    url = urlsplit(origin)
    return url.scheme, url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
