"""Remembers the sites whose certificate chain had to be completed, and completes a new one's."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from titlespider.crawl import failures
from titlespider.crawl.curl_error import CurlError
from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Visit
from titlespider.downloads import trust
from titlespider.downloads.addresses import is_public
from titlespider.downloads.connection import Connection, TlsConnection, tls_context
from titlespider.downloads.handles import aim, new_handle
from titlespider.downloads.routes import Route
from titlespider.downloads.transfer import UNANNOUNCED
from titlespider.lists.urls import InvalidUrl, join_url, parse_url

if TYPE_CHECKING:
    from titlespider.downloads.chains import Chains

_MAX_SIZE = 64 * 1024
_MAX_REDIRECTS = 3


class Certificates:
    def __init__(
        self, settings: BaseSettings, download: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._settings = settings
        self._download = download
        self._completed = LRUCache[tuple[str, int], bytes](2048)

    def chain_of(self, route: Route) -> bytes | None:
        return self._completed.get((route.host, route.port))

    async def complete(self, request: Request, route: Route, timeout: float) -> bytes | None:
        """The certificates that link this site's own to a trusted root, that root included."""
        curl = new_handle(self._settings)
        aim(curl, request, route, timeout)
        try:
            # Unverified, since it is only to see the certificates: no request is sent on it.
            plain = await Connection.open(curl, route, tls=False)
            connection = TlsConnection(plain, route.host, tls_context(verify=False))
            async with asyncio.timeout(timeout):
                await connection.shake_hands()
        except (CurlError, NoPage, OSError):
            return None
        curl.close()
        # The site chooses the issuer's address, as it would a redirect's.
        public = route.public_only or not route.connected_to or is_public(route.connected_to)
        download = partial(self._download_issuer, request, public)
        chain = await self._chains.complete(connection.certificates(), download, public=public)
        if chain:
            self._completed[route.host, route.port] = chain
        return chain

    def context(self, chain: bytes | None) -> ssl.SSLContext:
        """One that trusts what libcurl would."""
        if not chain:
            return self._usual_context
        context = tls_context(verify=True)
        context.load_verify_locations(cadata=chain.decode())
        return context

    @cached_property
    def _usual_context(self) -> ssl.SSLContext:
        context = tls_context(verify=self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))
        if context.check_hostname:
            context.load_verify_locations(trust.bundle())
        return context

    @cached_property
    def _chains(self) -> "Chains":
        from titlespider.downloads.chains import Chains  # slow to import, and seldom needed

        return Chains()

    async def _download_issuer(self, page: Request, public: bool, url: str) -> bytes:
        """Raises NoPage. Like the page's request in its proxy, and in none of its secrets."""
        meta = {"download_maxsize": _MAX_SIZE, "verbatim_url": True, UNANNOUNCED: True}
        headers = {b"User-Agent": self._settings["USER_AGENT"]}
        if "proxy" in page.meta:
            meta["proxy"] = page.meta["proxy"]
            headers[b"Proxy-Authorization"] = page.headers.get(b"Proxy-Authorization")
        try:
            for _ in range(_MAX_REDIRECTS + 1):
                request = Request(parse_url(url).url, meta=meta, headers=headers)
                Visit.of(request).public_only = public
                response = await self._download(request)
                location = response.headers.get(b"Location")
                if response.status < 300:
                    return response.body
                url = join_url(url, location.decode("latin-1")) if location else ""
                if not url.startswith("http://"):  # https might need this very certificate
                    break
                public |= not response.ip_address or is_public(response.ip_address)
        except (OSError, InvalidUrl) as error:
            raise failures.of_exception(error) from None
        raise failures.of_status(response.status)
