"""What the formats with columns share."""

import asyncio
import logging
import pickle
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import closing
from typing import Any

from titlespider.feeds.formats.base import RowExporter
from titlespider.feeds.formats.order import Spool

logger = logging.getLogger(__name__)


class TableExporter(RowExporter):
    """The columns, in `names`, are the chosen fields, or else every key that a row has had."""

    _begun = False

    def export_item(self, item: Any) -> None:
        row = self.flattened(self.as_dict(item))
        if not self._begun:
            self._begin(row)
        if not self.fields_to_export and not row.keys() <= self.names.keys():
            for field in [field for field in row if field not in self.names]:
                self.add_column(field)
        self.add_row(row)

    def finish_exporting(self) -> Coroutine[Any, Any, None] | None:
        if not self._begun:
            if self.appending:
                return None
            self._begin(self.expected)
        return self.end_table()

    def _begin(self, fields: Iterable[str]) -> None:
        self.names = self.names or {field: str(field) for field in fields}
        self.begin_table()
        self._begun = True

    def begin_table(self) -> None:
        """Called once `names` holds the first row's columns."""
        raise NotImplementedError

    def add_column(self, field: str) -> None:
        self.names[field] = str(field)

    def add_row(self, row: dict[str, Any]) -> None:
        raise NotImplementedError

    def end_table(self) -> Coroutine[Any, Any, None] | None:
        raise NotImplementedError


class SpooledExporter(TableExporter):
    """A format that is written in one go, once every row and so every column is known."""

    @classmethod
    def needs_draft(cls, *, replacing: bool) -> bool:
        return True  # A part of such a file is of no use.

    def begin_table(self) -> None:
        self._spool = Spool(self.list_order(), self.settings["FEED_TEMPDIR"])

    def add_row(self, row: dict[str, Any]) -> None:
        self._spool.add(row, pickle.dumps(self.prepare(row)))

    async def end_table(self) -> None:
        if self._spool.size > 50_000_000:  # Seconds without a sign of life.
            logger.info(f"Writing {self._spool.size / 1e6:,.0f} MB of rows in list order")
        with closing(self._spool):
            await self.write(self._prepared_rows())

    async def _prepared_rows(self) -> AsyncIterator[Any]:
        for number, (_, data) in enumerate(self._spool.rows()):
            if number % 100 == 0:
                await asyncio.sleep(0)  # Ctrl-C is heard only between turns of the loop.
            yield pickle.loads(data)

    def prepare(self, row: dict[str, Any]) -> Any:
        """What to keep of a row until the end."""
        raise NotImplementedError

    async def write(self, rows: AsyncIterator[Any]) -> None:
        raise NotImplementedError
