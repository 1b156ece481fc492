"""Whether a response is an HTML page, by its Content-Type and its first bytes."""

import codecs
import re
from functools import lru_cache

SNIFF_BYTES = 1024

_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
# What servers send when they do not know, which says nothing about the bytes.
_GENERIC_TYPES = frozenset(
    {
        "*/*",
        "application/binary",
        "application/octet-stream",
        "application/unknown",
        "application/x-unknown",
        "application/x-unknown-content-type",
        "binary/octet-stream",
        "unknown/unknown",
    }
)
_MEDIA_TYPE = re.compile(r"""[\s"']*([\w!#$&^*.+-]+/[\w!#$&^*.+-]+)""", re.ASCII)
_QUOTED = re.compile(r'(?<==)"[^"]*"')

# The kinds of file that the readers of lists tell apart.
OFFICE = "an Office document"
ZIP = "a ZIP archive or an Office document"
COMPRESSED = "a compressed file"
PARQUET = "a Parquet file"
# A signature that could begin a sentence, such as "ID3" or "BM", includes a byte that could not.
_SIGNATURES = {
    "a PDF document": rb"\s*%PDF-\d",
    "a PostScript document": rb"%!PS",
    "an RTF document": rb"\{\\rtf",
    OFFICE: rb"\xd0\xcf\x11\xe0",
    ZIP: rb"PK(?:\x03\x04|\x05\x06|\x07\x08)",
    COMPRESSED: (
        rb"\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a"
        rb"|.{257}ustar(?:\0|  \0)"
    ),
    PARQUET: rb"PAR1[\x15\0-\x08]",
    "a SQLite database": rb"SQLite format 3\0",
    "an image": (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0"
        rb"|\0\0\x01\0|\0...ftyp(?:avif|hei[cx])"
    ),
    "an audio or video file": (
        rb"ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1a\x45\xdf\xa3"
        rb"|FLV\x01"
    ),
    "a font": rb"wOF[F2](?:\0\x01|OTTO)|OTTO\0",
    "a program": rb"\x7fELF|MZ.\0|\0asm",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % each for each in _SIGNATURES.values()), re.DOTALL)
_SIGNED_KINDS = tuple(_SIGNATURES)

_USUAL_START = re.compile(rb"\s*(?:<\?xml[^>]*+>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_ROOT = re.compile(r"(?:\s|<\?[^>]*+>|<!--.*?-->|<!doctype[^>]*+>)*+<([\w:-]+)", re.DOTALL)
_XML_KINDS = {
    "rss": "a news feed",
    "feed": "a news feed",
    "rdf:rdf": "a news feed",
    "urlset": "a sitemap",
    "sitemapindex": "a sitemap",
}
_JSON = re.compile(r'\s*(?:\[\s*)*+\{\s*"[^"]*"\s*:|\s*\[\s*"[^"]*"\s*[,\]]')
_HTML_TAG = re.compile(
    r"<(?:!doctype\s+html|html|head|body|title|meta|link|script|style|frameset|iframe|div|span"
    r"|table|form|center|font|main|article|section|header|nav|h[1-6]|ul|ol|pre|img|br|[abp])[\s/>]"
)
# MIME Sniffing, section 7.1, but for NUL and SUB, which old editors leave in real pages.
_BINARY = re.compile(r"[\x01-\x08\x0b\x10-\x19\x1c-\x1f]")


@lru_cache(maxsize=256)
def media_type(content_type: str | None) -> str | None:
    """The type in lower case and without parameters, or None if the header names none.

    Of a repeated header joined with commas, the last type counts, as in a browser.
    """
    if not content_type:
        return None
    values = _QUOTED.sub("", content_type).split(",") if "," in content_type else [content_type]
    for value in reversed(values):
        if found := _MEDIA_TYPE.match(value):
            return found[1].lower()
    return None


def may_be_html(content_type: str | None) -> bool:
    """False when the header alone shows that the body is not worth downloading."""
    kind = media_type(content_type)
    return kind is None or kind in _HTML_TYPES or kind in _GENERIC_TYPES


def why_not_html(content_type: str | None, body: bytes) -> str | None:
    """None for an HTML page, else a sentence that says what the response is."""
    kind = media_type(content_type)
    if kind is None or may_be_html(kind):
        what = _other_format(body[:SNIFF_BYTES], labelled_html=kind in _HTML_TYPES)
    else:
        what = f"{_describe(kind)} ({kind})"
    return what and f"This is {what}, not a web page."


def signed_kind(body: bytes) -> str | None:
    """What a file is by its signature, such as "a PDF document"."""
    signed = _SIGNATURE.match(body[:SNIFF_BYTES].removeprefix(codecs.BOM_UTF8))
    return _SIGNED_KINDS[(signed.lastindex or 1) - 1] if signed else None


def _other_format(start: bytes, *, labelled_html: bool) -> str | None:
    if _USUAL_START.match(start):
        return None
    if kind := signed_kind(start):
        return kind
    text = _as_ascii(start).lower()
    if _JSON.match(text):
        return "JSON data"
    if root := _ROOT.match(text):
        if root[1] in _XML_KINDS:
            return _XML_KINDS[root[1]]
        # A page may open with an icon, but not after an XML declaration.
        if root[1] == "svg" and (not labelled_html or text.startswith("<?xml")):
            return "an image"
    if len(_BINARY.findall(text)) > 2 + len(text) // 32 and not (root and _HTML_TAG.search(text)):
        return "a binary file"
    if labelled_html:
        return None
    if text.lstrip().startswith("<?xml") and "<html" not in text and "xhtml" not in text:
        return "an XML document"
    if _HTML_TAG.search(text) or text.lstrip().startswith("<!--"):
        return None
    if "\0" in text:
        return "a binary file"
    return "plain text" if text.strip() else "an empty response"


def _as_ascii(start: bytes) -> str:
    """Text in which the markup is legible, whatever the encoding."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return start.decode("utf-32", "ignore")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return start.decode("utf-16", "ignore")
    if start[:4:2] == b"\0\0" and start[1:2].strip(b"\0"):
        return start.decode("utf-16-be", "ignore")
    if start[1:4:2] == b"\0\0" and start[:1] != b"\0":
        return start.decode("utf-16-le", "ignore")
    return start.removeprefix(codecs.BOM_UTF8).decode("latin-1")


def _describe(kind: str) -> str:
    for hint, what in (
        ("/pdf", "a PDF document"),
        ("image/", "an image"),
        ("audio/", "an audio file"),
        ("video/", "a video"),
        ("font/", "a font"),
        ("officedocument", "an Office document"),
        ("json", "JSON data"),
        ("rss", "a news feed"),
        ("atom+", "a news feed"),
        ("xml", "an XML document"),
        ("zip", "a compressed file"),
        ("text/plain", "plain text"),
    ):
        if hint in kind:
            return what
    return "another kind of file"
