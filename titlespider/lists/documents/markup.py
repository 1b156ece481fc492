"""HTML, Markdown, e-mail and prose -> lines, with the links that the format marks up."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy

from turbohtml import Token, Tokenizer, TokenType
from w3lib.encoding import html_to_unicode

from titlespider.lists import limits
from titlespider.lists.cells import resolve
from titlespider.lists.documents.links import Line, Span
from titlespider.lists.plain import MARKDOWN_LINK
from titlespider.lists.source import CHUNK, Source

_INLINE = frozenset(
    "a abbr b big cite code em font i img kbd mark s small span strong sub sup tt u wbr".split()  # noqa: SIM905
)
_UNSEEN = frozenset({"script", "style", "template", "title", "textarea", "iframe"})
_NEXT_MESSAGE = re.compile(rb"^From \S+ +\w{3} \w{3} .*\n", re.M)  # in an mbox file


def tokens(markup: str, *, resolve_references: bool = True) -> Iterator[Token]:
    """Any markup has tokens, however broken, and they cost no tree."""
    tokenizer = Tokenizer(resolve_references=resolve_references)
    for start in range(0, len(markup), CHUNK):
        yield from tokenizer.feed(markup[start : start + CHUNK])
    yield from tokenizer.close()


def html_lines(html: str, base: str = "") -> Iterator[Line]:
    line: Line = []
    url = unseen = None
    for token in tokens(html):
        tag, opens = token.tag, token.type is TokenType.START_TAG
        if unseen:
            unseen = None if tag == unseen and not opens else unseen
        elif token.type is TokenType.TEXT:
            line.append(Span(token.data or "", url))
        elif tag == "a":
            href = token.attr("href") if opens else None
            url = resolve(base, href) if href and not href.startswith("#") else None
            line += [Span(""), Span("", url)]  # apart from the link before, which may be the same
        elif tag == "img" and url:
            line.append(Span(f" {token.attr('alt') or ''} ", url))
        elif tag == "base" and opens:
            base = resolve(base, token.attr("href") or "")
        elif tag in _UNSEEN and opens:
            unseen = tag
        elif tag and tag not in _INLINE:
            if url:  # one link around several blocks
                line.append(Span(" ", url))
            elif line:
                yield line
                line = []
    yield line


def text_lines(source: Source) -> Iterator[Line]:
    if source.is_named_markdown or MARKDOWN_LINK.search(source.text):
        return _markdown_lines(source)
    return ([Span(line)] for line in source.lines() if not line.startswith("#"))


def _markdown_lines(source: Source) -> Iterator[Line]:
    from markdown_it import MarkdownIt  # slow to import

    limits.check_size(source.name, len(source.data), limits.MAX_MARKDOWN_BYTES)
    # Emphasis would eat the underscores of a bare address, and people indent what is not code.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 40})
    parser.disable(["emphasis", "code"])
    parser.normalizeLink = parser.normalizeLinkText = lambda url: url  # type: ignore[method-assign,assignment]
    found: dict[str, object] = {}
    blocks = parser.parse(source.text, found)
    # Addresses in a code sample are no links, unless the list itself was pasted as code.
    for shown in ([block for block in blocks if block.type != "fence"], blocks):
        html = parser.renderer.render(shown, parser.options, found)
        if "://" in html or "www." in html:
            break
    return html_lines(html, source.url)


def mail_lines(source: Source) -> Iterator[Line]:
    for message in filter(None, _NEXT_MESSAGE.split(source.data.removeprefix(b"\xef\xbb\xbf"))):
        body = message_from_bytes(message, policy=policy.default).get_body(("html", "plain"))
        if body is not None:
            content = body.get_payload(decode=True)
            assert isinstance(content, bytes)
            text = html_to_unicode(body["Content-Type"], content)[1]
            if body.get_content_subtype() == "html":
                yield from html_lines(text, body.get("Content-Location", ""))
            else:
                yield from ([Span(line)] for line in text.splitlines())
