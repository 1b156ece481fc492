"""Turn a page's bytes into text, weighing the header, the meta tag and the bytes themselves."""

from dataclasses import dataclass

from frostwork.encoding import (
    autodetect_encoding,
    bom_encoding,
    declared_encoding,
    decode,
    resolve_label,
)
from w3lib.encoding import http_content_type_encoding

from titlespider.items import EncodingSource, Note


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    encoding: str
    declared_encoding: str | None
    encoding_source: EncodingSource
    notes: tuple[Note, ...]


def encoding_name(label: str) -> str | None:
    """The WHATWG name for a label or a Python codec name, if there is one."""
    return resolve_label(label)


def decode_page(
    body: bytes, content_type: str | None = None, url: str | None = None, forced: str | None = None
) -> Decoded:
    """Decode a page, given its raw Content-Type header."""
    header = encoding_name(http_content_type_encoding(content_type) or "")
    declared = header or declared_encoding(body)
    if forced:
        name, source = encoding_name(forced) or forced, EncodingSource.FORCED
    elif bom := bom_encoding(body):
        name, source = bom[0], EncodingSource.BOM
    elif declared:
        name, source = declared, EncodingSource.HEADER if header else EncodingSource.META
    else:
        name, source = autodetect_encoding(body), EncodingSource.DETECTED
    return Decoded(decode(body, name).removeprefix("\ufeff"), name, declared, source, ())


def is_settled(
    prefix: bytes,
    excerpt: str,
    content_type: str | None = None,
    url: str | None = None,
    forced: str | None = None,
) -> bool:
    """Whether the rest of the download is sure to leave `excerpt` as `prefix` gave it."""
    return bool(forced or bom_encoding(prefix)) or excerpt.isascii()
