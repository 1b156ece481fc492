"""HTML -> lines, with their links. Markdown and e-mail are read by way of it."""

from collections.abc import Iterator

from turbohtml import Token, Tokenizer, TokenType

from titlespider.lists.cells import resolve
from titlespider.lists.documents.links import Line, Span
from titlespider.lists.source import CHUNK

_INLINE = frozenset(
    "a abbr b big cite code em font i img kbd mark s small span strong sub sup tt u wbr".split()  # noqa: SIM905
)
_UNSEEN = frozenset({"script", "style", "template", "title", "textarea", "iframe"})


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
