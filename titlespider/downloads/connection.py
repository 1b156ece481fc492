"""A connection that libcurl makes and we speak on, so that proxies and the address guard hold."""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar

import pycurl

from titlespider.crawl.curl_error import CurlError
from titlespider.downloads.routes import Route
from titlespider.threads import in_own_thread

T = TypeVar("T")
_CHUNK = 64 * 1024
_OP_LEGACY_SERVER_CONNECT = 0x4  # the ssl module names it from Python 3.12


class Connection:
    def __init__(self, curl: pycurl.Curl) -> None:
        self._curl = curl

    @classmethod
    async def open(cls, curl: pycurl.Curl, route: Route, *, tls: bool) -> Self:
        """Connect a handle that is aimed along `route`. With `tls`, libcurl shakes hands too."""
        host = f"[{route.host}]" if ":" in route.host else route.host
        curl.setopt(pycurl.URL, f"{'https' if tls else 'http'}://{host}:{route.port}/")
        curl.setopt(pycurl.CONNECT_ONLY, True)
        curl.setopt(pycurl.HTTPPROXYTUNNEL, True)
        try:
            await asyncio.wrap_future(in_own_thread(curl.perform))
        except pycurl.error as error:
            raise CurlError(error, curl, route.proxy, connected=False) from None
        route.on_connect(curl.getinfo(pycurl.PRIMARY_IP))
        if route.refusal:
            raise route.refusal
        return cls(curl)

    async def send(self, data: bytes) -> None:
        loop = asyncio.get_running_loop()
        while data:
            sent = await self._when_ready(
                self._curl.send, data, loop.add_writer, loop.remove_writer
            )
            data = data[sent:]

    async def receive(self) -> bytes:
        """Empty at the end."""
        loop = asyncio.get_running_loop()
        return await self._when_ready(self._curl.recv, _CHUNK, loop.add_reader, loop.remove_reader)

    async def _when_ready(
        self,
        call: Callable[..., T],
        argument: object,
        watch: Callable[..., object],
        unwatch: Callable[[int], object],
    ) -> T:
        socket = self._curl.getinfo(pycurl.ACTIVESOCKET)
        while True:
            try:
                with suppress(BlockingIOError):
                    return call(argument)
            except pycurl.error as error:
                raise CurlError(error, self._curl, "", connected=True) from None
            ready = asyncio.Event()
            watch(socket, ready.set)
            try:
                await ready.wait()
            finally:
                unwatch(socket)


class TlsConnection:
    """TLS by Python's OpenSSL, which can be told to accept a server without RFC 5746.

    libcurl's cannot. Browsers accept such a server and never renegotiate with it, and so do we.
    """

    def __init__(self, plain: Connection, host: str, context: ssl.SSLContext) -> None:
        context.options |= _OP_LEGACY_SERVER_CONNECT | ssl.OP_NO_RENEGOTIATION
        self._plain = plain
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, False, host.rstrip("."))

    async def shake_hands(self) -> None:
        await self._run(self._tls.do_handshake)

    def certificates(self) -> list[bytes]:
        """Those that the server sent, its own first. In PEM."""
        # Public from Python 3.13.
        chain = self._tls._sslobj.get_unverified_chain()  # type: ignore[attr-defined]
        return [certificate.public_bytes().encode() for certificate in chain or ()]

    async def send(self, data: bytes) -> None:
        await self._run(lambda: self._tls.write(data))

    async def receive(self) -> bytes:
        try:
            return await self._run(lambda: self._tls.read(_CHUNK))
        except ssl.SSLEOFError:  # many servers close without TLS's goodbye
            return b""

    async def _run(self, step: Callable[[], T]) -> T:
        while True:
            try:
                result = step()
            except ssl.SSLWantReadError:
                await self._plain.send(self._outgoing.read())
                if data := await self._plain.receive():
                    self._incoming.write(data)
                else:
                    self._incoming.write_eof()
            else:
                await self._plain.send(self._outgoing.read())
                return result


def tls_context(*, verify: bool) -> ssl.SSLContext:
    """Without any authority yet."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
