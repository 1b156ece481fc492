"""Python values -> the spider's arguments and settings. The spider checks what they say."""

import os
import sys
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from titlespider.api.messages import Call

Urls = str | os.PathLike[str] | Iterable[Any] | None


def call_of(urls: Urls, settings: Mapping[str, Any] | None, keywords: dict[str, Any]) -> Call:
    """None stands for an argument that was left out."""
    arguments = {
        name: _argument(name, value) for name, value in keywords.items() if value is not None
    }
    checked = _settings({} if settings is None else settings)
    if urls is not None:
        arguments["urls"] = _urls(urls)
    elif not arguments.keys() & {"urls_from", "db"}:
        raise TypeError("Say which URLs to fetch, with urls or urls_from=.")
    return Call(arguments, checked)


def _urls(urls: object) -> str | tuple[str, ...]:
    """A tuple holds URLs, and a string names list files, one to a line."""
    if isinstance(urls, str | os.PathLike):
        urls = [urls]
    if getattr(urls, "columns", None) is not None:
        raise TypeError("urls takes one column of a table, such as frame['url'], not all of it.")
    if not isinstance(urls, Iterable) or isinstance(urls, bytes | bytearray | Mapping):
        raise TypeError(
            f"urls takes a URL, an iterable of them or a list's Path, not {type(urls).__name__}."
        )
    values = list(urls)
    if values and all(isinstance(each, os.PathLike) for each in values):
        return "\n".join(str(Path(each).expanduser().absolute()) for each in values)
    return tuple(_url(value, number) for number, value in enumerate(values, 1))


def _url(value: object, number: int) -> str:
    if isinstance(value, str):
        # A plain str, in which a lone surrogate is U+FFFD, as a browser would have it.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if _is_missing(value):
        return ""
    raise TypeError(f"urls takes strings, and entry {number} is of type {type(value).__name__}.")


def _is_missing(value: object) -> bool:
    # pandas' NA cannot be compared. NaN and NaT are the values that differ from themselves.
    if value is None or type(value).__name__ == "NAType":
        return True
    return not isinstance(value, Iterable) and bool(value != value)


def _argument(name: str, value: Any) -> Any:
    if name.startswith("_"):
        raise TypeError(f"There is no argument {name}=.")
    if name == "field":
        pairs = value.items() if isinstance(value, Mapping) else [(None, None)]
        if not all(isinstance(each, str) for pair in pairs for each in pair):
            raise TypeError('field= takes names and selectors, as in field={"sku": ".sku"}.')
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | Integral):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        names = list(value)
        if all(isinstance(each, str) for each in names):
            return names
    raise TypeError(f"{name}= takes text, a whole number or a list of names, not {value!r:.80}.")


def _settings(settings: object) -> dict[str, Any]:
    if not isinstance(settings, Mapping):
        raise TypeError('settings= takes a dict, as in settings={"DOWNLOAD_TIMEOUT": 10}.')
    # Scrapy's Settings also hold its defaults, which must not replace ours.
    was_set = getattr(settings, "getpriority", lambda name: True)
    for name in settings:
        if not (isinstance(name, str) and name.isupper()):
            raise ValueError(f"There is no setting {name!r}; their names are in capitals.")
    return {name: _resolved(value) for name, value in settings.items() if was_set(name)}


def _resolved(value: Any) -> Any:
    """The child has another `__main__`, so a path into ours is replaced by what it names."""
    if isinstance(value, Mapping):
        return {_resolved(key): _resolved(each) for key, each in value.items()}
    if isinstance(value, str) and value.startswith("__main__."):
        try:
            return getattr(sys.modules["__main__"], value.removeprefix("__main__."))
        except AttributeError:
            raise ValueError(f"Cannot load {value}: it is not defined.") from None
    return value
