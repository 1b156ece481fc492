"""The row that every entry of a list gives: its fields, and the closed sets of their values.

Each field is declared here once. Rows, the store and the feeds derive what they need from that.
"""

from collections.abc import Container, Mapping
from copy import copy
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from types import MappingProxyType
from typing import Any, Self


class Origin(Enum):
    """Where a field's value comes from."""

    LIST = auto()
    FETCH = auto()
    PAGE = auto()  # so a 304 restores it, and a `db` can watch it
    STORE = auto()


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    origin: Origin
    type: Any = str  # of a value that is not None; `object` is any JSON
    optional: bool = False  # not in the row unless it is asked for


DECLARED = {
    field.name: field
    for field in (
        Field("line", Origin.LIST, int),
        Field("url", Origin.LIST),
        Field("outcome", Origin.FETCH),
        Field("status", Origin.FETCH, int),
        Field("title", Origin.PAGE),
        Field("detail", Origin.FETCH),
        Field("notes", Origin.FETCH, list[str]),
        Field("final_url", Origin.FETCH),
        Field("redirects", Origin.FETCH, list[str]),
        Field("content_type", Origin.PAGE),
        Field("encoding", Origin.PAGE),
        Field("declared_encoding", Origin.PAGE),
        Field("encoding_source", Origin.PAGE),
        Field("title_source", Origin.PAGE),
        Field("h1", Origin.PAGE),
        Field("description", Origin.PAGE),
        Field("lang", Origin.PAGE),
        Field("canonical", Origin.PAGE),
        Field("meta_robots", Origin.PAGE),
        Field("fetched_at", Origin.FETCH),
        Field("change", Origin.STORE),
        Field("text", Origin.PAGE),
        Field("headline", Origin.PAGE, optional=True),
        Field("author", Origin.PAGE, optional=True),
        Field("published", Origin.PAGE, optional=True),
        Field("modified", Origin.PAGE, optional=True),
        Field("site_name", Origin.PAGE, optional=True),
        Field("image", Origin.PAGE, optional=True),
        Field("summary", Origin.PAGE, optional=True),
        Field("price", Origin.PAGE, float, optional=True),
        Field("currency", Origin.PAGE, optional=True),
        Field("structured_data", Origin.PAGE, object, optional=True),
        Field("words", Origin.PAGE, int, optional=True),
        Field("title_length", Origin.PAGE, int, optional=True),
        Field("indexable", Origin.PAGE, bool, optional=True),
        Field("links", Origin.PAGE, list[str], optional=True),
        Field("hops", Origin.FETCH, int, optional=True),
        Field("redirect_statuses", Origin.FETCH, list[int], optional=True),
        Field("depth", Origin.LIST, int, optional=True),
        Field("linked_from", Origin.LIST, optional=True),
        Field("changed_fields", Origin.STORE, list[str], optional=True),
        Field("previous", Origin.STORE, object, optional=True),
        Field("text_diff", Origin.STORE, optional=True),
    )
}
FIELDS = tuple(name for name, field in DECLARED.items() if not field.optional)
"""The default row, in its order."""
FIELD_NAMES = frozenset(FIELDS)
OPTIONAL_FIELDS = tuple(name for name, field in DECLARED.items() if field.optional)


def fields_from(origin: Origin) -> tuple[str, ...]:
    return tuple(name for name, field in DECLARED.items() if field.origin is origin)


@dataclass(frozen=True, slots=True)
class Validators:
    """What lets a server answer "not modified" for the page at `url`."""

    url: str
    etag: str | None
    last_modified: str | None


class Row(dict[str, Any]):
    """Every one of FIELDS, in order, then those that were asked for, then a table's own columns.

    A dict rather than a dataclass, because those columns are known only once the list is read.
    Its attributes are no part of the row.
    """

    validators: Validators | None = None
    from_store = False
    is_clean = False
    digest: tuple[object, bytes] | None = None  # the store's, after what it was made from
    from_public = True  # False if the page is known to be on a private address
    led_to: tuple[str, ...] = ()  # the URLs of the requests that a user's code made from the page
    # Optional fields that are known but were not asked for. The report and the store use them.
    unasked: Mapping[str, Any] = MappingProxyType({})

    def offer(self, name: str, value: Any, asked: Container[str]) -> None:
        """Set an optional field. Unless it was asked for, a table's column may have its name."""
        if name in asked:
            self[name] = value
        else:
            self.unasked = {**self.unasked, name: value}

    def copy(self) -> Self:
        return copy(self)


class Outcome(StrEnum):
    OK = auto()
    NOT_HTML = auto()
    HTTP_ERROR = auto()
    BLOCKED = auto()
    ROBOTS_DENIED = auto()
    INVALID_URL = auto()
    PRIVATE_ADDRESS = auto()
    DNS_ERROR = auto()
    CONNECTION_ERROR = auto()
    TLS_ERROR = auto()
    TIMEOUT = auto()
    REDIRECT_ERROR = auto()
    UNREADABLE = auto()


class Note(StrEnum):
    TRUNCATED = auto()
    NEEDS_JAVASCRIPT = auto()
    ENCODING_CORRECTED = auto()
    MOJIBAKE_REPAIRED = auto()
    PLAIN_HTTP = auto()
    SELECT_MISSED = auto()
    SOFT_404 = auto()
    REDIRECTED_HOME = auto()
    LOGIN_PAGE = auto()
    PARKED = auto()
    ERROR_PAGE = auto()
    BLANK = auto()
    FRAMED = auto()
    RENDERED = auto()


class EncodingSource(StrEnum):
    BOM = auto()
    HEADER = auto()
    META = auto()
    DETECTED = auto()
    FORCED = auto()


class TitleSource(StrEnum):
    TITLE = "title"
    OG_TITLE = "og:title"
    H1 = "h1"


class Change(StrEnum):
    NEW = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    GONE = auto()
    UNKNOWN = auto()
    REMOVED = auto()


class TextMode(StrEnum):
    ALL = auto()
    MAIN = auto()
    MARKDOWN = auto()
    NONE = auto()
