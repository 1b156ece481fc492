"""A second try at a response that breaks HTTP in a way that libcurl refuses and browsers take.

libcurl still makes the connection, so proxies, certificates and the address guard hold. The
request is HTTP/1.0, whose answer has no framing to get wrong: it ends when the connection does.
"""

import asyncio
import re
from contextlib import suppress

import pycurl
from scrapy import Request
from scrapy.utils.httpobj import urlparse_cached

from titlespider.downloads.transfer import Transfer

_MAX_HEAD = 1024 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_REFUSALS = {
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_FTP_WEIRD_SERVER_REPLY,  # of any protocol, despite the name
    pycurl.E_BAD_CONTENT_ENCODING,
    100,  # CURLE_TOO_LARGE, of a header
}


def is_refusal(error: pycurl.error) -> bool:
    return error.args[0] in _REFUSALS or bool(
        re.search("chunk|too large", str(error), re.IGNORECASE)
    )


async def _receive(curl: pycurl.Curl) -> bytes:
    loop, socket = asyncio.get_running_loop(), curl.getinfo(pycurl.ACTIVESOCKET)
    while True:
        with suppress(BlockingIOError):
            return curl.recv(65536)
        readable = asyncio.Event()
        loop.add_reader(socket, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(socket)


async def _read_head(curl: pycurl.Curl, transfer: Transfer) -> bytes:
    """Give the head's lines to `transfer`, and return what came after them."""
    data = b""
    while transfer.headers is None:
        if data.lstrip().startswith(b"<"):  # HTTP/0.9: a page and nothing else
            data = b"HTTP/0.9 200\n\n" + data
        if end := _END_OF_HEAD.search(data):
            head, data = data[: end.start()].lstrip(), data[end.end() :]
            if b"HTTP" not in head[:16].upper() and not head.startswith(b"ICY"):
                raise ConnectionError("not HTTP")
            for line in [*filter(bytes.strip, head.split(b"\n")), b""]:
                transfer.on_line(line)
        elif len(data) < _MAX_HEAD and (more := await _receive(curl)):
            data += more
        else:
            raise ConnectionError("no end to the headers")
    return data


async def exchange(
    curl: pycurl.Curl, request: Request, header_lines: list[bytes], transfer: Transfer
) -> None:
    """Send the request on a connected handle, and read the answer to its end."""
    url = urlparse_cached(request)
    target = url._replace(scheme="", netloc="", fragment="").geturl() or "/"
    start = f"{request.method} {target} HTTP/1.0\r\nHost: {url.netloc}".encode()
    curl.send(b"\r\n".join([start, *header_lines, b"", request.body]))
    chunk = await _read_head(curl, transfer)
    while not transfer.stopped:
        if chunk:
            transfer.on_chunk(chunk)
        if transfer.complete or not (chunk := await _receive(curl)):
            break
