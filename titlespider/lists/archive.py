"""Zip archives, which workbooks and Word documents are too."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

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


def check_declared_sizes(archive: ZipFile) -> None:
    """calamine does not stop at the sizes that the archive declares, so hold it to them here."""
    for part in archive.infolist():
        declared = part.file_size
        part.file_size += 1
        with archive.open(part) as stream:
            size = sum(map(len, iter(lambda: stream.read(CHUNK), b"")))
        part.file_size = declared
        if size > declared:
            raise BadZipFile(part.filename)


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
