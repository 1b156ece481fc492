"""The spider's `-a` arguments -> Options, checked before anything is fetched or written."""

import os
import re
from collections.abc import Callable, Container, Iterable, Mapping
from difflib import get_close_matches
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from titlespider.errors import UserError
from titlespider.items import (
    DECLARED,
    FIELD_NAMES,
    OPTIONAL_FIELDS,
    Change,
    Origin,
    Outcome,
    TextMode,
    fields_from,
)
from titlespider.options import Follow, Options, Render, Scope, Shard
from titlespider.page import PageOptions
from titlespider.page.encoding import encoding_name

E = TypeVar("E", bound=StrEnum)
_OWN_FIELD = "field."
_OF_AN_EXPORT = {"db", "keep", "changes", "retry", "fields", "add"}
_BOUNDS = ("depth", "max_pages", "exclude")


class _Takes(ValueError):
    """A wrong value. The message says what the argument takes."""

    def __init__(self, wanted: str, word: str | None = None) -> None:
        super().__init__(wanted)
        self.word = word  # the wrong one among several


def _one_of(kind: type[E], value: str) -> E:
    try:
        return kind(value.lower())
    except ValueError:
        raise _Takes(", ".join(kind), value) from None


def _words(value: str) -> tuple[str, ...]:
    """Split at commas only, since a table's column may have spaces in its name."""
    words = filter(None, map(str.strip, re.split(r"[,\n]", value)))
    return tuple(dict.fromkeys(words)) or (value,)


def _some_of(kind: type[E], value: str) -> frozenset[E]:
    return frozenset(_one_of(kind, word) for word in _words(value.replace(" ", ",")))


def _optional_fields(value: str) -> tuple[str, ...]:
    names = _words(value.replace(" ", ","))
    for name in names:
        if name not in DECLARED:
            raise _Takes(", ".join(OPTIONAL_FIELDS), name)
    return names


def _encoding(value: str) -> str:
    if name := encoding_name(value):
        return name
    raise _Takes("an encoding, such as utf-8")


def _number(least: int, most: int, value: str) -> int:
    if re.fullmatch("[0-9]{1,10}", value) and least <= int(value) <= most:
        return int(value)
    raise _Takes(f"a number from {least} to {most:,}")


def _shard(value: str) -> Shard:
    parts = re.fullmatch(r"([1-9][0-9]{0,8})/([0-9]{1,9})", value)
    if parts and int(parts[1]) <= int(parts[2]):
        return Shard(int(parts[1]), int(parts[2]))
    raise _Takes("a part and a count, from 1/8 to 8/8 for eight parts")


def _follow(value: str) -> tuple[Scope, bool]:
    words = set(_words(value.lower()))
    scopes = words - {"outbound"}
    if len(scopes) != 1 or not scopes <= set(Scope):
        raise _Takes("site or folder, perhaps with outbound, as in follow=site,outbound")
    return Scope(*scopes), "outbound" in words


def _pattern(value: str) -> re.Pattern[str]:
    try:
        return re.compile(value)
    except re.error as error:
        raise _Takes(f"a regular expression ({error})") from None


def _retry(value: str) -> bool:
    if value.lower() != "failed":
        raise _Takes("failed")
    return True


_PARSERS: dict[str, Callable[[str], Any]] = {
    "urls": str,
    "urls_from": str,
    "column": str,
    "sheet": str,
    "list_encoding": str,
    "follow": _follow,
    "depth": partial(_number, 0, 10**6),
    "max_pages": partial(_number, 1, 10**9),
    "exclude": _pattern,
    "render": partial(_one_of, Render),
    "text": partial(_one_of, TextMode),
    "encoding": _encoding,
    "select": str,
    "drop": str,
    "add": _optional_fields,
    "fields": _words,
    "keep": partial(_some_of, Outcome),
    "db": lambda value: Path(os.path.expanduser(value)),  # noqa: PTH111 (Path's raises for ~nobody)
    "changes": partial(_some_of, Change),
    "watch": lambda value: frozenset(_words(value.replace(" ", ","))),
    "retry": _retry,
    "workers": partial(_number, 1, 999),
    "shard": _shard,
    "cluster": str,
}


def parse_arguments(
    given: Mapping[str, Any], besides: Container[str] = (), default_db: Path | None = None
) -> Options:
    """`besides` has a subclass's own arguments. Those that start with "_" are scrapyd's."""
    values: dict[str, Any] = {}
    own: dict[str, str] = {}
    for name, value in given.items():
        if name == "field" and isinstance(value, Mapping):
            own |= value
        elif name.startswith(_OWN_FIELD):
            own[name.removeprefix(_OWN_FIELD)] = _as_text(name, value)
        elif name == "urls" and _is_many(value):
            values[name] = tuple(each if isinstance(each, str) else "" for each in value)
        elif name in _PARSERS or not (name in besides or name.startswith("_")):
            values[name] = _parse(name, value)
    _check_together(values, own, has_db=bool(default_db or values.get("db")))
    return _options(values, own, default_db)


