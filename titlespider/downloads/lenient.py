"""A second try at a response that breaks HTTP in a way that libcurl refuses and browsers take.

The request is HTTP/1.0, whose answer has no framing to get wrong: it ends when the connection does.
"""

import re

from scrapy import Request
from scrapy.utils.httpobj import urlparse_cached

from titlespider.downloads.connection import Connection, TlsConnection
from titlespider.downloads.handles import header_lines, target_of
from titlespider.downloads.transfer import Transfer

_MAX_HEAD = 1024 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")


async def _read_head(connection: Connection | TlsConnection, transfer: Transfer) -> bytes:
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
        elif len(data) < _MAX_HEAD and (more := await connection.receive()):
            data += more
        else:
            raise ConnectionError("no end to the headers")
    return data


async def exchange(
    connection: Connection | TlsConnection, request: Request, transfer: Transfer
) -> None:
    """Send the request, and read the answer to its end."""
    host = urlparse_cached(request).netloc.rpartition("@")[2]
    start = f"{request.method} {target_of(request)} HTTP/1.0\r\nHost: {host}".encode()
    length = [b"Content-Length: %d" % len(request.body)] if request.body else []
    await connection.send(b"\r\n".join([start, *header_lines(request), *length, b"", request.body]))
    chunk = await _read_head(connection, transfer)
    while not transfer.stopped:
        if chunk:
            transfer.on_chunk(chunk)
        if transfer.complete or not (chunk := await connection.receive()):
            break
