"""The user's list, in whatever form they have it -> entries."""

import sys
from pathlib import Path

from titlespider.errors import UserError
from titlespider.lists.entries import Entry, Fetch, UrlList
from titlespider.lists.urls import is_bare_address, mask_passwords

__all__ = ["MAX_LIST_BYTES", "Entry", "Fetch", "UrlList", "open_list", "open_remote_list"]

MAX_LIST_BYTES = 512 * 2**20


def open_list(
    urls: str, fetch: Fetch, *, column: str | None = None, sheet: str | None = None
) -> UrlList:
    """Open a file, `-` for standard input, or URLs separated by whitespace."""
    if urls == "-":
        return _read(sys.stdin.buffer.read())
    try:
        return _read(Path(urls).read_bytes())
    except OSError:
        if not any("://" in word or is_bare_address(word) for word in urls.split()):
            raise UserError(f"There is no such file as {mask_passwords(urls)}.") from None
    return UrlList((), (Entry(line, url) for line, url in enumerate(urls.split(), 1)))


def open_remote_list(
    url: str, fetch: Fetch, *, column: str | None = None, sheet: str | None = None
) -> UrlList:
    """Open the list at a URL."""
    return _read(fetch(url))


def _read(data: bytes) -> UrlList:
    lines = enumerate(map(str.strip, data.decode("utf-8-sig", "replace").splitlines()), 1)
    entries = [Entry(line, url) for line, url in lines if url and not url.startswith("#")]
    if not entries:
        raise UserError("The list is empty; put one URL on each line.")
    return UrlList((), iter(entries))