def check_watch(options: Options) -> None:
    """Not for a crawl with code of the user's, which may add any field."""
    fixed = ("detail", "fetched_at", *fields_from(Origin.LIST), *fields_from(Origin.STORE))
    known = [name for name in (*DECLARED, *dict(options.page.own)) if name not in fixed]
    for name in sorted(options.watch or ()):
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known)}."
            raise UserError(f"watch= cannot be {name!r}; {hint}")


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _as_text(name: str, given: Any) -> str:
    """From Python, a list of names is as good as a string."""
    value = (",".join(map(str, given)) if _is_many(given) else str(given)).strip()
    if not value:
        raise UserError(f"{name}= is empty; give it a value or leave it out.")
    return value


def _parse(name: str, given: Any) -> Any:
    if name not in _PARSERS:
        close = get_close_matches(name, _PARSERS, 1)
        hint = f"did you mean {close[0]}=?" if close else f"there are {', '.join(_PARSERS)}."
        raise UserError(f"There is no argument {name}=; {hint}")
    value = _as_text(name, given)
    try:
        return _PARSERS[name](value)
    except _Takes as wanted:
        wrong = wanted.word or value
        raise UserError(f"{name}= cannot be {wrong!r}; it takes {wanted}.") from None


def _check_together(values: dict[str, Any], own: dict[str, str], *, has_db: bool) -> None:
    if "urls" in values and "urls_from" in values:
        raise UserError("Give either urls= or urls_from=, not both.")
    if "urls" not in values and "urls_from" not in values:
        if "db" in values and (unused := {*values, *("field." + n for n in own)} - _OF_AN_EXPORT):
            raise UserError(f"Exporting a db takes no {min(unused)}=; add urls= to crawl again.")
        if "retry" in values or "db" not in values:
            raise UserError("Say which URLs to fetch, with -a urls=FILE or -a urls_from=URL.")
    changes, keep = values.get("changes", ()), values.get("keep", Outcome)
    if Change.GONE in changes and Outcome.HTTP_ERROR not in keep:
        raise UserError("keep= would leave out the gone pages; add http_error to it.")
    asked = {*values.get("add", ()), *values.get("fields", ())}
    needing_db = [f"{name}=" for name in ("changes", "retry", "watch") if name in values]
    needing_db += sorted(asked.intersection(fields_from(Origin.STORE)) - FIELD_NAMES)
    if needing_db and not has_db:
        raise UserError(f"{needing_db[0]} needs an earlier crawl to go by; add -a db=FILE.")
    for name in _BOUNDS:
        if name in values and "follow" not in values:
            raise UserError(f"{name}= is a bound for following links; add -a follow=site.")
    for name in ("select", "drop"):
        if name in values and values.get("text") is TextMode.NONE:
            raise UserError(f"{name}= chooses the text, and text=none has none; leave one out.")
    if "text" in values.get("watch", ()) and values.get("text") is TextMode.NONE:
        raise UserError("watch= names the text, and text=none has none; leave one out.")
    for name in own:
        if name in DECLARED:
            raise UserError(f"field.{name}= clashes with a field of ours; choose another name.")
        if not re.fullmatch(r"\w[\w-]*", name):
            raise UserError(f"field.{name}= needs a name of letters, digits, _ and -.")


def _options(values: dict[str, Any], own: dict[str, str], default_db: Path | None) -> Options:
    follow = None
    if "follow" in values:
        bounds = {name: values.pop(name) for name in _BOUNDS if name in values}
        follow = Follow(*values.pop("follow"), **bounds)
    asked = [*values.pop("add", ()), *values.get("fields", ()), *sorted(values.get("watch", ()))]
    asked += ["depth", "linked_from"] if follow else []
    optional = tuple(name for name in dict.fromkeys(asked) if name in OPTIONAL_FIELDS)
    values.setdefault("db", default_db)
    # Following needs each page's links, whether or not the row shows them.
    of_the_page = [*optional, "links"] if follow else optional
    reading = {n: values.pop(n) for n in ("text", "encoding", "select", "drop") if n in values}
    try:
        page = PageOptions(
            add=tuple(name for name in fields_from(Origin.PAGE) if name in of_the_page),
            own=tuple(own.items()),
            needed=frozenset((not values["db"] and values.get("fields")) or FIELD_NAMES),
            **reading,
        )
    except ValueError as error:
        raise UserError(str(error)) from None
    retry = values.pop("retry", False)
    return Options(page=page, follow=follow, added=(*optional, *own), retry_failed=retry, **values)
