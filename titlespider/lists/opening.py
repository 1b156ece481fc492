"""From an argument to the reader of its format."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from titlespider.errors import UserError
from titlespider.lists.argument import typed_urls
from titlespider.lists.delimited import find_dialect, text_rows
from titlespider.lists.entries import Entry, Fetch, UrlList
from titlespider.lists.folder import folder_entries
from titlespider.lists.formats import Format, format_of
from titlespider.lists.source import check_size, open_source
from titlespider.lists.table import read_table
from titlespider.lists.urls import InvalidUrl, mask_passwords, parse_url

_MAX_SHOWN_CHARS = 200


@dataclass(frozen=True)
class _Options:
    fetch: Fetch
    column: str | None
    sheet: str | None

    def refuse_column(self, name: str) -> None:
        if self.column is not None:
            raise UserError(f"column= is for tables, and {name} is not one; leave it out.")

    def refuse_sheet(self, name: str) -> None:
        if self.sheet is not None:
            raise UserError(f"sheet= is for workbooks, and {name} is not one; leave it out.")


def open_list(
    urls: str, fetch: Fetch, *, column: str | None = None, sheet: str | None = None
) -> UrlList:
    """Open a file or pipe, `-` for standard input, a folder, or URLs separated by whitespace.

    Every problem is a UserError, raised here or while the entries are read.
    """
    options = _Options(fetch, column, sheet)
    name = "standard input" if urls == "-" else _shorten(urls)
    with _user_errors(name), ExitStack() as files:
        if not urls.strip():
            raise UserError("urls= is empty; give it a list file, a folder or URLs.")
        path = _existing_path(urls)
        if urls == "-":
            # Not sys.stdin's own buffer: Python aborts if it exits while a thread holds that.
            found = _read(name, files.enter_context(_standard_input()), options, files)
        elif path and not path.is_dir():
            check_size(name, path.stat().st_size)
            found = _read(urls, files.enter_context(path.open("rb")), options, files)
        else:
            found = UrlList((), folder_entries(path) if path else _typed_entries(urls))
            options.refuse_column(name)
            options.refuse_sheet(name)
        return _started(name, found, files.pop_all())


def _standard_input() -> IO[bytes]:
    return os.fdopen(sys.stdin.fileno(), "rb", closefd=False)


def open_remote_list(
    url: str, fetch: Fetch, *, column: str | None = None, sheet: str | None = None
) -> UrlList:
    """Open the list or sitemap at a URL, without touching local files."""
    name = _shorten(url)
    with _user_errors(name), ExitStack() as files:
        try:
            parse_url(url)
        except InvalidUrl:
            raise UserError(
                f"urls_from= takes an http or https address, not {name!r}; for a file, use urls=."
            ) from None
        found = _read(url, io.BytesIO(fetch(url)), _Options(fetch, column, sheet), files, url)
        return _started(name, found, files.pop_all())


def _existing_path(argument: str) -> Path | None:
    path = Path(os.path.expanduser(argument))  # noqa: PTH111 (Path.expanduser raises on ~nobody)
    try:
        path.stat()
    except PermissionError:
        raise
    except (OSError, ValueError):  # also a name too long, or with characters no file can have
        return None
    return path


def _typed_entries(argument: str) -> Iterator[Entry]:
    urls = typed_urls(argument)
    if not urls:
        raise UserError(
            f"There is no such file or folder as {_shorten(argument)}; "
            "check the name, or write https:// in front if it is a URL."
        )
    return (Entry(position, url) for position, url in enumerate(urls, 1))


def _read(
    name: str, stream: IO[bytes], options: _Options, files: ExitStack, url: str | None = None
) -> UrlList:
    source = files.enter_context(open_source(name, stream))
    list_format = format_of(source)
    if list_format is Format.WORKBOOK:
        from titlespider.lists.workbook import read_workbook

        return read_workbook(source, options.column, options.sheet)
    options.refuse_sheet(name)
    if list_format is Format.XML:
        from titlespider.lists.sitemap import SitemapWalk

        options.refuse_column(name)
        urls = SitemapWalk(options.fetch, url).urls(source)
        return UrlList((), (Entry(position, url) for position, url in enumerate(urls, 1)))
    dialect = find_dialect(source, column_given=options.column is not None)
    separator = dialect.separator if dialect else None
    return read_table(name, text_rows(source, dialect), options.column, separator)


def _started(name: str, found: UrlList, files: ExitStack) -> UrlList:
    """Read the first entry: an empty list fails now, and the files close with the iterator."""

    def entries() -> Iterator[Entry]:
        with _user_errors(name), files:
            yield from found.entries

    rest = entries()
    first = next(rest, None)
    if first is None:
        raise UserError(f"{name} is empty; give a list, sitemap or folder with at least one page.")
    return UrlList(found.columns, chain([first], rest))


@contextmanager
def _user_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(mask_passwords(str(error))) from None
    except OSError as error:
        raise UserError(
            f"Cannot read {error.filename or name} ({error.strerror or error}); "
            "check its permissions, and that the temporary folder has room."
        ) from None


def _shorten(argument: str) -> str:
    # Masked first, because the cut could fall before the "@".
    shown = mask_passwords(argument).replace("\n", " ")
    return shown if len(shown) <= _MAX_SHOWN_CHARS else f"{shown[:_MAX_SHOWN_CHARS]}…"
