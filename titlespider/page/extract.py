"""From a page's bytes to its fields, with one parse."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from turbohtml import Element

from titlespider.items import EncodingSource, Note, Outcome, TextMode, TitleSource
from titlespider.page import metadata
from titlespider.page.audit import AUDIT_FIELDS, count_words, is_indexable
from titlespider.page.content import Content
from titlespider.page.diagnosis import Examination
from titlespider.page.encoding import Decoded, decode_page, encoding_name, is_settled
from titlespider.page.options import PageOptions, Served, checked_add, checked_own
from titlespider.page.sniff import media_type, why_not_html
from titlespider.page.text import render_text
from titlespider.page.tree import parse_page, visible_body
from titlespider.page.whitespace import clean_fields, clean_line

# The optional fields that need no more of a page than its default fields do.
_FROM_THE_HEAD = frozenset({"title_length", "indexable"})


@dataclass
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
    """The delay in seconds and the absolute target of a meta refresh, or of a stub's script."""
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
    add: Iterable[str] | str | None = (),
    field: Mapping[str, str] | None = None,
) -> Page:
    """Read the title, metadata and text of a page.

    `content_type` is the whole Content-Type header, `url` resolves relative links, `text` is one
    of "all", "main", "markdown" and "none", and `encoding` overrules what the page declares.
    `select` and `drop` are CSS for the elements whose text is wanted and unwanted. `add` names
    optional fields, and `field` maps names of your own to selectors; both become attributes.

    >>> read_page(b"<title>Menu</title><p>Soup").title
    'Menu'
    """
    if not isinstance(body, bytes | bytearray | memoryview):
        raise TypeError(f"body must be the page's bytes, not {type(body).__name__}")
    for name, value in (
        ("content_type", content_type),
        ("url", url),
        ("encoding", encoding),
        ("select", select),
        ("drop", drop),
    ):
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be a str or None, not {type(value).__name__}")
    try:
        mode = TextMode(text)
    except ValueError:
        raise ValueError(f"text must be one of {', '.join(TextMode)}, not {text!r}") from None
    if encoding is not None and encoding_name(encoding) is None:
        raise ValueError(f"encoding must be a name such as utf-8 or gbk, not {encoding!r}")
    options = PageOptions(mode, encoding, select, drop, checked_add(add), checked_own(field))

    body = bytes(body)
    if detail := why_not_html(content_type, body):
        return _no_page(Outcome.NOT_HTML, detail, media_type(content_type), options)
    decoded = decode_page(body, content_type, url, encoding)
    page = extract_page(decoded, Served(url, content_type), options)
    clean_fields(vars(page), mode)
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
        meta_robots=metadata.meta_robots(document, served.robots_tags),
        refresh=metadata.refresh(document, decoded.text, base),
    )
    if title:
        page.title, page.title_source = title.text, TitleSource.TITLE
    elif shared := metadata.meta_content(document, "og:title"):
        page.title, page.title_source = shared, TitleSource.OG_TITLE
    if served.link and not page.canonical:
        page.canonical = metadata.canonical_in_header(served.link, served.url)
    if options.own or not AUDIT_FIELDS.issuperset(options.add):
        from titlespider.page.facts import read_facts  # a plain crawl does not pay for it

        page.added = read_facts(document, base, options)
    examination = Examination(document, decoded.text, served, base)
    content = None if options.text == TextMode.NONE else Content(document, base, options)

    body = visible_body(document)
    heading = metadata.heading_element(body)
    page.h1 = None if heading is None else metadata.heading_text(heading)
    diagnosis = examination.diagnose(body, page.title or "", page.h1 or "")
    if diagnosis.wall:
        return _no_page(Outcome.BLOCKED, diagnosis.wall, kind, options)
    # Of two redirects, a browser follows the sooner.
    if diagnosis.redirect and not (page.refresh and page.refresh[0] <= diagnosis.redirect[0]):
        page.refresh = diagnosis.redirect
    if page.h1 and not page.title:
        page.title, page.title_source = page.h1, TitleSource.H1
    page.notes += diagnosis.notes
    if content:
        page.text, notes = content.read(body)
        page.notes += notes
    if options.add or options.own:
        page.added = _blank_fields(options) | page.added | _audit(page, body, served, options)
    return page


def title_is_certain(prefix: bytes, served: Served, options: PageOptions) -> bool:
    """Whether the start of a download already gives the outcome, notes and needed fields."""
    content_type, url, forced = served.content_type, served.url, options.encoding
    if _needs_whole_page(options) or why_not_html(content_type, prefix):
        return False
    source = decode_page(prefix, content_type, url, forced).text
    document = parse_page(source, media_type(content_type), TextMode.NONE)
    title = metadata.title_element(document)
    if title is None or _may_be_cut(title):
        return False
    shown = [title.text]
    if "description" in options.needed:
        shown.append(metadata.meta_content(document, "description") or "")
    examination = Examination(document, source, served, "")
    body = visible_body(document)
    if "h1" in options.needed:
        heading = metadata.heading_element(body)
        if heading is None or _may_be_cut(heading):
            return False
        shown.append(heading.text)
    return examination.is_final(body, shown[0]) and all(
        is_settled(prefix, text, content_type, url, forced) for text in shown
    )


def _needs_whole_page(options: PageOptions) -> bool:
    text_matters = options.text != TextMode.NONE and ("text" in options.needed or options.select)
    return bool(text_matters or options.own) or not _FROM_THE_HEAD.issuperset(options.add)


def _may_be_cut(element: Element) -> bool:
    return next(element.following, None) is None


def _no_page(outcome: Outcome, detail: str, kind: str | None, options: PageOptions) -> Page:
    return Page(outcome, detail=detail, content_type=kind, added=_blank_fields(options))


def _blank_fields(options: PageOptions) -> dict[str, Any]:
    names = (*options.add, *(name for name, _ in options.own))
    return {name: False if name == "indexable" else None for name in names}


def _audit(page: Page, body: Element, served: Served, options: PageOptions) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if "words" in options.add:
        text = render_text(body) if page.text is None else page.text
        fields["words"] = count_words(text, markdown=options.text == TextMode.MARKDOWN)
    if "title_length" in options.add:
        fields["title_length"] = len(clean_line(page.title or ""))
    if "indexable" in options.add:
        fields["indexable"] = is_indexable(page.meta_robots, page.canonical, served.url)
    return fields
