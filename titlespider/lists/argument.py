"""Tell a file or folder, the mistyped name of one, and URLs typed in its place apart."""

import os
import re
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from titlespider.lists.cells import is_meant_as_url, trim, unwrap
from titlespider.lists.suffixes import public_suffixes
from titlespider.lists.urls import InvalidUrl, is_bare_address, parse_url

_COMMON_OR_PRIVATE = re.compile(r"com|org|net|localhost|test|example|invalid|local|internal|lan")
# Top-level domains that are more often met as file extensions.
_ALSO_EXTENSIONS = ("md", "zip", "py", "sh", "mov", "data", "new", "download", "link", "in")
# How Python holds the bytes of an argument or a file's name that are not text (PEP 383).
_STRAY_BYTES = re.compile(r"[\ud800-\udfff]+")


def existing_path(argument: str) -> Path | None:
    path = Path(os.path.expanduser(argument))  # noqa: PTH111 (Path.expanduser raises on ~nobody)
    try:
        path.stat()
    except PermissionError:
        raise
    except (OSError, ValueError):  # also a name too long, or with characters no file can have
        return None
    return path


def file_names(argument: str) -> list[str]:
    """The files in an argument: itself, or its lines, or what commas or spaces separate."""
    if existing_path(argument) or "://" in argument:
        return [argument]
    names = []
    for line in filter(None, map(str.strip, argument.splitlines())):
        by_comma, by_space = line.split(","), line.replace(",", " ").split()
        readings = [[line], [name.strip() for name in by_comma if name.strip()], by_space]
        whole = (each for each in readings if each and all(map(existing_path, each)))
        partly = (each for each in readings if any(map(existing_path, each)))
        names += next(chain(whole, partly), [line])
    return names or [argument]


def typed_urls(argument: str) -> list[str]:
    """The URLs in an argument, and none if it reads as the name of a file."""
    lines = (line for line in argument.splitlines() if not trim(line).startswith("#"))
    words = [unwrap(word) for line in lines for word in map(trim, line.split()) if word]
    if any(is_meant_as_url(word) and not is_bare_address(word) for word in words if ":" in word):
        return words
    return words if all(map(_is_host, words)) else []


def escape_stray_bytes(text: str) -> str:
    """As %E9, which any feed can hold, and which keeps different names apart."""
    return _STRAY_BYTES.sub(lambda stray: quote(os.fsencode(stray[0])), text)


def _is_host(word: str) -> bool:
    try:
        host = parse_url(word).host.rstrip(".")
    except InvalidUrl:
        return False
    authority = word.partition("/")[0]
    suffix = host.rpartition(".")[2]
    if ":" in authority or suffix.isdigit() or word.startswith("www."):
        return True
    if (suffix in _ALSO_EXTENSIONS and word == authority and host.count(".") == 1) or (
        os.path.isdir(authority)  # noqa: PTH112 (Path.is_dir raises on a long name)
    ):
        return False
    return bool(_COMMON_OR_PRIVATE.fullmatch(suffix) or public_suffixes()(host).suffix)
