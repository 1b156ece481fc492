"""Parquet with a typed schema, in row groups of bounded size."""

from datetime import datetime
from importlib.util import find_spec
from io import BytesIO
from typing import Any

from titlespider.errors import UserError
from titlespider.feeds.formats.base import TableExporter
from titlespider.feeds.formats.values import as_text

GROUP_SIZE = 16 * 1024 * 1024  # Roughly, in bytes of memory.
CELL_OVERHEAD = 32


def _typed(field: str, value: Any) -> Any:
    if value is None or field in ("line", "status"):
        return value
    if field in ("notes", "redirects"):
        return [as_text(part) for part in ([value] if isinstance(value, str) else value)]
    if field == "fetched_at":
        return datetime.fromisoformat(as_text(value))
    return as_text(value)


class ParquetExporter(TableExporter):
    def configure(self, **options: Any) -> None:
        """Options are those of `pyarrow.parquet.ParquetWriter`."""
        if find_spec("pyarrow") is None:
            raise UserError("Parquet output needs the extra 'parquet': pip install pyarrow.")
        self._options = {"compression": "zstd", **options}
        if options:  # Only writing tells whether pyarrow takes them.
            import pyarrow as pa
            from pyarrow.parquet import write_table

            write_table(pa.table({"url": [""]}), BytesIO(), **self._options)

    def begin_table(self) -> None:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter

        if self.target:
            self.target.all_or_nothing = True
        types = {
            "line": pa.int64(),
            "status": pa.int32(),
            "notes": pa.list_(pa.string()),
            "redirects": pa.list_(pa.string()),
            "fetched_at": pa.timestamp("us", "UTC"),
        }
        self._schema = pa.schema(
            (as_text(name), types.get(field, pa.string())) for field, name in self.names.items()
        )
        self._writer = ParquetWriter(self.file, self._schema, **self._options)
        self._rows: list[list[Any]] = []
        self._size = 0

    def add_row(self, line: int, row: dict[str, Any]) -> None:
        cells = [_typed(field, row.get(field)) for field in self.names]
        self._rows.append(cells)
        self._size += CELL_OVERHEAD * len(cells) + sum(len(c) for c in cells if type(c) is str)
        if self._size >= GROUP_SIZE:
            self._write_group()

    def end_table(self) -> None:
        with self._writer:
            if self._rows:
                self._write_group()

    def _write_group(self) -> None:
        import pyarrow as pa

        columns = list(zip(*self._rows, strict=True))
        self._rows, self._size = [], 0
        self._writer.write_table(pa.table(columns, schema=self._schema))
