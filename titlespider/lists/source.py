"""The content of a list: within the size limits, unpacked, and as text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import IO

from w3lib.encoding import html_to_unicode, read_bom, to_unicode

from titlespider.errors import UserError
from titlespider.lists import limits

CHUNK = 2**16
_GZIP = b"\x1f\x8b"
_GZIP_LAYERS = 2  # some servers compress a .gz file again
_LINE_END = re.compile(r"\r\n?|\n|\Z")


@dataclass
class Source:
    name: str  # what messages call it
    data: bytes
    encoding: str | None = None  # the user's word for it
    url: str = ""  # where it was downloaded from, which relative links start at

    @property
    def text(self) -> str:
        return self.decoded[1]

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """The encoding used, and the text."""
        if self.encoding and not read_bom(self.data)[0]:
            return self.encoding, to_unicode(self.data, self.encoding)
        # The padding keeps a last "é" in a code page from passing for a cut character of UTF-8.
        encoding, text = html_to_unicode(None, self.data + b"\0" * 4)
        return encoding, text.rstrip("\0")

    @property
    def is_named_markdown(self) -> bool:
        return self.is_named(".md", ".markdown")

    def is_named(self, *extensions: str) -> bool:
        return self.name.partition("?")[0].lower().removesuffix(".gz").endswith(extensions)

    def lines(self) -> Iterator[str]:
        """Each but the last ends in "\\n", whatever the file has there."""
        # str.splitlines would copy the whole text, and break at characters where editors do not.
        return chain.from_iterable(io.StringIO(block, newline=None) for block in self._blocks())

    def _blocks(self) -> Iterator[str]:
        start = 0
        while start < len(self.text):
            farthest = start + CHUNK + limits.MAX_CELL_CHARS
            end = next(_LINE_END.finditer(self.text, start + CHUNK, farthest)).end()
            limits.check_size(
                f"A line of {self.name}", end - start - CHUNK + 1, limits.MAX_CELL_CHARS
            )
            yield self.text[start:end]
            start = end


def read_source(name: str, stream: IO[bytes], encoding: str | None = None, url: str = "") -> Source:
    data = _read(name, stream)
    for _ in range(_GZIP_LAYERS):
        if data.startswith(_GZIP):
            try:
                data = _read(name, gzip.GzipFile(fileobj=io.BytesIO(data)))
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise UserError(f"{name} is a damaged gzip file; get a new copy.") from None
    return Source(name, data, encoding, url)


def _read(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    data, lines = io.BytesIO(), 0
    while chunk := stream.read(CHUNK):
        lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
        limits.check_count(name, lines, limits.MAX_LINES, "lines")
        limits.check_size(name, data.tell() + len(chunk))
        data.write(chunk)
    return data.getvalue()
