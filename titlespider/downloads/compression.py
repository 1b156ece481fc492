"""Undoing content codings by what the bytes are, since Content-Encoding may be false."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import brotli
from isal import igzip_lib, isal_zlib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = b"gzip, deflate, br, zstd"
_MAX_LAYERS = 4
_GZIP_MAGIC = b"\x1f\x8b\x08"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ERRORS: tuple[Any, ...] = (isal_zlib.error, zstd.ZstdError, brotli.error)
# A damaged stream is read again in steps this small, to keep what comes before the damage.
_SALVAGE_STEP = 256
# Each further gzip member or zstd frame copies the input that is left.
_MAX_STREAMS = 1000


class Body(NamedTuple):
    data: bytes
    whole: bool


class _Brotli:
    """brotli's decompressor, with the interface that the others share."""

    unused_data = b""

    def __init__(self) -> None:
        self._stream = brotli.Decompressor()

    @property
    def eof(self) -> bool:
        return bool(self._stream.is_finished())

    def decompress(self, data: bytes, limit: int) -> bytes:
        parts = [self._stream.process(data, output_buffer_limit=limit)]
        # Given a cut stream, brotli holds back output until it is asked again.
        while parts[-1] and not self.eof and (room := limit - sum(map(len, parts))) > 0:
            parts.append(self._stream.process(b"", output_buffer_limit=room))
        return b"".join(parts)


_Codec = Callable[[], Any]
_gzip = partial(isal_zlib.decompressobj, 31)
_zlib = partial(isal_zlib.decompressobj, 15)
_deflate = partial(isal_zlib.decompressobj, -15)


def _by_magic(data: bytes) -> _Codec | None:
    if data.startswith(_GZIP_MAGIC):
        return _gzip
    return zstd.ZstdDecompressor if data.startswith(_ZSTD_MAGIC) else None


def _salvage(codec: _Codec, data: bytes, limit: int) -> Body:
    stream, out = codec(), bytearray()
    with suppress(*_ERRORS):
        for start in range(0, len(data), _SALVAGE_STEP):
            out += stream.decompress(data[start : start + _SALVAGE_STEP], limit + 1 - len(out))
            if len(out) > limit or stream.eof:
                return Body(bytes(out), stream.eof)
    return Body(bytes(out), False)


def _sound_gzip(data: bytes, limit: int) -> bytes | None:
    """The usual case, a sixth faster: one whole member, whose last bytes give its size."""
    if (size := int.from_bytes(data[-4:], "little")) > limit:
        return None
    stream = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    try:
        out = stream.decompress(data, size + 1)
    except _ERRORS:
        return None
    return out if stream.eof and not stream.unused_data else None


def _expand(codec: _Codec, data: bytes, limit: int) -> Body:
    if codec is _gzip and (whole := _sound_gzip(data, limit)):
        return Body(whole, True)
    out = b""
    try:
        rest = data
        for _ in range(_MAX_STREAMS):
            stream = codec()
            out += stream.decompress(rest, limit + 1 - len(out))
            if len(out) > limit or not stream.eof:
                break
            rest = stream.unused_data
            if _by_magic(rest) is not codec:  # nothing, or a cache's comment after the stream
                return Body(out, True)
    except _ERRORS:
        if codec is _gzip and len(data) > 10 and data[3] == 0:
            # Browsers ignore the checksum, so read what follows the plain 10-byte header.
            return max(_expand(_deflate, data[10:], limit), Body(out, False), key=_size)
        return _salvage(codec, data, limit)
    return Body(out, False)


def _size(body: Body) -> int:
    return len(body.data)


def _is_markup(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _peel(data: bytes, labels: str, limit: int) -> Body | None:
    """One layer less, or None when `data` is not compressed."""
    if codec := _by_magic(data):
        body = _expand(codec, data, limit)
        # Unlabelled, it is an archive unless a page is inside.
        return body if labels or _is_markup(body.data) else None
    if not labels or _is_markup(data):
        return None
    # These have no magic number, and plain text can decode as the start of one.
    for codec in (_zlib, _deflate, _Brotli) if "deflate" in labels else (_Brotli, _zlib):
        body = _expand(codec, data, limit)
        if body.data and (body.whole or _is_markup(body.data) or _by_magic(body.data)):
            return body
    return None


def decompress(raw: Body, content_encoding: Iterable[bytes], limit: int) -> Body:
    """At most `limit` bytes of the page, and whether that is all of it."""
    labels = b",".join(content_encoding).decode("latin-1").lower().replace("identity", "").strip()
    body = raw
    for layer in range(_MAX_LAYERS):
        inner = _peel(body.data, labels, limit)
        if inner is None:
            break
        body = inner  # a stream that reaches its own end is whole, whatever Content-Length said
        if layer >= labels.count(",") and not _by_magic(body.data):
            break
    return Body(body.data[:limit], False) if len(body.data) > limit else body
