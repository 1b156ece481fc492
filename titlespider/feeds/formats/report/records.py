"""A row as the report's script gets it: the fields to show, and what is known about them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from titlespider.feeds.formats.values import as_text
from titlespider.items import Change, Outcome, TitleSource
from titlespider.lists.several import ListOrder
from titlespider.page.audit import is_indexable
from titlespider.verdicts import is_newly_broken, known_value, verdict_of

LONG_TITLE = 60  # characters, about what a search engine shows
MAX_LENGTH = 2000
# The table rests on these, whatever the feed's `fields` say.
ESSENTIAL = frozenset(
    {"line", "url", "outcome", "status", "title", "detail", "notes"}
    | {"final_url", "redirects", "fetched_at", "change"}
)
# A cut URL would link to the wrong page, and the script needs the lists as lists.
_WHOLE = frozenset({"url", "final_url", "canonical", "notes", "redirects"})
# Optional fields that the script has a use for. They stand apart from the other fields, because
# a table may have a column of the same name.
_FACTS = {
    "depth": int,
    "linked_from": str,
    "redirect_statuses": list,
    "changed_fields": list,
    "previous": dict,
    "text_diff": str,
}
_EXACT_IN_JAVASCRIPT = 2**53
_LAST_FILE = 2**20  # the script makes one number of a file's rank and a line


class Records:
    def __init__(self, chosen: Collection[str], columns: Collection[str], order: ListOrder) -> None:
        self._order = order
        self._chosen = ESSENTIAL.union(chosen) if chosen else None
        self._columns = frozenset(columns)
        self._hidden = {"text", *_FACTS.keys() - self._columns}
        self._facts = dict(_FACTS)
        if chosen and "text" not in chosen and "text_diff" not in chosen:
            del self._facts["text_diff"]

    def shows(self, field: str) -> bool:
        return field not in self._hidden and (self._chosen is None or field in self._chosen)

    def of(self, row: Mapping[str, Any]) -> dict[str, Any]:
        record: dict[str, Any] = {"fields": self._fields(row)}
        if rank := self._order.place(row)[0]:
            record["file"] = min(rank, _LAST_FILE)
        unasked = getattr(row, "unasked", {})
        for name, kind in self._facts.items():
            value = unasked.get(name) if name in self._columns else known_value(row, name, kind)
            if value:
                record[name] = self._fields(value) if name == "previous" else value
        if "outcome" in row and row.get("change") != Change.REMOVED:
            record["verdict"] = verdict_of(row)
            if "previous" in record and is_newly_broken(row):
                record["newly_broken"] = True
            if row["outcome"] == Outcome.OK and (faults := list(_page_faults(row))):
                record["faults"] = faults
        return record

    def _fields(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            field: value if field in _WHOLE else _short(value)
            for field, value in values.items()
            if value not in (None, "", []) and self.shows(field)
        }


def _short(value: Any) -> Any:
    if type(value) is not str:
        if type(value) in (int, float) and abs(value) < _EXACT_IN_JAVASCRIPT:
            return value
        value = as_text(value)
    return value if len(value) <= MAX_LENGTH else f"{value[:MAX_LENGTH]}…"


def _page_faults(row: Mapping[str, Any]) -> Iterator[str]:
    """All but duplicate titles, which the script finds once it has every row."""
    title = row.get("title")
    if not title or row.get("title_source") in (TitleSource.H1, TitleSource.OG_TITLE):
        yield "missing"
    elif len(as_text(title)) > LONG_TITLE:
        yield "long"
    robots = row.get("meta_robots")
    if robots and not is_indexable(as_text(robots), canonical=None, url=None):
        yield "noindex"
