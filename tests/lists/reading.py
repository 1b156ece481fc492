"""Shared by the tests of the list readers."""

import io
import zipfile
from pathlib import Path

import pytest

from titlespider.errors import UserError
from titlespider.lists import Entry, Fetch, UrlList
from titlespider.lists.opening import open_list

A, B, C = "https://example.org/a", "https://example.org/b", "https://example.org/c"


def site(pages: dict[str, str | bytes]) -> Fetch:
    def fetch(url: str) -> bytes:
        if url not in pages:
            raise UserError("The server answered 404.")
        body = pages[url]
        return body.encode() if isinstance(body, str) else body

    return fetch


def save(folder: Path, content: str | bytes, name: str = "list.txt") -> Path:
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(parts: dict[str, str | bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def read_whole(argument: Path | str, pages: dict | None = None, **options) -> UrlList:
    found = open_list(str(argument), site(pages or {}), **options)
    found.entries = list(found.entries)
    assert all(tuple(entry.columns) == found.columns for entry in found.entries)
    return found


def read(argument: Path | str, pages: dict | None = None, **options: str) -> list[Entry]:
    return read_whole(argument, pages, **options).entries


def urls(argument: Path | str, pages: dict | None = None, **options: str) -> list[str]:
    return [entry.url for entry in read(argument, pages, **options)]


def refusal(argument: Path | str, pages: dict | None = None, **options: str) -> str:
    with pytest.raises(UserError) as error:
        read(argument, pages, **options)
    return str(error.value)
