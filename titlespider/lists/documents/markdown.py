"""Markdown -> lines, with their links."""

import re
from collections.abc import Iterator
from html import escape

from markdown_it import MarkdownIt

from titlespider.lists import limits
from titlespider.lists.documents.html import html_lines
from titlespider.lists.documents.links import Line
from titlespider.lists.source import Source

_MAY_HOLD_A_LINK = re.compile(r"[]<]|://|www\.", re.I)


def markdown_lines(source: Source) -> Iterator[Line]:
    limits.check_size(source.name, len(source.data), limits.MAX_MARKDOWN_BYTES)
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 40})
    # Emphasis would eat the underscores of a bare address, and people indent what is not code.
    parser.disable(["emphasis", "code"])
    parser.normalizeLink = parser.normalizeLinkText = lambda url: url  # type: ignore[method-assign,assignment]
    # Parsing within blocks is the slow part, so it is left for those that need it.
    references: dict[str, object] = {}
    with parser.reset_rules():
        blocks = parser.disable("inline").parse(source.text, references)
    prose, code = [], []
    for block in blocks:
        if block.type == "fence":
            code.append(f"<pre>{escape(block.content)}</pre>")
        elif block.type == "html_block":
            prose.append(block.content)
        elif _MAY_HOLD_A_LINK.search(block.content):
            prose.append(f"<p>{parser.renderInline(block.content, references)}</p>")
    html = "".join(prose)
    # Addresses in a code sample are no links, unless the list itself was pasted as code.
    return html_lines(html if "://" in html or "www." in html else "".join(code), source.url)
