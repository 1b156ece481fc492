"""Zip archives, which workbooks and Word documents are too."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile, ZipInfo

from lxml import etree

from titlespider.errors import UserError
from titlespider.lists import limits
from titlespider.lists.source import CHUNK, Source

# What zipfile, lxml and the look-up of a part raise between them on a damaged file.
DAMAGE = (
    OverflowError,
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    SyntaxError,
    LookupError,
    ValueError,
)


@contextmanager
def open_archive(source: Source) -> Iterator[ZipFile]:
    try:
        with ZipFile(io.BytesIO(source.data)) as archive:
            limits.check_size(source.name, sum(part.file_size for part in archive.infolist()))
            if any(part.flag_bits & 1 for part in archive.infolist()):
                raise needs_password(source)
            yield archive
    except DAMAGE:
        raise UserError(f"{source.name} is damaged; get a new copy.") from None


def needs_password(source: Source) -> UserError:
    return UserError(f"{source.name} needs a password; save a copy without one.")


def unpacked_size(archive: ZipFile) -> int:
    """calamine does not stop at the sizes that an archive declares, so this holds it to them."""
    for part in archive.infolist():
        part.file_size += 1  # zipfile does stop there
        size = sum(map(len, _chunks(archive, part)))
        part.file_size -= 1
        if size > part.file_size:
            raise BadZipFile(part.filename)
    return sum(part.file_size for part in archive.infolist())


def mentions(archive: ZipFile, part: str, *patterns: bytes) -> bool:
    """Whether a part holds a match, in any case, of one of these short lower-case patterns."""
    if part not in archive.NameToInfo:
        return False
    tail = b""
    for chunk in _chunks(archive, part):
        text = tail + chunk.lower()
        if any(re.search(pattern, text) for pattern in patterns):
            return True
        tail = text[-max(map(len, patterns)) :]
    return False


def _chunks(archive: ZipFile, part: str | ZipInfo) -> Iterator[bytes]:
    with archive.open(part) as stream:
        while chunk := stream.read(CHUNK):
            yield chunk


def relationships(archive: ZipFile, folder: str, name: str) -> dict[str, str]:
    """What the ids in a part of an Office file stand for: other parts, or addresses."""
    listed = elements(archive, f"{folder}/_rels/{name}.xml.rels", "Relationship")
    return {each.get("Id", ""): each.get("Target", "") for each in listed}


def elements(archive: ZipFile, part: str, name: str) -> Iterator[etree._Element]:
    """Each element of that local name, dropped once it has been looked at."""
    if part not in archive.NameToInfo:
        return
    with archive.open(part) as stream:
        for _, element in etree.iterparse(stream, tag=f"{{*}}{name}", resolve_entities=False):
            yield element
            element.clear()
            while (previous := element.getprevious()) is not None and previous.tag == element.tag:
                element.getparent().remove(previous)


def attribute(element: etree._Element, name: str) -> str:
    """By local name, as namespaces differ between ordinary and "strict" Office files."""
    return next((str(v) for key, v in element.items() if str(key).endswith(f"}}{name}")), "")
