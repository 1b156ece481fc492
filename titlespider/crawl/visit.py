"""One URL on its way to its row."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Self

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from titlespider.crawl import failures
from titlespider.crawl.failures import NoPage
from titlespider.items import Note, Validators
from titlespider.lists import Entry
from titlespider.lists.urls import InvalidUrl, parse_url

VISIT = "visit"  # request meta key


class Kind(Enum):
    """Why a URL is fetched."""

    ENTRY = auto()  # the frontier handed it out, and waits for its row
    OWN_PAGE = auto()  # a user's own request, which the spider's `parse` makes a row of
    OWN_OTHER = auto()  # a user's own request with a callback of its own, or with none
    LIST = auto()  # the list itself, or one of its sitemaps
    ROBOTS = auto()
    PROBE = auto()  # to see whether our own network works


class Way(NamedTuple):
    """How following links has reached a page."""

    listed: int  # the frontier's number for the listed page where it began
    site: str | None = None  # whose crawl a found page belongs to; None for an outbound one
    depth: int = 0
    linked_from: str | None = None
    from_public: bool = False

    @property
    def fields(self) -> dict[str, Any]:
        return {"depth": self.depth, "linked_from": self.linked_from}


class Finds(NamedTuple):
    """A page's links, for the frontier to follow."""

    url: str  # the page's, after redirects
    links: list[str]
    from_public: bool  # then they may not lead to a private address
    is_whole: bool = True  # not for a 304, a wall, a stand-in or a page that was cut short


@dataclass(slots=True, eq=False)
class Visit:
    """Rides in the meta of each request made for the URL, redirects and retries included."""

    kind: Kind
    entry: Entry
    id: int = 0  # the frontier's number for an entry
    url: str = ""  # the one being fetched now
    host: str = ""
    left_on_host: int = 1  # how many entries its host has, from this one on
    way: Way | None = None  # only when links are followed
    failure: NoPage | None = None  # known without a request, which is then not made
    lost: bool = False  # a user's component dropped its request, and it has a row that says so

    # What may be sent, and where to.
    scheme_guessed: bool = False
    home: str = ""  # the listed origin, the only one to get the user's own secret headers
    # Set once a stranger has chosen the URL: a public site's redirect, or a public list.
    public_only: bool = False
    logins: dict[str, tuple[str, str]] = field(default_factory=dict)  # by origin
    set_cookies: list[tuple[str, list[bytes]]] = field(default_factory=list)  # by URL, in order
    validators: Validators | None = None

    # What has happened so far.
    redirects: list[str] = field(default_factory=list)
    redirect_statuses: list[int] = field(default_factory=list)
    has_left_host: bool = False
    notes: list[Note] = field(default_factory=list)
    status: int | None = None
    content_type: str | None = None
    finds: Finds | None = None
    https_failure: str | None = None
    sent_at: float = 0  # when its latest request left the scheduler, on the monotonic clock
    retries: int = 0
    is_last_look: bool = False  # at a site that could not be reached
    # The meta and headers of its request, while the visit moves from one worker to another.
    moved_request: dict[str, Any] | None = None

    @classmethod
    def of_entry(cls, entry: Entry, number: int) -> Self:
        visit = cls(Kind.ENTRY, entry, number)
        if entry.path is not None:
            visit.url, visit.host = Path(entry.path).as_uri(), host_of(entry)
            return visit
        try:
            visit.aim(entry.url)
        except InvalidUrl as error:
            visit.failure = failures.of_exception(error)
        visit.home = origin_of(visit.url)
        return visit

    @classmethod
    def attach(cls, request: Request, kind: Kind) -> Self:
        """For a request that is no entry's. If it gives a row, that has line 0."""
        host = urlparse_cached(request).hostname or ""
        visit = cls(kind, Entry(0, request.url), 0, request.url, host, home=origin_of(request.url))
        request.meta[VISIT] = visit
        return visit

    @classmethod
    def of(cls, request: Request) -> "Visit":
        return request.meta.get(VISIT) or cls.attach(request, Kind.OWN_OTHER)

    @property
    def is_page(self) -> bool:
        """Whether its response becomes a row."""
        return self.kind is Kind.ENTRY or self.kind is Kind.OWN_PAGE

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


def routing_meta(page: Request) -> dict[str, Any]:
    """For a request on a page's behalf, which goes through the same proxy and download handler."""
    return {key: page.meta[key] for key in ("proxy", "download_handler") if key in page.meta}


def header_values(headers: Headers, name: str) -> list[str]:
    # Headers is a dict of lists, and its own look-up raises an exception for every miss.
    values = dict.get(headers, name.encode().title())
    return [value.decode("latin-1") for value in values] if values else []


def header(response: Response, name: str) -> str | None:
    values = header_values(response.headers, name)
    return values[-1] if values else None


def content_type_of(headers: Headers) -> str | None:
    """The Content-Type header; a repeated one is joined, as a browser joins it."""
    return b", ".join(dict.get(headers, b"Content-Type") or ()).decode("latin-1") or None
