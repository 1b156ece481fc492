"""What every reader gives, whatever the format of the list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from titlespider.errors import UserError

# Blocks, follows redirects, undoes Content-Encoding, and raises UserError when it fails.
Fetch = Callable[[str], bytes]


class NoList(UserError):
    """The file holds no URLs, as opposed to holding them in a way that needs the user's help."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of a list, which gives one row."""

    line: int  # as the user's editor numbers it, otherwise the position from 1
    url: str  # as listed, so possibly empty or malformed
    columns: dict[str, str] = field(default_factory=dict)
    path: str | None = None  # absolute, and only for a saved page
    problem: str | None = None  # for an index's sitemap that could not be read: why not


@dataclass
class OriginalTable:
    """What entries do not tell of a table, for the workbook that gives the table back."""

    #: By index in the table, one for each of the list's `columns` and one for the URLs, in order.
    headings: dict[int, str]
    url_column: int
    #: The line and index of each cell that a workbook has as text, though it looks like a number or
    #: a date. None if the list has no types.
    kept_as_text: set[tuple[int, int]] | None = None


@dataclass
class UrlList:
    """The names of a table's other columns, and the entries, which can be read once.

    `remarks` and `incomplete` are final only after the last entry.
    """

    columns: tuple[str, ...]
    entries: Iterator[Entry]
    remarks: list[str] = field(default_factory=list)  # sentences for the summary
    incomplete: bool = False  # part of the list could not be read
    original: OriginalTable | None = None
