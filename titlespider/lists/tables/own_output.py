"""Our own output used as a list: the results that a new run replaces, and the cells we changed."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Iterable, Sequence

from titlespider.items import DECLARED, FIELDS, Origin, Outcome
from titlespider.lists.cells import TableRow

# In a workbook, this follows a heading of ours that the user's table has too.
CRAWL_MARK = " (crawl)"
# A page's optional fields stay, as they cannot be told from a user's own "author" or "price".
_RESULTS = frozenset(FIELDS) | {
    name for name, field in DECLARED.items() if field.origin is not Origin.PAGE
}
_ONLY_OURS = frozenset({"final_url", "fetched_at"})  # headings that a user would hardly choose


def earlier_results(headings: Collection[str]) -> frozenset[str]:
    """The headings of those columns, and none if they are not like those of our output."""
    marked = {h.removesuffix(CRAWL_MARK): h for h in headings if h.endswith(CRAWL_MARK)}
    ours = {name: name for name in _RESULTS.intersection(headings)} | marked
    # A workbook has the URL column under the user's heading.
    has_urls = "url" in ours or ours.keys() >= _ONLY_OURS
    is_output = has_urls and "outcome" in ours and len(ours) > 4
    return frozenset(ours.values()) - {"url"} if is_output else frozenset()


def certain_results(headings: Sequence[str], rows: Iterable[TableRow] = ()) -> frozenset[str]:
    """The same, but none for a user's own table that has a "status", "notes" and an "outcome"."""
    results = earlier_results(headings)
    if "outcome" in results and results.isdisjoint(_ONLY_OURS):
        column = headings.index("outcome")
        outcomes = {row.text(column) for row in rows} - {""}
        if not (outcomes and outcomes.issubset(Outcome)):
            return frozenset()
    return results


def is_protected(data: bytes, headings: Sequence[str]) -> bool:
    """Whether this is our CSV for Excel, which has apostrophes. Plain CSV has no BOM."""
    has_mark = data.startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE))
    return has_mark and bool(certain_results(headings))
