"""Where a feed's URI leads, and how to say that it cannot be written."""

from pathlib import Path, PureWindowsPath
from urllib.parse import urlparse

from scrapy.exporters import JsonItemExporter, XmlItemExporter
from w3lib.url import file_uri_to_path

from titlespider.errors import UserError
from titlespider.lists.passwords import mask_passwords


def local_path(uri: str) -> Path | None:
    """The file that a feed's URI names, or None for standard output and remote storages."""
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri))
    return Path(uri) if not urlparse(uri).scheme or PureWindowsPath(uri).drive else None


def regular_file(path: Path | None) -> Path | None:
    """The file behind any links, new or not; None for a pipe, a device or another name for one."""
    if path is None or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return None
    return path.resolve() if path.is_file() or not path.exists() else None


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def cannot_write(place: str, cause: Exception | str) -> UserError:
    reason = " ".join(str(getattr(cause, "strerror", None) or cause).split()).rstrip(".")
    return UserError(mask_passwords(f"Cannot write {place}: {reason or type(cause).__name__}."))


def cannot_append(place: object, why: str) -> UserError:
    advice = "use -O to replace it, or choose another name"
    return UserError(mask_passwords(f"Cannot add rows to {place}, {why}: {advice}."))


def check_mode(path: Path, mode: str | None, exporter: type) -> None:
    """Refuse a mode that what is already in a regular file does not allow."""
    if mode == "create" and path.exists():
        raise ValueError("it exists already, so use -O to replace it or choose another name")
    if mode == "append" and size_of(path):
        check_appendable(path, exporter)


def check_appendable(place: object, exporter: type) -> None:
    known_unfit = issubclass(exporter, JsonItemExporter | XmlItemExporter)
    if not getattr(exporter, "appendable", not known_unfit):
        raise cannot_append(place, "as its format does not allow it")
