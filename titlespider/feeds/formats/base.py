"""What the exporters share: choosing fields, knowing their types and encoding text."""

import codecs
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, ClassVar, Self

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.settings import BaseSettings
from scrapy.statscollectors import StatsCollector

from titlespider.feeds.formats.values import json_text
from titlespider.feeds.rowfile import RowFile
from titlespider.internals.feeds import file_beneath
from titlespider.items import DECLARED
from titlespider.lists import OriginalTable
from titlespider.lists.several import ListOrder
from titlespider.options import Options

_COMPRESSED = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}


def options_of(spider: Spider | None) -> Options:
    """Feeds are checked before the crawler has its spider, so `Options.of` cannot serve."""
    options = getattr(spider, "options", None)
    return options if isinstance(options, Options) else Options()


class RowExporter(BaseItemExporter):
    """Writes each row with one call, which is how `RowFile` knows where rows end."""

    #: Whether a second run's output can follow the first's in one file.
    appendable: ClassVar[bool] = False

    def __init__(
        self,
        file: IO[bytes] | RowFile,
        *,
        settings: BaseSettings | None = None,
        stats: StatsCollector | None = None,
        spider: Spider | None = None,
        fields_to_export: Mapping[str, str] | Iterable[str] | None = None,
        encoding: str | None = None,
        indent: int | None = None,
        export_empty_fields: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(
            fields_to_export=fields_to_export,
            encoding=encoding,
            indent=indent,
            export_empty_fields=export_empty_fields,
        )
        if isinstance(fields_to_export, str):
            raise TypeError('its fields must be a list, such as ["url", "title"]')
        self.file = file
        self.settings = settings or BaseSettings()
        #: The crawl's stats, or None outside a crawl.
        self.stats = stats
        self.options = options_of(spider)
        #: A table's own columns.
        self.columns: tuple[str, ...] = tuple(getattr(spider, "columns", ()))
        self.original: OriginalTable | None = getattr(spider, "original_table", None)
        #: The fields to expect before any row has come.
        self.expected = (*self.options.row_fields, *self.columns)
        #: Of our own fields. If `price` was not asked for, a key of that name is the user's.
        self.types = {f: DECLARED[f].type for f in self.options.row_fields if f in DECLARED}
        self._json_fields = [field for field, kind in self.types.items() if kind is object]
        #: Each chosen field's name in the output. Empty means all, as they are.
        self.names: dict[str, str] = (
            dict(fields_to_export)
            if isinstance(fields_to_export, Mapping)
            else {field: field for field in fields_to_export or ()}
        )
        self.configure(**options)

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(
            file,
            settings=crawler.settings,
            stats=crawler.stats,
            spider=crawler.spider,
            **options,
        )

    @classmethod
    def needs_draft(cls, *, replacing: bool) -> bool:
        """Whether a local file gets its content only once that is whole."""
        return False

    def configure(self) -> None:
        """Take the feed's `item_export_kwargs`. Touches no file, so it can serve as a check."""

    def read_back(self, path: Path, start: int) -> Iterator[dict[str, Any]]:
        """The whole rows after byte `start` of such a file, as far as they are as they came."""
        return iter(())

    @property
    def target(self) -> RowFile | None:
        """The file beneath any compression."""
        file = file_beneath(self.file)
        return file if isinstance(file, RowFile) else None

    @property
    def direct(self) -> RowFile | None:
        """The file, if it gets our bytes as they are."""
        return self.file if isinstance(self.file, RowFile) else None

    @property
    def appending(self) -> bool:
        return bool(self.target and self.target.start)

    def list_order(self) -> ListOrder:
        return ListOrder(self.options.urls, self.columns)

    def as_dict(self, item: Any) -> dict[str, Any]:
        """All fields of any kind of item, with its fields' own serializers applied."""
        if isinstance(item, dict):
            return item
        adapter = ItemAdapter(item)
        return {
            name: self.serialize_field(adapter.get_field_meta(name), name, adapter[name])
            if name in adapter
            else None
            for name in dict.fromkeys([*adapter.field_names(), *adapter])
        }

    def chosen(self, item: Any) -> dict[str, Any]:
        """The fields that the feed asks for, under the names it gives them."""
        row = self.as_dict(item)
        if not self.names:
            return row
        return {name: row.get(field) for field, name in self.names.items()}

    def flattened(self, row: dict[str, Any]) -> dict[str, Any]:
        """With JSON text for the fields that can hold any JSON, for formats that cannot."""
        texts = {f: json_text(row[f]) for f in self._json_fields if row.get(f) is not None}
        return row | texts if texts else row


class Codec:
    """Encodes a file piece by piece, keeping its byte order mark apart, and reads it back."""

    def __init__(self, encoding: str | None, errors: str = "replace") -> None:
        "".encode(encoding or "utf-8")  # Refuses the codecs that are not for text, such as hex.
        codecs.lookup_error(errors)
        self.name = codecs.lookup(encoding or "utf-8").name
        self._encoder = codecs.getincrementalencoder(self.name)(errors)
        self.bom = self._encoder.encode("")

    def encode(self, text: str) -> bytes:
        return self._encoder.encode(text, final=True)

    def lines(self, path: Path, start: int = 0) -> Iterator[str]:
        """The lines from byte `start`, where a run began, decompressed if need be."""
        # A kill leaves a compressed file without its end.
        with path.open("rb") as file, suppress(EOFError):
            file.seek(start)
            magic = file.read(8)
            file.seek(start)
            module = next((name for m, name in _COMPRESSED.items() if magic.startswith(m)), None)
            data = import_module(module).open(file) if module else file
            # Only the file's start has the mark that tells the byte order, which is this machine's.
            marked = self.name in ("utf-16", "utf-32")
            encoding = f"{self.name}-{sys.byteorder[0]}e" if marked else self.name
            with TextIOWrapper(data, encoding, "replace", newline="") as text:
                yield from (line.removeprefix("\ufeff") for line in text)
