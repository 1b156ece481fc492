"""XML in the shape of Scrapy's own, well-formed whatever a page or a column's name held."""

import re
from functools import lru_cache
from html import escape
from typing import Any

from titlespider.feeds.formats.base import Codec, RowExporter
from titlespider.feeds.formats.values import as_text

# XML 1.0, section 2.2, has no way to write these, not even as references.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Parsers disagree on which other letters a name may hold.
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_.-]")


def _escape(value: Any, *, quote: bool = False) -> str:
    # A parser would turn a literal carriage return into a line feed.
    return escape(_FORBIDDEN.sub("\ufffd", as_text(value)), quote).replace("\r", "&#13;")


@lru_cache(maxsize=1024)
def _tags(name: str) -> tuple[str, str]:
    """Start and end tag. A name that XML cannot take is kept in an attribute."""
    tag = _NOT_IN_NAME.sub("_", name)
    if not tag[:1].isalpha() and not tag.startswith("_"):
        tag = f"_{tag}"
    if tag == name:
        return f"<{tag}>", f"</{tag}>"
    attribute = _escape(name, quote=True).replace("\n", "&#10;").replace("\t", "&#9;")
    return f'<{tag} name="{attribute}">', f"</{tag}>"


class XmlExporter(RowExporter):
    @classmethod
    def needs_draft(cls, *, replacing: bool) -> bool:
        return replacing  # Rows without the closing tag beat no file, but not a whole one.

    def configure(self, item_element: str = "item", root_element: str = "items") -> None:
        self._codec = Codec(self.encoding, "xmlcharrefreplace")
        self._item = item_element
        self._root, end = _tags(root_element)
        self._ending = self._codec.encode(f"{end}\n")

    def start_exporting(self) -> None:
        label = "utf-8" if self._codec.name.startswith("utf-8") else self.encoding
        prolog = f'<?xml version="1.0" encoding="{label}"?>\n{self._root}\n'
        self.file.write(self._codec.bom + self._codec.encode(prolog))
        if self.direct:
            self.direct.ending = self._ending

    def export_item(self, item: Any) -> None:
        element = self._element(
            self._item, self.chosen(self.flattened(self.as_dict(item))), depth=1
        )
        self.file.write(self._codec.encode(f"{self._margin(1)[1:]}{element}\n"))

    def finish_exporting(self) -> None:
        self.file.write(self._ending)

    def _element(self, name: str, value: Any, depth: int) -> str:
        start, end = _tags(name)
        if isinstance(value, dict):
            children = [self._element(str(key), part, depth + 1) for key, part in value.items()]
        elif isinstance(value, list | tuple):
            children = [self._element("value", part, depth + 1) for part in value]
        elif isinstance(value, bool):
            return start + str(value).lower() + end
        else:
            return start + end if value is None else start + _escape(value) + end
        content = self._margin(depth + 1).join(["", *children])
        return start + content + (content and self._margin(depth)) + end

    def _margin(self, depth: int) -> str:
        return "\n" + " " * self.indent * depth if self.indent else ""
