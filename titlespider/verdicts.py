"""What a row says to someone who checks links: it works, it needs a look, or it is broken."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Any

from titlespider.items import Note, Outcome


class Verdict(StrEnum):
    WORKING = auto()
    DOUBTFUL = auto()
    BROKEN = auto()


_DELIVERED = frozenset({Outcome.OK, Outcome.NOT_HTML})
# These tell how a page was read. Any other note doubts that it is the page asked for, whole.
HARMLESS_NOTES = frozenset(
    {
        Note.ENCODING_CORRECTED,
        Note.MOJIBAKE_REPAIRED,
        Note.PLAIN_HTTP,
        Note.SELECT_MISSED,
        Note.RENDERED,
    }
)
# The crawler was kept out, or could not read what came. A visitor may well see the page.
_UNSEEN = frozenset(
    {Outcome.BLOCKED, Outcome.ROBOTS_DENIED, Outcome.PRIVATE_ADDRESS, Outcome.UNREADABLE}
)
_KEPT_OUT_STATUSES = frozenset({401, 403, 407, 429, 451, 999})  # 999 is LinkedIn's answer to bots
_UNANSWERED = frozenset({Outcome.DNS_ERROR, Outcome.CONNECTION_ERROR, Outcome.TIMEOUT})
_PASSING_STATUSES = frozenset({408, 429, *range(500, 600)})
_OUTAGE_NOTES = frozenset({Note.ERROR_PAGE, Note.BLANK})
PASSING_NOTES = _OUTAGE_NOTES | {Note.TRUNCATED}
_SENT_AWAY = frozenset({Note.REDIRECTED_HOME, Note.LOGIN_PAGE})
_PERMANENT_REDIRECTS = frozenset({301, 308})


def verdict_of(row: Mapping[str, Any]) -> Verdict:
    outcome = row.get("outcome")
    if outcome in _DELIVERED:
        notes = row.get("notes")
        in_doubt = notes and not HARMLESS_NOTES.issuperset(notes)
        return Verdict.DOUBTFUL if in_doubt else Verdict.WORKING
    kept_out = outcome == Outcome.HTTP_ERROR and row.get("status") in _KEPT_OUT_STATUSES
    return Verdict.DOUBTFUL if kept_out or outcome in _UNSEEN else Verdict.BROKEN


def is_gone(row: Mapping[str, Any]) -> bool:
    return bool(row["outcome"] == Outcome.HTTP_ERROR and row["status"] in (404, 410))


def says_it_is_gone(row: Mapping[str, Any]) -> bool:
    """Whether the page means what a 404 means, though its status is a success."""
    return not {Note.SOFT_404, Note.PARKED}.isdisjoint(row.get("notes") or ())


def is_stand_in(row: Mapping[str, Any]) -> bool:
    """Whether the site showed something else for now, with a success status, as in an outage."""
    notes = row.get("notes") or ()
    if not _SENT_AWAY.isdisjoint(notes):
        statuses = known_value(row, "redirect_statuses", list) or ()
        if not _PERMANENT_REDIRECTS.issuperset(statuses):
            return True
    return not _OUTAGE_NOTES.isdisjoint(notes)


def is_worth_retrying(row: Mapping[str, Any]) -> bool:
    """Whether the row's failure is of a kind that often passes."""
    if row["outcome"] == Outcome.HTTP_ERROR:
        return row["status"] in _PASSING_STATUSES
    return row["outcome"] in _UNANSWERED or not PASSING_NOTES.isdisjoint(row["notes"] or ())


def is_newly_broken(row: Mapping[str, Any]) -> bool:
    """Whether it is broken, and the last crawl still got the page or file."""
    previous = known_value(row, "previous", dict) or {}
    return previous.get("outcome") in _DELIVERED and verdict_of(row) is Verdict.BROKEN


def known_value(row: Mapping[str, Any], name: str, kind: type) -> Any:
    """An optional field, which a row may know although nobody asked to export it.

    A value of another `kind` is a table's own column of that name.
    """
    value = row.get(name)
    return value if isinstance(value, kind) else getattr(row, "unasked", {}).get(name)
