"""Tell a list's format from its content, and name what a file is when it is no list."""

import re
from enum import Enum, auto

from titlespider.lists.entries import NoList
from titlespider.lists.source import CHUNK, Source
from titlespider.page import sniff


class Format(Enum):
    WORKBOOK = auto()
    WORD = auto()
    ZIP = auto()
    PARQUET = auto()
    MAIL = auto()
    # These are read from `Source.text`.
    TEXT = auto()
    HTML = auto()
    XML = auto()
    JSON = auto()


SAVE_AS_LIST = "save the URLs as text, CSV or XLSX"
_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_OTHER_DOCUMENTS = {
    "ppt/presentation.xml": "a PowerPoint file",
    "Index/Document.iwa": "a Numbers or Pages file",
    "META-INF/manifest.xml": "an OpenDocument file but no spreadsheet",
}
_MAIL = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:From .*\n)?(?:[\w-]+:(?!//).*\n(?:[ \t].*\n)*+)*?"
    rb"(?:MIME-Version|Content-Type|Content-Transfer-Encoding):",
    re.I,
)
_PROLOG = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+"
_HTML = re.compile(
    rf"{_PROLOG}<(?:!doctype\s+(?:html|netscape)|html|head|body|meta|base|title|style|table|div"
    r"|section|article|span|h[1-6]|[uod]l|li|br|[abp])[\s>/-]",
    re.I | re.S,
)
_XML = re.compile(r"\s*+<(?:\?xml|!DOCTYPE)")
XML_ROOT = re.compile(r"<((?:\w+:)?)(urlset|sitemapindex|rss|RDF|feed|items)(?=[\s/>])")
_NOT_JUNK = re.compile(r"<(?:html|body)|https?://|```", re.I)
# People leave comments around JSON, and the fence that it was pasted in.
AROUND_JSON = re.compile(r"(?:\s++|(?:// |#|```)[^\r\n]*+|/\*(?s:.*?)\*/)*+")
_JSON = re.compile(
    AROUND_JSON.pattern
    + r'(?:\{\s*+["}]|\[\s*+(?:\{|\[\s*+["\d\]]|\]\s*+\Z|null\b'
    + r'|"(?:[^"\\]|\\.)*+"\s*+(?:,|\](?!\()|\Z)))'
)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")


def format_of(source: Source) -> Format:
    head = source.data[:CHUNK]
    match sniff.signed_kind(head):
        case sniff.ZIP:
            return _zipped_format(source)
        case sniff.OFFICE:
            return Format.WORKBOOK
        case sniff.PARQUET:
            return Format.PARQUET
        case sniff.COMPRESSED:
            raise NoList(f"{source.name} is an archive; unpack it first.")
        case str(kind):
            raise NoList(f"{source.name} is {kind}; {SAVE_AS_LIST}.")
    return Format.MAIL if _MAIL.match(b"\n".join(head.splitlines())) else _text_format(source)


def _text_format(source: Source) -> Format:
    start = source.text[:CHUNK]
    if _JSON.match(start) and not source.is_named_markdown:
        return Format.JSON
    if root := XML_ROOT.search(start):
        # A server's warnings may come first, but a page or a list only quotes the XML.
        junk = re.sub(r"(?s)<\?xml.*|<!--.*?(?:-->|\Z)|<!DOCTYPE.*", "", start[: root.start()])
        is_page = re.search(r"(?i)<html|<!doctype html", start[: root.start()])
        if source.is_named(".xml", ".rss", ".atom") or not (is_page or _NOT_JUNK.search(junk)):
            return Format.XML
    if _HTML.match(start) or (source.is_named(".html", ".htm") and "href=" in start.lower()):
        return Format.TEXT if source.is_named_markdown else Format.HTML
    if _XML.match(start):
        return Format.XML
    # A stray control character spoils only its own line.
    if len(_CONTROL.findall(start)) > 2 + len(start) // 50:
        raise NoList(
            f"{source.name} is a binary file, or text such as UTF-16 without a byte-order mark; "
            f"{SAVE_AS_LIST}, in UTF-8."
        )
    return Format.TEXT


def _zipped_format(source: Source) -> Format:
    from titlespider.lists.archive import open_archive  # slow to import

    with open_archive(source) as archive:
        parts = set(archive.namelist())
        is_ods = "mimetype" in parts and archive.read("mimetype").startswith(_ODS_TYPE)
    if is_ods or parts & {"xl/workbook.xml", "xl/workbook.bin"}:
        return Format.WORKBOOK
    if "word/document.xml" in parts:
        return Format.WORD
    for part in parts & _OTHER_DOCUMENTS.keys():
        raise NoList(f"{source.name} is {_OTHER_DOCUMENTS[part]}; {SAVE_AS_LIST}.")
    return Format.ZIP
