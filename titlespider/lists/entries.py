"""What every reader gives, whatever the format of the list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

# Blocks, follows redirects, undoes Content-Encoding, and raises UserError when it fails.
Fetch = Callable[[str], bytes]


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of a list, which gives one row."""

    line: int  # as the user's editor numbers it, otherwise the position from 1
    url: str  # as listed, so possibly empty or malformed
    columns: dict[str, str] = field(default_factory=dict)
    path: str | None = None  # absolute, and only for a saved page


@dataclass
class UrlList:
    """The names of a table's other columns, and the entries, which can be read once."""

    columns: tuple[str, ...]
    entries: Iterator[Entry]
