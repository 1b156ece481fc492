"""Text that is no table: a list with one URL a line, unless it reads as a document."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from itertools import filterfalse, islice

from titlespider.lists.cells import TableRow, has_scheme, is_meant_as_url, trim, unwrap
from titlespider.lists.documents.links import (
    LIST_MARKER,
    SEPARATORS,
    is_in_sentence,
    label_between,
    prose_spans,
)
from titlespider.lists.source import Source

_SAMPLE_LINES = 500
_DOUBLED_QUOTE = re.compile(r'(?<=.)""(?=.)')
_TRAILING_COMMENT = re.compile(r"\s#\s")
_SPACE = re.compile(r"\s+")
_OPENS_A_NOTE = re.compile(rf"[{SEPARATORS},;>/]+\s|[(\[–—]")
_FILE_NAME = re.compile(
    r"\.(?:[sx]?html?|php|aspx?|pdf|docx?|xlsx?|pptx?|txt|zip|jpe?g|png)\Z", re.I
)
_SITE_OR_FOLDER = re.compile(r"https?://[^/]+[.:]\w+\Z|[^?]*\w/\Z", re.I)
_SENTENCE = re.compile(r"(?:\w,|\s\S*\w[.!?]|[。！？])\Z")
MARKDOWN_LINK = re.compile(r"\]\(<?https?://|^ {0,3}\[[^]\n]+\]: +<?https?://", re.M)


class _Kind(Enum):
    URL = auto()  # with or without a label
    BARE_HOST = auto()
    LINKED_SENTENCE = auto()
    SENTENCE = auto()
    COMMENT = auto()
    OTHER = auto()


def plain_rows(source: Source) -> Iterator[TableRow]:
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace() and (line := trim(line)) and not line.startswith("#"):
            url, label = _url_and_label(line)
            yield TableRow(number, [url], label=label)


def is_document(source: Source) -> bool:
    """Whether lines without a link are the text around the links, not malformed entries."""
    sample = islice(map(trim, filterfalse(str.isspace, source.lines())), _SAMPLE_LINES)
    kinds = Counter(map(_kind, sample))
    linked, sentences = kinds[_Kind.LINKED_SENTENCE], kinds[_Kind.SENTENCE]
    if source.is_named_markdown:
        return bool(linked or sentences or kinds[_Kind.OTHER])
    # A document would lose its bare hosts, so a greeting above them is not enough.
    has_prose = linked > 0 or (sentences > 1 and not kinds[_Kind.BARE_HOST])
    return has_prose and linked + sentences > (kinds[_Kind.URL] + kinds[_Kind.BARE_HOST]) / 2


def _kind(line: str) -> _Kind:
    if MARKDOWN_LINK.search(line):
        return _Kind.LINKED_SENTENCE
    if line.startswith("#"):
        return _Kind.COMMENT
    url = _url_and_label(line)[0]
    is_sentence = _SENTENCE.search(url[-200:]) is not None
    before, *links = prose_spans(_TRAILING_COMMENT.split(line, 1)[0])
    if (
        links
        and " " in line
        and (len(links) > 2 or is_in_sentence(before.text) or (is_sentence and " " in url))
    ):
        return _Kind.LINKED_SENTENCE
    if is_meant_as_url(unwrap(url)):
        return _Kind.URL if links else _Kind.BARE_HOST
    return _Kind.SENTENCE if is_sentence else _Kind.OTHER


def _url_and_label(line: str) -> tuple[str, str]:
    """A line without exactly one link stands as it is."""
    if line.startswith('"'):  # a CSV file of one column
        line = _DOUBLED_QUOTE.sub('"', line)
    if not _SPACE.search(line) and "](" not in line:
        return line, ""
    line = trim(_TRAILING_COMMENT.split(line, 1)[0])
    marker = LIST_MARKER.match(line)
    item = line[marker.end() :] if marker else line
    first, *rest = unwrap(item).split(maxsplit=1) or [""]
    if not rest and is_meant_as_url(first) and "](" not in first:
        return item, ""
    spans = prose_spans(unwrap(item))
    if len(spans) > 3:
        return line, ""
    if rest and is_meant_as_url(first.rstrip(",;:")) and "](" not in item:
        if _is_note(first, rest[0]):
            return first.rstrip(".,;:"), label_between("", rest[0])
        return (item if is_meant_as_url(unwrap(item)) else line), ""
    if len(spans) == 3:
        return spans[1].url or "", label_between(spans[0].text, spans[2].text)
    return line, ""


def _is_note(url: str, rest: str) -> bool:
    """Whether what follows the first space is a note. A URL may hold spaces too."""
    if _FILE_NAME.search(rest):
        return False
    if _OPENS_A_NOTE.match(rest):
        return True
    has_ended = (
        _FILE_NAME.search(url) or _SITE_OR_FOLDER.match(url) or url.endswith((",", ";", ":"))
    )
    return bool(has_scheme(url) and has_ended and not re.match(r"\S*(?:/|\.\w)", rest))
