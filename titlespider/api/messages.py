"""What is pickled between the caller and the child: a Call; and back, lists of Found and an End."""

from typing import Any, NamedTuple


class Call(NamedTuple):
    arguments: dict[str, Any]
    settings: dict[str, Any]


class Found(NamedTuple):
    place: tuple[int | str, ...]  # in the list, by fields that `fields=` may leave out of the row
    row: dict[str, Any]


class End(NamedTuple):
    failure: str | None = None
    is_refusal: bool = False  # the call itself was wrong, so nothing was crawled
