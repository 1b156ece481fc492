"""The body of a `_bulk` request to OpenSearch or Elasticsearch."""

from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any

from titlespider.feeds.formats.json import JsonLinesExporter
from titlespider.feeds.formats.values import as_text, json_line
from titlespider.items import Change, Outcome
from titlespider.verdicts import is_stand_in, says_it_is_gone


@lru_cache(maxsize=16)
def _field_names(keys: tuple[object, ...]) -> list[str]:
    """A dot is a path to the servers, and they refuse a blank name or one of theirs, as `_id`."""
    names: list[str] = []
    for key in keys:
        name = str(key).replace(".", "_")
        if name.startswith("_") or not name.strip():
            name = f"list{name.strip()}"
        while name != key and (name in keys or name in names):
            name += "_"
        names.append(name)
    return names


def _is_deleted(row: dict[str, Any]) -> bool:
    """Only with a `db`, which alone gives a `change`."""
    change = row.get("change")
    if change == Change.UNCHANGED and row.get("outcome") != Outcome.OK:  # still gone
        return True
    if change in (Change.NEW, Change.CHANGED, Change.UNCHANGED):
        return says_it_is_gone(row)
    return change in (Change.GONE, Change.REMOVED)


def _is_indexed(row: dict[str, Any]) -> bool:
    """Neither half a page nor an error message must replace the whole one."""
    is_whole = row.get("outcome") == Outcome.OK and row.get("change") != Change.UNKNOWN
    return is_whole and not (is_stand_in(row) or says_it_is_gone(row))


class BulkExporter(JsonLinesExporter):
    """Indexes good pages and deletes gone or removed ones. Any other failure may pass."""

    def configure(self) -> None:  # type: ignore[override]
        self.encoding = "utf-8"  # The only one that the servers read.
        super().configure()

    def export_item(self, item: Any) -> None:
        row = self.as_dict(item)
        # Not the line, which found pages share. A hash, because an id holds at most 512 bytes.
        target = {"_id": sha256(as_text(row.get("url")).encode()).hexdigest()}
        if _is_deleted(row):
            self.file.write(json_line({"delete": target}))
        elif _is_indexed(row):
            self.file.write(json_line({"index": target}) + json_line(self._document(row)))

    def _document(self, row: dict[str, Any]) -> dict[str, Any]:
        document = self.chosen(row)
        if isinstance(self.fields_to_export, Mapping):  # Names chosen for the index.
            return document
        return dict(zip(_field_names(tuple(document)), document.values(), strict=True))
