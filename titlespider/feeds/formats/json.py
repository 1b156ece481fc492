"""JSON Lines and JSON."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from titlespider.feeds.formats.base import Codec, RowExporter
from titlespider.feeds.formats.values import JsonEncoder, json_line, well_formed


class JsonLinesExporter(RowExporter):
    appendable = True

    def configure(self, **options: Any) -> None:
        """Options are those of `json.JSONEncoder`. Without any, orjson does the work."""
        self.codec = Codec(self.encoding)
        self._encoder = None
        if options or self.codec.name != "utf-8":
            options.setdefault("ensure_ascii", not self.codec.name.startswith("utf"))
            self._encoder = JsonEncoder(**options)

    def start_exporting(self) -> None:
        if not self.appending:
            self.file.write(self.codec.bom)
        elif self.direct and self.direct.lacks_line_end():
            self.file.write(self.codec.encode("\n"))

    def export_item(self, item: Any) -> None:
        self.file.write(self.encode(self.chosen(item)))

    def encode(self, row: dict[str, Any]) -> bytes:
        if self._encoder is None:
            return json_line(row)
        return self.codec.encode(well_formed(self._encoder.encode(row)) + "\n")

    def read_back(self, path: Path, start: int) -> Iterator[dict[str, Any]]:
        fields = {name: field for field, name in self.names.items()}
        for line in self.codec.lines(path, start):
            with suppress(ValueError, AttributeError):  # Half a row, or no row.
                yield {fields.get(name, name): value for name, value in orjson.loads(line).items()}


class JsonExporter(JsonLinesExporter):
    appendable = False

    @classmethod
    def needs_draft(cls, *, replacing: bool) -> bool:
        return replacing  # Rows without the closing bracket beat no file, but not a whole one.

    def configure(self, **options: Any) -> None:
        if self.indent:
            options.setdefault("indent", self.indent)
        super().configure(**options)
        self._newline = self.codec.encode("\n")
        self._next_separator = self.codec.encode(",\n")
        self._separator = self._newline
        self._ending = self.codec.encode("\n]\n")

    def start_exporting(self) -> None:
        self.file.write(self.codec.bom + self.codec.encode("["))
        if self.direct:
            self.direct.ending = self._ending

    def export_item(self, item: Any) -> None:
        row = self.encode(self.chosen(item)).removesuffix(self._newline)
        self.file.write(self._separator + row)
        self._separator = self._next_separator

    def finish_exporting(self) -> None:
        self.file.write(self._ending)
