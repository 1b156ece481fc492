"""Shared by the tests of the list readers."""

from pathlib import Path

import pytest

from titlespider.errors import UserError
from titlespider.lists import Entry, Fetch, open_list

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


def read(argument: Path | str, pages: dict | None = None, **options: str) -> list[Entry]:
    found = open_list(str(argument), site(pages or {}), **options)
    entries = list(found.entries)
    assert all(tuple(entry.columns) == found.columns for entry in entries)
    return entries


def urls(argument: Path | str, pages: dict | None = None, **options: str) -> list[str]:
    return [entry.url for entry in read(argument, pages, **options)]


def refusal(argument: Path | str, pages: dict | None = None, **options: str) -> str:
    with pytest.raises(UserError) as error:
        read(argument, pages, **options)
    return str(error.value)
