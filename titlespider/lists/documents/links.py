"""Links in a document: whatever its format, it is lines of text, parts of which may be links."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from titlespider.lists.cells import LABEL, has_scheme, trim
from titlespider.lists.entries import Entry, NoList, UrlList


class Span(NamedTuple):
    """Some text, and the address that the document links it to."""

    text: str
    url: str | None = None


Line = list[Span]

_NEVER_IN_A_LINK = r"""\s\0-\x1f<>"`“”„«»—…\u200b\u3000-\u3004\u3008-\u3011（），；：！？"""
# Brackets belong to a link in pairs, as in /wiki/Mercury_(planet), and "|" only to its query.
_PIECE = (
    rf"(?![,;]https?://)[^{_NEVER_IN_A_LINK}()\[\]|]"
    rf"|\([^{_NEVER_IN_A_LINK}()]*+\)|\[[^{_NEVER_IN_A_LINK}\[\]]*+\]"
)
_LINK = re.compile(
    r"(?:(?<![a-z0-9])https?://(?=[\w\[])|(?<![a-z0-9@./-])www\.(?=[\w-]++\.\w))"
    rf"(?:(?!\?)(?:{_PIECE}))++(?:\?(?:{_PIECE}|\|)*+)?",
    re.I,
)
_SENTENCE_PUNCTUATION = ".,:;!?'‘’*|"
SEPARATORS = "-–—:|=→"  # what people put between a link and its label
_TASK_BOX = r"\[[ xX]?\]\s+"  # which stands alone once Markdown has taken the bullet
LIST_MARKER = re.compile(rf"[> ]*+(?:(?:[-*+•]|\d+[.)])\s+(?:{_TASK_BOX})?|{_TASK_BOX})")
_AROUND_A_LABEL = f" {SEPARATORS},;>*_•·."
_WORD = re.compile(r"[^\W_]")


def prose_spans(text: str) -> Line:
    """Cut text at the addresses in it, which leave their sentence's punctuation behind.

    >>> [span.url for span in prose_spans("Try (www.example.org/a).")]
    [None, 'www.example.org/a', None]
    """
    spans, done = [], 0
    for link in _LINK.finditer(text):
        before = text[done : link.start()]
        emphasis = before[-1] if before.endswith(("_", "~", "{")) else ""
        url = link[0].rstrip(_SENTENCE_PUNCTUATION + emphasis.replace("{", "}"))
        spans += [Span(before), Span("", url)]
        done = link.start() + len(url)
    return [*spans, Span(text[done:])]


def label_between(before: str, after: str) -> str:
    """What the rest of a line calls its one link, unless that is in the middle of a sentence."""
    before, after = _lead_in(before), trim(after).lstrip(">)]\"'”’»` ")
    sides = [side for side in (before, after) if _WORD.search(side)]
    if len(sides) == 2 and is_in_sentence(before):
        return ""
    label = " - ".join(_tidy(side).strip(_AROUND_A_LABEL) for side in sides)
    return label[1:-1] if re.fullmatch(r"\([^()]*\)|\[[^][]*\]", label) else label


def is_in_sentence(before: str) -> bool:
    """Whether words lead up to a link with no colon, dash or the like to set it off."""
    before = _lead_in(before)
    return bool(_WORD.search(before)) and not before.endswith((*SEPARATORS, "->", "=>"))


def _lead_in(before: str) -> str:
    before = trim(before)
    marker = LIST_MARKER.match(f"{before} ")
    return before[marker.end() if marker else 0 :].rstrip("<([\"'“‘«`* ")


def _tidy(label: str) -> str:
    return " ".join(label.replace("**", "").split())


def is_web_link(url: str) -> bool:
    return has_scheme(url) or url.startswith("www.")


def links_in(line: Line) -> Iterator[Span]:
    """The web links of a line, marked up or written out, each with its label as its text."""
    spans: Line = []
    for url, parts in groupby(line, key=lambda span: span.url):
        text = "".join(part.text for part in parts)  # formatting may change within an address
        spans += [Span(text, url)] if url and is_web_link(url) else prose_spans(text)
    places = [place for place, span in enumerate(spans) if span.url]
    for place in places:
        text, url = spans[place]
        label = "" if trim(text) == url else _tidy(text)
        if not label and len(places) == 1:
            before, after = (
                "".join(s.text for s in side) for side in (spans[:place], spans[place + 1 :])
            )
            label = label_between(before, after)
        yield Span(label, url)


def read_document(name: str, lines: Iterable[Line]) -> UrlList:
    """Entries are numbered by position, as a line may hold several links."""
    links = [link for line in lines for link in links_in(line)]
    if not links:
        raise NoList(f"{name} has no links that start with http://, https:// or www.")
    columns = (LABEL,) if any(link.text for link in links) else ()
    entries = (
        Entry(position, url or "", dict.fromkeys(columns, label))
        for position, (label, url) in enumerate(links, 1)
    )
    return UrlList(columns, entries)
