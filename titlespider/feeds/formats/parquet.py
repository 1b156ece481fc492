"""Parquet with a typed schema, in row groups of bounded size."""

from collections.abc import AsyncIterator
from datetime import datetime
from importlib.util import find_spec
from io import BytesIO
from typing import Any

from titlespider.errors import UserError
from titlespider.feeds.formats.table import SpooledExporter
from titlespider.feeds.formats.values import as_text

GROUP_SIZE = 16 * 1024 * 1024  # Roughly, in bytes of memory.
CELL_OVERHEAD = 32
_AS_THEY_ARE = (int, float, bool, list[int])
_STRINGS = list[str]


class ParquetExporter(SpooledExporter):
    def configure(self, **options: Any) -> None:
        """Options are those of `pyarrow.parquet.ParquetWriter`."""
        if find_spec("pyarrow") is None:
            raise UserError("Parquet output needs the extra 'parquet': pip install pyarrow.")
        self._options = {"compression": "zstd", **options}
        if options:  # Only writing tells whether pyarrow takes them.
            import pyarrow as pa
            from pyarrow.parquet import write_table

            write_table(pa.table({"url": [""]}), BytesIO(), **self._options)

    def prepare(self, row: dict[str, Any]) -> list[Any]:
        return [self._cell(field, row.get(field)) for field in self.names]

    def _cell(self, field: str, value: Any) -> Any:
        kind = self.types.get(field, str)
        if value is None or kind in _AS_THEY_ARE:
            return value
        if kind == _STRINGS:
            return [as_text(part) for part in ([value] if isinstance(value, str) else value)]
        return datetime.fromisoformat(as_text(value)) if field == "fetched_at" else as_text(value)

    async def write(self, rows: AsyncIterator[list[Any]]) -> None:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter

        schema = self._schema()
        with ParquetWriter(self.file, schema, **self._options) as writer:
            async for group in _groups(rows, len(self.names)):
                writer.write_table(pa.table(list(zip(*group, strict=True)), schema=schema))
                group.clear()  # before the next one fills

    def _schema(self) -> Any:
        import pyarrow as pa

        by_type = {
            int: pa.int64(),
            float: pa.float64(),
            bool: pa.bool_(),
            list[int]: pa.list_(pa.int64()),
            list[str]: pa.list_(pa.string()),
        }
        by_field = {field: by_type[kind] for field, kind in self.types.items() if kind in by_type}
        by_field |= {"status": pa.int32(), "fetched_at": pa.timestamp("us", "UTC")}
        return pa.schema(
            (as_text(name), by_field.get(field, pa.string())) for field, name in self.names.items()
        )


async def _groups(rows: AsyncIterator[list[Any]], width: int) -> AsyncIterator[list[list[Any]]]:
    group, size = [], 0
    async for cells in rows:
        group.append(cells + [None] * (width - len(cells)))  # Later rows may have added columns.
        size += CELL_OVERHEAD * width + sum(len(cell) for cell in cells if type(cell) is str)
        if size >= GROUP_SIZE:
            yield group
            group, size = [], 0
    if group:
        yield group
