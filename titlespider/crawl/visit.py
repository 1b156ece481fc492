"""One entry on its way from the list to its row."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from titlespider.crawl.failures import NoPage
from titlespider.items import FIELDS, Note, Outcome, Row, Validators
from titlespider.lists import Entry
from titlespider.lists.passwords import mask_passwords
from titlespider.lists.urls import parse_url
from titlespider.page import Page

VISIT = "visit"  # request meta key
_BLANK_ROW = dict.fromkeys(FIELDS)
_PAGE_FIELDS = tuple(name for name in FIELDS if name in Page.__slots__ and name != "notes")


@dataclass(slots=True, eq=False)
class Visit:
    """Rides in the meta of each request made for the entry, redirects and retries included."""

    entry: Entry
    url: str = ""  # the one being fetched now
    host: str = ""
    scheme_guessed: bool = False
    home: str = ""  # the listed origin, the only one to get the user's own secret headers
    # Set once a stranger has chosen the URL: a public site's redirect, or a public list.
    public_only: bool = False
    logins: dict[str, tuple[str, str]] = field(default_factory=dict)  # by origin
    set_cookies: list[tuple[str, list[bytes]]] = field(default_factory=list)  # by URL, in order
    remembered: bool = False  # whether a store will keep the row
    validators: Validators | None = None
    redirects: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    status: int | None = None
    content_type: str | None = None
    https_failure: str | None = None
    retries: int = 0
    given_up: bool = False  # it went missing and got a row for that, so it must not get another
    # The meta and headers of its request, while the visit moves from one worker to another.
    moved_request: dict[str, Any] | None = None

    @classmethod
    def begin(cls, entry: Entry) -> Self:
        """Raises InvalidUrl."""
        visit = cls(entry)
        if entry.path is None:
            visit.aim(entry.url)
            visit.home = origin_of(visit.url)
        else:
            visit.url, visit.host = Path(entry.path).as_uri(), host_of(entry)
        return visit

    @classmethod
    def of(cls, request: Request) -> "Visit":
        """A request that is no entry's, such as one for robots.txt, gets a visit with line 0."""
        visit: Visit | None = request.meta.get(VISIT)
        if visit is None:
            host = urlparse_cached(request).hostname or ""
            visit = request.meta[VISIT] = cls(Entry(0, request.url), request.url, host)
            visit.home = origin_of(request.url)
        return visit

    def aim(self, url: str) -> None:
        """Make `url` the one to fetch. Its password stays out of requests, and so out of logs."""
        target = parse_url(url)
        self.url, self.host, self.scheme_guessed = target.url, target.host, target.scheme_guessed
        if target.credentials:
            self.logins[origin_of(target.url)] = target.credentials

    def request(self, callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
        moved, self.moved_request = self.moved_request or {}, None
        meta = {**moved.pop("meta", {}), VISIT: self, "verbatim_url": True}
        return Request(self.url, callback, meta=meta, dont_filter=True, errback=errback, **moved)

    def row_of(self, page: Page) -> Row:
        row = self._row()
        for name in _PAGE_FIELDS:
            row[name] = getattr(page, name)
        row["notes"] += page.notes
        row.update(page.added)
        return self._finished(row)

    def row_without_page(self, failure: NoPage) -> Row:
        row = self._row()
        row["outcome"], row["detail"] = failure.outcome, failure.detail
        if failure.outcome is Outcome.INVALID_URL and not self.redirects:
            row["fetched_at"] = None
        return self._finished(row)

    def _row(self) -> Row:
        answered = self.status is not None or self.entry.path is not None
        row = Row(_BLANK_ROW)
        row["line"], row["url"], row["status"] = self.entry.line, self.entry.url, self.status
        row["notes"] = [note for note in self.notes if answered]
        row["final_url"] = self.url if answered else None
        row["redirects"], row["content_type"] = self.redirects, self.content_type
        row["fetched_at"] = _timestamp(int(time.time()))
        row.update(self.entry.columns)
        return row

    def _finished(self, row: Row) -> Row:
        """Plain strings for the enums, which not every feed format can write, and no password."""
        for name in ("outcome", "encoding_source", "title_source"):
            row[name] = row[name] and str(row[name])
        row["notes"] = list(dict.fromkeys(map(str, row["notes"])))
        row["redirects"] = list(map(mask_passwords, row["redirects"]))
        # A page can only repeat a password that it was sent.
        exposed = (
            row if self.logins else ("url", "detail", "final_url", "canonical", *self.entry.columns)
        )
        for name in exposed:
            if isinstance(value := row[name], str) and "@" in value:
                row[name] = mask_passwords(value)
        return row


@lru_cache(maxsize=1)
def _timestamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def host_of(entry: Entry) -> str:
    """What the entry queues under. Saved pages and bad lines have no host, so they are spread."""
    if entry.path is None:
        try:
            return parse_url(entry.url).host
        except ValueError:
            pass
    return f"#{entry.line % 64}"


def origin_of(url: str) -> str:
    """Scheme, host and port of a URL that `parse_url` gave."""
    return "/".join(url.split("/", 3)[:3])


def header(response: Response, name: str) -> str | None:
    # Headers is a dict of lists, and its own look-up raises an exception for every miss.
    values = dict.get(response.headers, name.encode().title())
    return values[-1].decode("latin-1") if values else None


def content_type_of(headers: Headers) -> str | None:
    """The Content-Type header; a repeated one is joined, as a browser joins it."""
    return b", ".join(headers.getlist(b"Content-Type")).decode("latin-1") or None
