"""Our own output used as a list: which of its columns are results that a new run replaces."""

from collections.abc import Collection

from titlespider.items import DECLARED, FIELDS, Origin

# In a workbook, this follows a heading of ours that the user's table has too.
CRAWL_MARK = " (crawl)"
# A page's optional fields stay, as they cannot be told from a user's own "author" or "price".
_RESULTS = frozenset(FIELDS) | {
    name for name, field in DECLARED.items() if field.origin is not Origin.PAGE
}


def earlier_results(headings: Collection[str]) -> frozenset[str]:
    """The headings of those columns, and none if the table is not our output."""
    marked = {h.removesuffix(CRAWL_MARK): h for h in headings if h.endswith(CRAWL_MARK)}
    ours = {name: name for name in _RESULTS.intersection(headings)} | marked
    # A workbook has the URL column under the user's heading.
    has_urls = "url" in ours or {"final_url", "fetched_at"} <= ours.keys()
    is_output = has_urls and "outcome" in ours and len(ours) > 4
    return frozenset(ours.values()) - {"url"} if is_output else frozenset()
