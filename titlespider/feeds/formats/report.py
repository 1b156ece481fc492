"""One self-contained page for people: report.html, with the rows as data at its end."""

from importlib.resources import files
from typing import Any

from titlespider.feeds.formats.base import RowExporter
from titlespider.feeds.formats.values import as_text, json_line

ROWS_MARK = b"{{rows}}\n"
# The counts and the table rest on these, whatever the feed's `fields` say.
ESSENTIAL = ("line", "url", "outcome", "status", "title", "detail", "change")
MAX_LENGTH = 2000


def _script_line(value: dict[str, Any]) -> bytes:
    # Without a "<", nothing in a page's text can end the script element or open a comment.
    return json_line(value).replace(b"<", rb"\u003c")


def _shown(field: str, value: Any) -> str | int:
    if type(value) is int:
        return value
    text = as_text(value)
    # A cut URL would link to the wrong page.
    return text if len(text) <= MAX_LENGTH or field == "url" else f"{text[:MAX_LENGTH]}…"


class ReportExporter(RowExporter):
    """The data is JSON Lines: first the fields' labels, then the rows without their full text."""

    def start_exporting(self) -> None:
        template = files(__package__).joinpath("report.html").read_bytes().replace(b"\r\n", b"\n")
        page, self._ending = template.split(ROWS_MARK)
        self.file.write(page + _script_line(self.names))
        if self.direct:
            self.direct.ending = self._ending

    def export_item(self, item: Any) -> None:
        shown = {
            field: _shown(field, value)
            for field, value in self.as_dict(item).items()
            if field != "text"
            and value not in (None, "", [])
            and (not self.names or field in self.names or field in ESSENTIAL)
        }
        self.file.write(_script_line(shown))

    def finish_exporting(self) -> None:
        self.file.write(self._ending)
