"""One response as it arrives: its head, its body so far, and when to stop reading."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from titlespider.crawl.curl_error import CurlError
from titlespider.downloads.addresses import Address
from titlespider.downloads.compression import Body, decompress

# Response flags.
TRUNCATED = "truncated"
TIMED_OUT = "timed_out"  # beside TRUNCATED: it was our timeout that cut the body
STOPPED = "download_stopped"
# Request meta key: a function that sees the request, the headers and ever longer starts of the
# page, the first of them empty, and gives a Decision.
JUDGE = "download_judge"
# Request meta key: the handler made this request for itself, so no signal tells of it.
UNANNOUNCED = "download_unannounced"

_FIRST_LOOK = 2048
# Stopping costs the connection, which is worth more than this many bytes.
_WORTH_SKIPPING = 64 * 1024
# Enough of an error page to tell a bot challenge by.
_ERROR_PAGE_LIMIT = 256 * 1024


class Decision(Enum):
    """Whether the rest of a body is needed."""

    STOP = auto()
    ASK_AGAIN = auto()
    READ_ALL = auto()


def size_limit(request: Request, usual: int, status: int = 200) -> int:
    """The most bytes of a body that are kept, both before and after decompression."""
    limit: int = request.meta.get("download_maxsize", usual) or 2**31
    return min(limit, _ERROR_PAGE_LIMIT) if status >= 300 else limit


def _fields_of(lines: list[bytes]) -> dict[bytes, list[bytes]]:
    fields: dict[bytes, list[bytes]] = {}
    values = None
    for line in lines:
        name, colon, value = line.partition(b":")
        if line[0] in b" \t" and values:  # folded
            values[-1] += b" " + line.strip()
        elif colon:
            values = fields.setdefault(name.strip().title(), [])
            values.append(value.strip())
    return fields


class Transfer:
    """`on_line` and `on_chunk` return 0 to stop the download, as libcurl's callbacks do."""

    def __init__(self, crawler: Crawler, request: Request, max_size: int) -> None:
        self._crawler = crawler
        self._request = request
        self._limit = size_limit(request, max_size)
        self._fields: dict[bytes, list[bytes]] = {}
        self._lines: list[bytes] = []
        self._chunks: list[bytes] = []
        self._length: int | None = None
        self._has_listeners = True
        self._next_look = _FIRST_LOOK
        self._judge: Callable[..., Decision] | None = None
        self._stop: StopDownload | None = None
        self._protocol = "HTTP/1.1"
        self.status = 0
        self.size = 0
        self.headers: Headers | None = None
        self.error: Exception | None = None

    @property
    def stopped(self) -> bool:
        return self._stop is not None or self.size > self._limit

    @property
    def complete(self) -> bool:
        """Whether the body has its announced length."""
        return self._length is not None and self.size >= self._length

    @property
    def ends_at_close(self) -> bool:
        return self._length is None and b"Transfer-Encoding" not in self._fields

    @property
    def has_answer(self) -> bool:
        """Whether enough has come to make a response of."""
        return self.headers is not None and bool(self.size or self.stopped or self.status >= 300)

    @property
    def timed_out(self) -> bool:
        error = self.error
        return error.timed_out if isinstance(error, CurlError) else isinstance(error, TimeoutError)

    def fail(self, error: Exception) -> None:
        # Many servers end a page of unstated length by closing without TLS's goodbye.
        is_abrupt = isinstance(error, CurlError) and error.is_abrupt_close
        if not (is_abrupt and self.size and self.ends_at_close):
            self.error = error

    def on_line(self, line: bytes) -> int | None:
        if self.headers is not None:  # a trailer
            return None
        if line.isspace() or not line:
            return self._on_head() if self._lines else None
        self._lines.append(line)
        return None

    def _on_head(self) -> int | None:
        lines, self._lines = self._lines, []
        protocol, code, *_ = [*lines[0].split(), b""]
        status = int(code[:3]) if code[:3].isdigit() else 200
        if 100 <= status < 200:  # the real head follows
            return None
        self._protocol, self.status = protocol.decode("latin-1"), status
        self._fields = _fields_of(lines[1:])
        length = self._fields.get(b"Content-Length", [b""])[-1]
        self._length = int(length) if length.isdigit() and len(length) < 19 else None
        self._limit = size_limit(self._request, self._limit, self.status)
        # Headers is a dict of lists; filling it by its own methods is quadratic.
        self.headers = Headers()
        dict.update(self.headers, self._fields)
        length_or_unknown = -1 if self._length is None else self._length
        self._signal(signals.headers_received, headers=self.headers, body_length=length_or_unknown)
        if 300 <= self.status < 400 and self.ends_at_close and b"Location" in self._fields:
            self._obey(Decision.STOP)  # a server may never close, and nothing is left to reuse
        if self.status < 300 and (judge := self._request.meta.get(JUDGE)):
            self._judge = judge
            self._obey(judge(self._request, self.headers, b""))
        return 0 if self._stop else None

    def on_chunk(self, chunk: bytes) -> int | None:
        self._chunks.append(chunk)
        self.size += len(chunk)
        if self._has_listeners:  # a signal to nobody costs more than the chunk itself
            self._has_listeners = self._signal(signals.bytes_received, data=chunk)
        if self._judge and self.size >= self._next_look:
            self._next_look = self.size * 2
            if self._length is None or self._length - self.size > _WORTH_SKIPPING:
                so_far = Body(b"".join(self._chunks), whole=False)
                coding = self._fields.get(b"Content-Encoding", ())
                start = decompress(so_far, coding, self._limit).data
                self._obey(self._judge(self._request, self.headers, start))
        return 0 if self.stopped else None

    def _obey(self, decision: Decision) -> None:
        if decision is Decision.STOP:
            self._stop = StopDownload(fail=False)
        elif decision is Decision.READ_ALL:
            self._judge = None

    def _signal(self, signal: object, **details: Any) -> bool:
        """Whether anyone received it."""
        if UNANNOUNCED in self._request.meta:
            return False
        results = self._crawler.signals.send_catch_log(
            signal, request=self._request, spider=self._crawler.spider, **details
        )
        for _, result in results:
            if isinstance(result, Failure) and isinstance(result.value, StopDownload):
                self._stop = result.value
        return bool(results)

    def response(self, address: Address | None) -> Response:
        """With the body as it was sent, compressed or not."""
        response = Response(
            self._request.url,
            self.status,
            body=b"".join(self._chunks),
            ip_address=address,
            protocol=self._protocol,
        )
        response.headers = self.headers
        if self._stop:
            response.flags.append(STOPPED)
            if self._stop.fail:
                self._stop.response = response
                raise self._stop
        elif self.error or self.stopped:
            response.flags += [TRUNCATED, TIMED_OUT] if self.timed_out else [TRUNCATED]
        return response
