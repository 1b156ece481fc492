"""Which fields of a row count as changed, and the optional fields that say so."""

from typing import Any, NamedTuple

import orjson

from titlespider.items import FIELD_NAMES, Outcome, Row
from titlespider.options import Options
from titlespider.store.changes import is_edit, text_diff
from titlespider.store.runs import Method

# Without `watch`, these are compared, and so is every field past the default row's.
_WATCHED = {"title", "text", "final_url", "h1", "description", "canonical", "meta_robots"}
OF_THE_REDIRECTS = ("redirects", "hops", "redirect_statuses")
# These can change while the page's bytes do not.
_OF_THE_RESPONSE = frozenset({"final_url", "meta_robots", *OF_THE_REDIRECTS})


class Known(NamedTuple):
    """What the file has on a URL: its page, and last of all its row in the last finished run."""

    id: int | None
    digest: bytes | None
    untold: str | None
    previous: str | None
    final_url: str | None
    etag: str | None
    last_modified: str | None
    title: str | None
    fields: str
    method: int
    from_public: bool | None
    outcome: str | None
    status: int | None

    def values(self) -> dict[str, Any]:
        """All but the text."""
        return {"title": self.title, "final_url": self.final_url, **orjson.loads(self.fields)}


class Comparison:
    def __init__(self, options: Options, methods: dict[int, Method]) -> None:
        self._watch = options.watch
        self._asked = options.added
        self._mode = options.page.text
        self._methods = methods

    def is_watched(self, name: str) -> bool:
        if self._watch:
            return name in self._watch
        return name in _WATCHED or name not in FIELD_NAMES

    def differing(self, row: Row, now: Known, known: Known, text: str | None) -> dict[str, Any]:
        """The earlier values of the watched fields that differ, of those that both fetches have.

        `text` is the earlier one.
        """
        before, after = known.values() | {"text": text}, now.values() | {"text": row["text"]}
        return {
            name: before[name]
            for name in filter(self.is_watched, row)
            if name in before and name in after and before[name] != after[name]
            if self._is_the_sites_doing(name, before[name], after[name], now, known)
        }

    def _is_the_sites_doing(
        self, name: str, was: Any, value: Any, now: Known, known: Known
    ) -> bool:
        """Rather than that of another selector, release or subclass."""
        then, today = self._methods[known.method], self._methods[now.method]
        if then.fields.get(name) != today.fields.get(name):
            return False
        is_same_release = then.release == today.release
        if name in _OF_THE_RESPONSE or (is_same_release and then.own_code == today.own_code):
            return True
        if known.etag and now.etag:
            return known.etag != now.etag
        if known.last_modified and now.last_modified:
            return known.last_modified != now.last_modified
        return is_same_release or is_edit(name, was, value, self._mode)

    def describe(self, row: Row, known: Known, previous: dict[str, Any]) -> None:
        """Offer `changed_fields`, `previous` and `text_diff`, given the page's earlier values."""
        answer = {"outcome": known.outcome, "status": known.status} if known.outcome else {}
        changed = [*(name for name, was in answer.items() if was != row[name]), *previous]
        if changed or "changed_fields" in self._asked:
            row.offer("changed_fields", changed, self._asked)
        if "text" in previous:
            row.offer("text_diff", text_diff(previous["text"], row["text"]), self._asked)
        if answer and row["outcome"] != Outcome.OK:
            previous = answer | ({"title": known.title} if known.title else {})
        elif "outcome" in changed or "status" in changed:
            previous = answer | previous
        if previous:
            row.offer("previous", previous, self._asked)
