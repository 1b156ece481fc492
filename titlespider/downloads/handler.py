"""The download handler for http and https, on libcurl (docs/performance.md says why)."""

import asyncio
from functools import cached_property

import pycurl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.crawl import failures
from titlespider.crawl.curl_error import CurlError
from titlespider.crawl.failures import NoPage
from titlespider.downloads import lenient
from titlespider.downloads.certificates import Certificates
from titlespider.downloads.connection import Connection, TlsConnection
from titlespider.downloads.faults import give_up
from titlespider.downloads.handles import aim, header_lines, new_handle, target_of
from titlespider.downloads.proxies import speaks_http
from titlespider.downloads.routes import Route, Router
from titlespider.downloads.transfer import Transfer

# Request meta key: give up after this many seconds without a byte.
MAX_SILENCE = "max_silence"


class CurlHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._settings = settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._router = Router(settings)
        self._certificates = Certificates(settings, self.download_request)
        self._idle: list[pycurl.Curl] = []
        self._kept = settings.getint("TITLESPIDER_KEPT_CONNECTIONS")
        self._transfers = 0

    @cached_property
    def _multi(self) -> pycurl.AsyncCurlMulti:
        """Made on first use, since Scrapy would turn an error in __init__ into failed requests."""
        return pycurl.AsyncCurlMulti()

    async def download_request(self, request: Request) -> Response:
        timeout = float(request.meta.get("download_timeout", self._timeout))
        route = await self._router.route(request, timeout)
        clock = asyncio.get_running_loop().time
        started = clock()
        chain = self._certificates.chain_of(route)
        transfer = await self._try(request, route, timeout, chain)
        if failures.is_from_unknown_authority(transfer.error) and (
            chain := await self._certificates.complete(request, route, timeout)
        ):
            transfer = await self._try(request, route, timeout, chain)
        request.meta["download_latency"] = clock() - started
        self._count(transfer)
        if transfer.error and not transfer.has_answer:
            failure = route.refusal or failures.of_exception(transfer.error)
            failure.addresses = () if route.proxy else route.addresses
            raise failure from None
        return transfer.response(route.connected_to)

    async def _try(
        self, request: Request, route: Route, timeout: float, chain: bytes | None
    ) -> Transfer:
        transfer = await self._fetch(request, route, timeout, chain)
        error = transfer.error
        if isinstance(error, CurlError) and not transfer.stopped:
            if error.is_our_own:
                await give_up(self.crawler, failures.of_libcurl(error))
            if error.is_old_tls or error.is_bad_http:
                return await self._fetch_leniently(request, route, timeout, chain, error.is_old_tls)
        return transfer

    async def _fetch(
        self, request: Request, route: Route, timeout: float, chain: bytes | None
    ) -> Transfer:
        transfer = Transfer(self.crawler, request, self._max_size)
        reusable = request.method == "GET" and not chain
        try:
            curl = (
                self._idle.pop() if reusable and self._idle else new_handle(self._settings, chain)
            )
            _prepare(curl, request, route, timeout, transfer)
            # libcurl counts the connections that are in use against this too.
            self._multi.setopt(pycurl.M_MAXCONNECTS, self._kept + self._transfers)
            done = self._multi.add_handle(curl)
        except (RuntimeError, pycurl.error) as error:
            await give_up(self.crawler, failures.of_libcurl(error))
        self._transfers += 1
        try:
            await done
        except pycurl.error as error:
            error.__traceback__ = None  # a cycle with this frame, which would keep the body
            transfer.fail(CurlError(error, curl, route.proxy, connected=route.connected))
        finally:
            self._transfers -= 1
        if reusable:
            # An idle handle must not keep the page alive through its callbacks.
            curl.setopt(pycurl.HEADERFUNCTION, len)
            curl.setopt(pycurl.WRITEFUNCTION, len)
            self._idle.append(curl)
        return transfer

    async def _fetch_leniently(
        self, request: Request, route: Route, timeout: float, chain: bytes | None, old_tls: bool
    ) -> Transfer:
        transfer = Transfer(self.crawler, request, self._max_size)
        curl = new_handle(self._settings, chain)
        aim(curl, request, route, timeout)
        connection: Connection | TlsConnection
        try:
            tls = request.url.startswith("https:") and not old_tls
            connection = await Connection.open(curl, route, tls=tls)
            async with asyncio.timeout(timeout):
                if old_tls:
                    context = self._certificates.context(chain)
                    connection = TlsConnection(connection, route.host, context)
                    await connection.shake_hands()
                await lenient.exchange(connection, request, transfer)
        except (CurlError, NoPage, OSError) as error:
            transfer.fail(error.with_traceback(None))
        return transfer

    def _count(self, transfer: Transfer) -> None:
        stats = self.crawler.stats
        stats.inc_value("downloader/request_count")
        if transfer.status:
            stats.inc_value("downloader/response_count")
            stats.inc_value(f"downloader/response_status_count/{transfer.status}")
            stats.inc_value("downloader/response_bytes", transfer.size)

    async def close(self) -> None:
        if "_multi" in vars(self):
            await self._multi.aclose()


def _prepare(
    curl: pycurl.Curl, request: Request, route: Route, timeout: float, transfer: Transfer
) -> None:
    aim(curl, request, route, timeout)
    curl.setopt(pycurl.LOW_SPEED_TIME, request.meta.get(MAX_SILENCE, 0))
    # Left to itself, libcurl sends %c3 as %C3, and some sites redirect that to the first for ever.
    forwarded = request.url.startswith("http:") and speaks_http(route.proxy)
    target = request.url.partition("#")[0] if forwarded else target_of(request)
    curl.setopt(pycurl.REQUEST_TARGET, target)
    curl.setopt(pycurl.HTTPHEADER, header_lines(request))
    curl.setopt(pycurl.HEADERFUNCTION, transfer.on_line)
    curl.setopt(pycurl.WRITEFUNCTION, transfer.on_chunk)
    curl.setopt(pycurl.PREREQFUNCTION, route.on_connect)
    route.connected = False
    if route.proxy:  # its answer to CONNECT is no part of the response
        curl.setopt(
            pycurl.HEADERFUNCTION, lambda line: transfer.on_line(line) if route.connected else None
        )
    if request.method != "GET":
        curl.setopt(pycurl.POSTFIELDS, request.body)
        curl.setopt(pycurl.NOBODY, request.method == "HEAD")
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
