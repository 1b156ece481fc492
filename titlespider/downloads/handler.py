"""The download handler for http and https, on libcurl (docs/performance.md says why)."""

import asyncio
import os
import ssl
from functools import cache

import certifi
import pycurl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.downloads import lenient
from titlespider.downloads.compression import ACCEPT_ENCODING
from titlespider.downloads.routes import Route, Router
from titlespider.downloads.stalls import Stalls
from titlespider.downloads.transfer import Transfer
from titlespider.threads import in_own_thread

# Request meta key: give up after this many seconds without a byte.
MAX_SILENCE = "max_silence"
_TRIES_WHILE_STALLED = 5


class CurlHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._router = Router(settings)
        self._idle: list[pycurl.Curl] = []
        self._stalls = Stalls()
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, settings.getint("TITLESPIDER_KEPT_CONNECTIONS"))

    async def download_request(self, request: Request) -> Response:
        timeout = float(request.meta.get("download_timeout", self._timeout))
        limit = request.meta.get("download_maxsize", self._max_size) or 2**31
        route = await self._router.route(request, timeout)
        clock = asyncio.get_running_loop().time
        started = clock()
        for _ in range(_TRIES_WHILE_STALLED):
            stalled, transfer = self._stalls.seconds, Transfer(self.crawler, request, limit)
            error: Exception | None = await self._fetch(request, route, transfer, timeout)
            timed_out = error and error.args[0] == pycurl.E_OPERATION_TIMEDOUT
            if not timed_out or self._stalls.seconds - stalled < timeout / 3:
                break
        if isinstance(error, pycurl.error) and not transfer.stopped and lenient.is_refusal(error):
            transfer = Transfer(self.crawler, request, limit)
            error = await self._fetch_leniently(request, route, transfer, timeout)
        request.meta["download_latency"] = clock() - started
        self._count(transfer)
        # Many servers end a page of unstated length by closing without TLS's goodbye.
        if transfer.size and transfer.ends_at_close and "EOF" in str(error).upper():
            error = None
        has_answer = transfer.size or transfer.stopped or transfer.status >= 300
        if error and (transfer.headers is None or not has_answer):
            raise route.failure(error) from None
        transfer.address = route.connected_to
        return transfer.response(whole=error is None and not transfer.stopped)

    def _count(self, transfer: Transfer) -> None:
        stats = self.crawler.stats
        stats.inc_value("downloader/request_count")
        if transfer.status:
            stats.inc_value("downloader/response_count")
            stats.inc_value(f"downloader/response_status_count/{transfer.status}")
            stats.inc_value("downloader/response_bytes", transfer.size)

    async def _fetch(
        self, request: Request, route: Route, transfer: Transfer, timeout: float
    ) -> pycurl.error | None:
        curl = self._idle.pop() if self._idle else self._new_handle()
        _aim(curl, request, route, timeout)
        curl.setopt(pycurl.HTTPHEADER, _header_lines(request))
        curl.setopt(pycurl.HEADERFUNCTION, transfer.on_line)
        curl.setopt(pycurl.WRITEFUNCTION, transfer.on_chunk)
        curl.setopt(pycurl.PREREQFUNCTION, route.on_connect)
        if route.proxy:  # its answer to CONNECT is no part of the response
            curl.setopt(
                pycurl.HEADERFUNCTION,
                lambda line: transfer.on_line(line) if route.connected else None,
            )
        if request.method != "GET":
            curl.setopt(pycurl.POSTFIELDS, request.body)
            curl.setopt(pycurl.NOBODY, request.method == "HEAD")
            curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        error = None
        try:
            await self._multi.add_handle(curl)
        except pycurl.error as caught:
            error = caught.with_traceback(None)
        if request.method == "GET":
            # An idle handle must not keep the page alive through its callbacks.
            curl.setopt(pycurl.HEADERFUNCTION, len)
            curl.setopt(pycurl.WRITEFUNCTION, len)
            self._idle.append(curl)
        return error

    async def _fetch_leniently(
        self, request: Request, route: Route, transfer: Transfer, timeout: float
    ) -> Exception | None:
        curl = self._new_handle()
        _aim(curl, request, route, timeout)
        curl.setopt(pycurl.CONNECT_ONLY, True)
        curl.setopt(pycurl.HTTPPROXYTUNNEL, True)
        try:
            await asyncio.wrap_future(in_own_thread(curl.perform))
            route.on_connect(curl.getinfo(pycurl.PRIMARY_IP))
            if route.refusal:
                return route.refusal
            async with asyncio.timeout(timeout):
                await lenient.exchange(curl, request, _header_lines(request), transfer)
        except (pycurl.error, OSError) as error:
            return error.with_traceback(None)
        return None

    def _new_handle(self) -> pycurl.Curl:
        settings = self.crawler.settings
        curl = pycurl.Curl()
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.NOPROXY, "")  # the router has applied no_proxy already
        curl.setopt(pycurl.BUFFERSIZE, 64 * 1024)
        curl.setopt(pycurl.LOW_SPEED_LIMIT, 1)
        authorities = os.environ.get("SSL_CERT_FILE") or _usual_authorities()
        curl.setopt(pycurl.CAINFO, authorities)
        curl.setopt(pycurl.PROXY_CAINFO, authorities)
        # With a folder of authorities as well, libcurl reloads the file for every handshake.
        curl.unsetopt(pycurl.CAPATH)
        if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            curl.setopt(pycurl.SSL_VERIFYPEER, 0)
            curl.setopt(pycurl.SSL_VERIFYHOST, 0)
        if source := settings["DOWNLOAD_BIND_ADDRESS"]:
            curl.setopt(pycurl.INTERFACE, source if isinstance(source, str) else source[0])
        return curl

    async def close(self) -> None:
        self._stalls.close()
        await self._multi.aclose()


@cache
def _usual_authorities() -> str:
    """The system's file where there is one, since a company adds its own authority to that."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


def _aim(curl: pycurl.Curl, request: Request, route: Route, timeout: float) -> None:
    curl.setopt(pycurl.URL, request.url)
    curl.setopt(pycurl.TIMEOUT_MS, int(timeout * 1000))
    curl.setopt(pycurl.LOW_SPEED_TIME, request.meta.get(MAX_SILENCE, 0))
    route.apply(curl, request)


def _header_lines(request: Request) -> list[bytes]:
    headers: dict[bytes, list[bytes]] = {b"accept-encoding": [ACCEPT_ENCODING.encode()]}
    headers.update((name.lower(), values) for name, values in dict.items(request.headers))
    headers.pop(b"proxy-authorization", None)
    return [
        b"%b: %b" % (name.title(), value.translate(None, b"\r\n\0"))
        for name, values in headers.items()
        for value in values
    ]
