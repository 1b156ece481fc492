"""The row that every entry of a list gives, and the closed sets of its values."""

from copy import copy
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Self

FIELDS = (
    "line",
    "url",
    "outcome",
    "status",
    "title",
    "detail",
    "notes",
    "final_url",
    "redirects",
    "content_type",
    "encoding",
    "declared_encoding",
    "encoding_source",
    "title_source",
    "h1",
    "description",
    "lang",
    "canonical",
    "meta_robots",
    "fetched_at",
    "change",
    "text",
)
FIELD_NAMES = frozenset(FIELDS)


@dataclass(frozen=True, slots=True)
class Validators:
    """What lets a server answer "not modified" for the page at `url`."""

    url: str
    etag: str | None
    last_modified: str | None


class Row(dict[str, Any]):
    """Every one of FIELDS, in order, then a table's own columns.

    A dict rather than a dataclass, because those columns are known only once the list is read.
    Its attributes are for the store, and no feed shows them.
    """

    validators: Validators | None = None
    from_store = False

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


class TextMode(StrEnum):
    ALL = auto()
    MAIN = auto()
    MARKDOWN = auto()
    NONE = auto()
