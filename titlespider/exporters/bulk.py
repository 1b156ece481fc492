"""The body of a `_bulk` request to OpenSearch or Elasticsearch."""

from hashlib import sha256
from typing import Any

from titlespider.exporters.json import JsonLinesExporter
from titlespider.exporters.values import as_text, json_line
from titlespider.items import Change, Outcome


class BulkExporter(JsonLinesExporter):
    """Indexes good pages and deletes gone ones. Any other failure may pass, and says nothing."""

    def configure(self) -> None:  # type: ignore[override]
        self.encoding = "utf-8"  # The only one that the servers read.
        super().configure()

    def export_item(self, item: Any) -> None:
        row = self.as_dict(item)
        # A hash, because an id holds at most 512 bytes.
        document = {"_id": sha256(as_text(row.get("url")).encode()).hexdigest()}
        if row.get("change") == Change.GONE:
            self.file.write(json_line({"delete": document}))
        elif row.get("outcome") == Outcome.OK:
            self.file.write(json_line({"index": document}) + json_line(self.chosen(row)))
