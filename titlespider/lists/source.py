"""The bytes of a list: unpacked, within the size limit, and readable more than once."""

import gzip
import io
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from titlespider.errors import UserError
from titlespider.lists import limits

CHUNK = 2**16
_GZIP = b"\x1f\x8b"
_GZIP_LAYERS = 2  # some servers compress a .gz file again


@dataclass
class Source:
    name: str  # what messages call it
    file: IO[bytes]
    _encoding: str | None = None

    def head(self, size: int) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text from its start, without a BOM, and with "\\n" for every line end."""
        self._encoding = self._encoding or _detect_encoding(self.file)
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, self._encoding, errors="replace")
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        finally:
            if not text.closed:
                text.detach()  # or it would close the file


@contextmanager
def open_source(name: str, stream: IO[bytes]) -> Iterator[Source]:
    """Copy a stream aside, since telling its format takes more than one look."""
    with ExitStack() as files:
        source = Source(name, files.enter_context(tempfile.TemporaryFile()))
        _copy(stream, source)
        for _ in range(_GZIP_LAYERS):
            if source.head(2) != _GZIP:
                break
            source.file.seek(0)
            packed = gzip.GzipFile(fileobj=source.file, mode="rb")
            source = Source(name, files.enter_context(tempfile.TemporaryFile()))
            try:
                _copy(packed, source)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise UserError(f"{name} is a damaged gzip file; get a new copy.") from None
        yield source


def check_size(name: str, size: int) -> None:
    if size > limits.MAX_LIST_BYTES:
        megabytes = limits.MAX_LIST_BYTES // 2**20
        raise UserError(f"{name} holds more than the limit of {megabytes} MB; split the list.")


def _copy(stream: IO[bytes] | io.BufferedIOBase, source: Source) -> None:
    while chunk := stream.read(CHUNK):
        check_size(source.name, source.file.tell() + len(chunk))
        source.file.write(chunk)
    source.file.flush()


def _detect_encoding(file: IO[bytes]) -> str:
    from turbohtml.detect import EncodingDetector
    from w3lib.encoding import resolve_encoding

    detector = EncodingDetector()
    file.seek(0)
    for chunk in iter(partial(file.read, CHUNK), b""):
        detector.feed(chunk)
    # "UTF-8-SIG" and an empty file's answer are the two that are not WHATWG labels.
    return resolve_encoding(detector.close().encoding or "") or "utf-8"
