"""The page's JSON-LD: its values, and the things that they describe."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import Any

from turbohtml import Document

from titlespider.page.facts.lines import stated_line
from titlespider.page.tree import in_document

Thing = dict[str, Any]

# Deeper values are no real data, and JSON writers refuse them.
_MAX_DEPTH = 32
_MAX_THINGS = 200
_MAX_LINES = 100
_MAX_TYPES = 10
_DECODER = json.JSONDecoder(strict=False)
_WRAPPER = re.compile(r"\A(?:[\s/*]|<!--|<!\[CDATA\[)*+")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_values(document: Document) -> list[Any]:
    """The object or array in each script that can be read."""
    scripts = filter(in_document, document.select('script[type*="ld+json" i]'))
    values = (_decode(script.text) for script in scripts)
    return [value for value in values if value and isinstance(value, dict | list)]


def writable(value: Any, depth: int = 0) -> Any:
    """A copy that any JSON writer takes: what one would refuse is replaced."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict | list) and depth >= _MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {writable(key): writable(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [writable(each, depth + 1) for each in value]
    if isinstance(value, float) and not isfinite(value):
        return None
    return str(value) if isinstance(value, int) and abs(value) >= 2**63 else value


class Graph:
    """The things at the top of the JSON-LD. Those in lists, comments and reviews are left out."""

    def __init__(self, values: list[Any]) -> None:
        self.things: list[Thing] = []
        pending = values[:_MAX_THINGS]
        for value in pending:
            if isinstance(value, dict):
                self.things.append(value)
                # The questions of an FAQ are a part of its page, not what the page is.
                main = None if has_type(value, "faqpage") else value.get("mainEntity")
                value = as_list(value.get("@graph")) + as_list(main)
            if isinstance(value, list):
                pending += value[: _MAX_THINGS - len(pending)]
        self._typed = [(kind, thing) for thing in self.things for kind in _types(thing)]
        self._by_id: dict[str, Thing] = {}
        for thing in self.things:
            if isinstance(key := thing.get("@id"), str) and len(thing) > 1:
                self._by_id.setdefault(key, thing)

    def of_type(self, *endings: str) -> list[Thing]:
        """The things with a type that ends in one of these, which are in lower case."""
        things = {id(thing): thing for kind, thing in self._typed if kind.endswith(endings)}
        return list(things.values())

    def values(self, thing: Thing, key: str) -> Iterator[Any]:
        """Each value of a property, with a reference replaced by the thing that it names."""
        for value in as_list(thing.get(key))[:_MAX_THINGS]:
            reference = value.get("@id") if isinstance(value, dict) else value
            known = self._by_id.get(reference) if isinstance(reference, str) else None
            yield known if known and not (isinstance(value, dict) and "name" in value) else value

    def lines(self, thing: Thing, key: str, inner: str = "name") -> list[str]:
        """Each value of a property as a line. A value that is a thing gives its `inner`."""
        lines: list[Any] = []
        for value in self.values(thing, key):
            if isinstance(value, dict):
                value = value.get(inner) or value.get("@value")
            lines += as_list(value)[: _MAX_LINES - len(lines)]
        return list(filter(None, map(stated_line, lines)))


def has_type(thing: Thing, *endings: str) -> bool:
    return any(kind.endswith(endings) for kind in _types(thing))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _types(thing: Thing) -> list[str]:
    kinds = as_list(thing.get("@type"))[:_MAX_TYPES]
    return [kind[-40:].lower() for kind in kinds if isinstance(kind, str)]


def _decode(source: str) -> Any:
    # Templates leave comment marks around it, raw newlines in strings and commas before a bracket.
    source = _WRAPPER.sub("", source)
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(source)[0]
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(_STRING_OR_LAST_COMMA.sub(r"\1", source))[0]
    return None
