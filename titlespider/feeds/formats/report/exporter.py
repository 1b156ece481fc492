"""Writes the page, and then its data as JSON Lines: the crawl, each row, and the totals."""

import os
from dataclasses import asdict
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from titlespider.feeds.formats.base import RowExporter
from titlespider.feeds.formats.report.records import LONG_TITLE, Records
from titlespider.feeds.formats.values import json_line, well_formed
from titlespider.options import Options
from titlespider.stats import Totals
from titlespider.verdicts import HARMLESS_NOTES

# One script is made of these, and each uses only those before it.
SCRIPTS = ("words", "text", "rows", "view", "dom", "summary", "cells", "table", "csv", "main")


class ReportExporter(RowExporter):
    def start_exporting(self) -> None:
        order = self.list_order()
        self._records = Records(self.names, self.columns, order)
        page, self._ending = _page().split("{{data}}\n")
        crawl = {
            "source": ", ".join(order.files) or _source(self.options),
            "written": datetime.now(UTC),
            "selected": bool(self.options.keep or self.options.changes),
            "labels": self.names,
            "fields": [field for field in self.expected if self._records.shows(field)],
            "columns": self.columns,
            "harmless_notes": sorted(HARMLESS_NOTES),
            "long_title": LONG_TITLE,
            "totals": asdict(self._totals()),  # for a file that never gets its end
        }
        self.file.write(page.encode() + _script_line({"crawl": crawl}))
        if self.direct:
            self.direct.ending = self._ending_with([("Unfinished", "this file was cut short")])

    def export_item(self, item: Any) -> None:
        self.file.write(_script_line(self._records.of(self.as_dict(item))))

    def finish_exporting(self) -> None:
        totals = self._totals()
        last_line = _script_line({"totals": asdict(totals)})
        self.file.write(last_line + self._ending_with(totals.table()))

    def _totals(self) -> Totals:
        return Totals.of(self.stats.get_stats() if self.stats else {})

    def _ending_with(self, table: list[tuple[str, str | int]]) -> bytes:
        """The preview of a mail program runs no script, and gets the totals as plain HTML."""
        pairs = "".join(f"<dt>{escape(name)}<dd>{escape(str(value))}" for name, value in table)
        return well_formed(self._ending.replace("{{totals}}", pairs)).encode()


def _page() -> str:
    def read(name: str) -> str:
        return files(__package__).joinpath(name).read_text("utf-8")

    script = "\n".join(read(f"script/{name}.js") for name in SCRIPTS)
    return read("page.html").replace("{{style}}", read("style.css")).replace("{{script}}", script)


def _script_line(value: dict[str, Any]) -> bytes:
    # Without a "<", nothing in a page's text can end the script element or open a comment.
    return json_line(value).replace(b"<", rb"\u003c")


def _source(options: Options) -> str | None:
    """The list's name. A report is passed on, so it has no folder, and no path of a private URL."""
    if options.urls_from:
        host = urlsplit(options.urls_from).hostname
        return host and f"A list from {host}"
    path = options.urls or options.db
    if isinstance(path, tuple) or not path or not os.path.exists(path):  # noqa: PTH110
        return None  # URLs or standard input. Path.exists would raise for a very long name.
    return PurePath(path).name
