"""From an argument to its list: files, folders, typed URLs or an address."""

import io
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from w3lib.encoding import to_unicode

from titlespider.errors import UserError
from titlespider.lists.argument import escape_stray_bytes, existing_path, file_names, typed_urls
from titlespider.lists.entries import Entry, Fetch, UrlList
from titlespider.lists.folder import saved_pages
from titlespider.lists.limits import check_size
from titlespider.lists.passwords import mask_passwords
from titlespider.lists.reading import ListOptions, read_list
from titlespider.lists.several import FILE_COLUMN, short_names
from titlespider.lists.source import read_source
from titlespider.lists.urls import InvalidUrl, parse_url

_MAX_SHOWN_CHARS = 200


def open_list(
    urls: str,
    fetch: Fetch,
    *,
    column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    skip: Collection[str | Path] = (),
) -> UrlList:
    """Open files, pipes or folders, `-` for standard input, or URLs separated by whitespace.

    A folder's entries leave out the paths in `skip`, such as the run's own outputs.
    Every problem is a UserError, raised here or while the entries are read.
    """
    if not urls.strip():
        raise UserError("urls= is empty; give it a list file, a folder or URLs.")
    options = ListOptions(fetch, column, sheet, _known(encoding))
    name = "standard input" if urls == "-" else _shorten(urls)
    with _user_errors(name):
        if urls == "-":
            # Not sys.stdin's own buffer: Python aborts if it exits while a thread holds that.
            with os.fdopen(sys.stdin.fileno(), "rb", closefd=False) as stream:
                return _checked(name, read_list(read_source(name, stream, encoding), options))
        files = file_names(urls)
        if all(map(existing_path, files)):
            options = replace(options, several_files=len(files) > 1)
            lists = [_open_path(file, options, skip) for file in files]
            return _joined(files, lists) if options.several_files else lists[0]
        if typed := typed_urls(escape_stray_bytes(urls)):
            options.refuse_unused(name)
            return UrlList((), map(Entry, count(1), typed))
        missing = next(file for file in files if not existing_path(file))
        raise UserError(
            f"There is no such file or folder as {_shorten(missing)}; "
            "check the name, or write https:// in front if it is a URL."
        )


def open_remote_list(
    url: str,
    fetch: Fetch,
    *,
    column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> UrlList:
    """Open the list or sitemap at a URL, without touching local files."""
    options = ListOptions(fetch, column, sheet, _known(encoding))
    try:
        address = parse_url(url).url
    except InvalidUrl:
        raise UserError(
            f"urls_from= takes an http or https address, not {_shorten(url)!r}; "
            "for a file, use urls=."
        ) from None
    with _user_errors(url):
        source = read_source(url, io.BytesIO(fetch(url)), encoding, address)
        return _checked(url, read_list(source, options))


def _known(encoding: str | None) -> str | None:
    try:
        to_unicode(b"url", encoding or "utf-8")
    except (LookupError, ValueError):
        raise UserError(
            f"list_encoding= does not know {encoding!r}; give a name such as windows-1252."
        ) from None
    return encoding


def _open_path(file: str, options: ListOptions, skip: Collection[str | Path]) -> UrlList:
    name, path = _shorten(file), existing_path(file) or Path(file)
    if path.is_dir():
        options.refuse_unused(name)
        pages = saved_pages(path, {Path(each).resolve() for each in skip})
        entries = (
            Entry(line, escape_stray_bytes(str(page)), path=str(page.absolute()))
            for line, page in enumerate(pages, 1)
        )
        return _checked(name, UrlList((), entries))
    check_size(name, path.stat().st_size)
    with path.open("rb") as stream:
        return _checked(name, read_list(read_source(name, stream, options.encoding), options))


def _joined(files: list[str], lists: list[UrlList]) -> UrlList:
    """One list with the columns of all, and one that says which file an entry is from."""
    blank = {name: "" for listed in lists for name in listed.columns}
    numbered = (f"{FILE_COLUMN}_{number}" for number in count(2))
    file_column = next(name for name in chain([FILE_COLUMN], numbered) if name not in blank)

    def entries() -> Iterator[Entry]:
        for file, listed in zip(short_names(files), lists, strict=True):
            for entry in listed.entries:
                yield replace(entry, columns={file_column: file} | blank | entry.columns)
            joined.remarks += listed.remarks
            joined.incomplete |= listed.incomplete

    joined = UrlList((file_column, *blank), entries())
    return joined


def _checked(name: str, listed: UrlList) -> UrlList:
    """A folder or an index shows its faults only as it is read."""

    def checked(entries: Iterator[Entry]) -> Iterator[Entry]:
        entry = None
        with _user_errors(name):
            for entry in entries:
                yield entry
            if entry is None:
                state = "cut short before its first URL" if listed.incomplete else "empty"
                raise UserError(
                    f"{name} is {state}; give a list, sitemap or folder with pages in it."
                )
        listed.remarks[:] = map(mask_passwords, listed.remarks)

    listed.entries = checked(listed.entries)
    return listed


@contextmanager
def _user_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(mask_passwords(str(error))) from None
    except OSError as error:
        raise UserError(
            f"Cannot read {error.filename or name} ({error.strerror or error}); "
            "check its permissions."
        ) from None


def _shorten(argument: str) -> str:
    # Masked first, because the cut could fall before the "@".
    shown = mask_passwords(escape_stray_bytes(argument)).replace("\n", " ")
    return shown if len(shown) <= _MAX_SHOWN_CHARS else f"{shown[:_MAX_SHOWN_CHARS]}…"
