"""From a page's bytes to its fields, with one parse."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from titlespider.items import EncodingSource, Note, Outcome, TextMode, TitleSource
from titlespider.page import challenge, metadata
from titlespider.page.content import content_reader
from titlespider.page.encoding import Decoded, decode_page, encoding_name, is_settled
from titlespider.page.options import PageOptions, Served
from titlespider.page.sniff import media_type, why_not_html
from titlespider.page.tree import parse_page, visible_body
from titlespider.page.whitespace import ONE_LINE_FIELDS, clean_fields

_BODY_TAG = re.compile(r"<body[\s>]", re.IGNORECASE)


@dataclass(slots=True)
class Page:
    """The fields of a row that come from the page itself."""

    outcome: Outcome = Outcome.OK
    title: str | None = None
    detail: str | None = None
    notes: list[Note] = field(default_factory=list)
    content_type: str | None = None
    encoding: str | None = None
    declared_encoding: str | None = None
    encoding_source: EncodingSource | None = None
    title_source: TitleSource | None = None
    h1: str | None = None
    description: str | None = None
    lang: str | None = None
    canonical: str | None = None
    meta_robots: str | None = None
    text: str | None = None
    refresh: tuple[float, str] | None = None
    """The delay in seconds and the absolute target of a meta refresh."""
    added: dict[str, Any] = field(default_factory=dict)
    """The optional and own fields that were asked for, which are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name != "added" and name in self.added:
            return self.added[name]
        raise AttributeError(f"This page has no {name!r}; an optional field needs add=.")


def read_page(
    body: bytes,
    content_type: str | None = None,
    url: str | None = None,
    text: str = "all",
    *,
    encoding: str | None = None,
    select: str | None = None,
    drop: str | None = None,
    add: Iterable[str] = (),
    field: Mapping[str, str] | None = None,
) -> Page:
    """Read the title, metadata and text of a page.

    `content_type` is the whole Content-Type header, `url` resolves relative links, `text` is one
    of "all", "main", "markdown" and "none", and `encoding` overrules what the page declares.

    >>> read_page(b"<title>Menu</title><p>Soup").title
    'Menu'
    """
    if not isinstance(body, bytes | bytearray | memoryview):
        raise TypeError(f"body must be the page's bytes, not {type(body).__name__}")
    for name, value in (("content_type", content_type), ("url", url), ("encoding", encoding)):
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be a str or None, not {type(value).__name__}")
    try:
        mode = TextMode(text)
    except ValueError:
        raise ValueError(f"text must be one of {', '.join(TextMode)}, not {text!r}") from None
    if encoding is not None and encoding_name(encoding) is None:
        raise ValueError(f"encoding must be a name such as utf-8 or gbk, not {encoding!r}")

    body = bytes(body)
    if detail := why_not_html(content_type, body):
        return Page(Outcome.NOT_HTML, detail=detail, content_type=media_type(content_type))
    options = PageOptions(mode, encoding, select, drop, tuple(add), tuple((field or {}).items()))
    decoded = decode_page(body, content_type, url, encoding)
    page = extract_page(decoded, Served(url, content_type), options)
    fields = {name: getattr(page, name) for name in (*ONE_LINE_FIELDS, "text")}
    clean_fields(fields, mode)
    for name, value in fields.items():
        setattr(page, name, value)
    return page


def extract_page(decoded: Decoded, served: Served, options: PageOptions) -> Page:
    """The fields of a decoded HTML page, which `clean_fields` has yet to clean."""
    kind = media_type(served.content_type)
    document = parse_page(decoded.text, kind, options.text)
    title = metadata.title_element(document)
    base = metadata.base_url(document, served.url)
    page = Page(
        notes=list(decoded.notes),
        content_type=kind,
        encoding=decoded.encoding,
        declared_encoding=decoded.declared_encoding,
        encoding_source=decoded.encoding_source,
        description=metadata.meta_content(document, "description"),
        lang=metadata.language(document),
        canonical=metadata.canonical(document, base),
        meta_robots=metadata.meta_robots(document),
        refresh=metadata.refresh(document, decoded.text, base),
    )
    if title:
        page.title, page.title_source = title.text, TitleSource.TITLE
    elif shared := metadata.meta_content(document, "og:title"):
        page.title, page.title_source = shared, TitleSource.OG_TITLE
    scripted = challenge.has_scripts(document)
    if options.add or options.own:
        from titlespider.page.facts import read_facts  # a plain crawl does not pay for it

        page.added = read_facts(document, base, options)
    read_content = content_reader(document, base, options)

    body = visible_body(document)
    if (little := challenge.sparse_text(body)) is not None:
        if detail := challenge.page_challenge(decoded.text, page.title, little):
            return Page(Outcome.BLOCKED, detail=detail, content_type=kind)
        if scripted and challenge.is_shell(document, body, little):
            page.notes.append(Note.NEEDS_JAVASCRIPT)
    page.h1 = metadata.first_heading(body)
    if page.h1 and not page.title:
        page.title, page.title_source = page.h1, TitleSource.H1
    page.text, notes = read_content(body)
    page.notes += notes
    return page


def title_is_certain(prefix: bytes, served: Served, options: PageOptions) -> bool:
    """Whether the start of a download already gives the title and outcome of the whole."""
    content_type, url, forced = served.content_type, served.url, options.encoding
    if why_not_html(content_type, prefix):
        return False
    source = decode_page(prefix, content_type, url, forced).text
    document = parse_page(source, media_type(content_type), TextMode.NONE)
    element = metadata.title_element(document)
    # A title with nothing after it may be cut short.
    if element is None or next(element.following, None) is None:
        return False
    title = element.text
    body = visible_body(document)
    if (little := challenge.sparse_text(body)) is not None and (
        not _BODY_TAG.search(source)
        or len(source) < challenge.MARK_WINDOW
        or challenge.has_challenge_title(title)
        or challenge.page_challenge(source, title, little)
        or challenge.is_shell(document, body, little)
    ):
        return False
    return is_settled(prefix, title, content_type, url, forced)
