"""A visit that has ended -> its row."""

import time
from functools import lru_cache

from scrapy.http import Headers

from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Finds, Visit, content_type_of, header_values
from titlespider.items import FIELDS, Note, Outcome, Row
from titlespider.lists.passwords import mask_passwords
from titlespider.options import Options
from titlespider.page import Page, Served
from titlespider.verdicts import is_gone, is_stand_in

_PAGE_FIELDS = tuple(name for name in FIELDS if name in Page.__annotations__ and name != "notes")


def served(url: str, headers: Headers, visit: Visit | None) -> Served:
    """What `page/` needs to know of a response."""
    return Served(
        url,
        content_type_of(headers),
        robots_tags=tuple(header_values(headers, "X-Robots-Tag")),
        link=", ".join(header_values(headers, "Link")) or None,
        redirected_from=visit.redirects[0] if visit and visit.redirects else None,
    )


def note_links(row: Row, page: Page, visit: Visit, *, from_public: bool) -> None:
    """Tell the frontier of the page's links, and the store whether a stranger chose them."""
    row.from_public = from_public
    if visit.way:
        links = page.added.get("links")
        is_whole = links is not None and Note.TRUNCATED not in visit.notes and not is_stand_in(row)
        visit.finds = Finds(visit.url, list(links or ()), row.from_public, is_whole)


class Rows:
    def __init__(self, options: Options) -> None:
        self._blank = dict.fromkeys(options.row_fields)
        self._added = options.added

    def of_page(self, visit: Visit, page: Page) -> Row:
        row = self._of_fetch(visit)
        for name in _PAGE_FIELDS:
            row[name] = getattr(page, name)
        row["notes"] += page.notes
        for name, value in page.added.items():
            row.offer(name, value, self._added)
        return self._finished(row, visit)

    def of_failure(self, visit: Visit, failure: NoPage) -> Row:
        row = self._of_fetch(visit)
        row["outcome"], row["detail"] = failure.outcome, failure.detail
        if visit.redirects and failure.outcome is not Outcome.REDIRECT_ERROR:
            row["detail"] += f" This was after a redirect to {mask_passwords(visit.url)[:200]}"
        elif not visit.redirects and failure.outcome is Outcome.INVALID_URL:
            row["fetched_at"] = None
        if "indexable" in self._added:
            row["indexable"] = False
        if visit.way and (failure.outcome is Outcome.NOT_HTML or is_gone(row)):
            visit.finds = Finds(visit.url, [], from_public=True)  # so no earlier links stand in
        return self._finished(row, visit)

    def _of_fetch(self, visit: Visit) -> Row:
        answered = visit.status is not None or visit.entry.path is not None
        row = Row(self._blank)
        row["line"], row["url"], row["status"] = visit.entry.line, visit.entry.url, visit.status
        row["notes"] = list(visit.notes) if answered else []
        row["final_url"] = visit.url if answered else None
        row["redirects"] = list(map(mask_passwords, visit.redirects))
        row["content_type"] = visit.content_type
        row["fetched_at"] = _timestamp(int(time.time()))
        if visit.redirects or self._added:
            row.offer("hops", len(visit.redirects), self._added)
            row.offer("redirect_statuses", visit.redirect_statuses, self._added)
        if visit.way:
            row.update(visit.way.fields)
        elif "depth" in self._added:
            row["depth"] = 0
        row.update(visit.entry.columns)
        return row

    def _finished(self, row: Row, visit: Visit) -> Row:
        """Plain strings for the enums, which not every feed format can write, and no password."""
        for name in ("outcome", "encoding_source", "title_source"):
            row[name] = row[name] and str(row[name])
        row["notes"] = list(dict.fromkeys(map(str, row["notes"])))
        # A page can only repeat a password that it was sent.
        usual = ("url", "detail", "final_url", "canonical", *visit.entry.columns)
        for name in row if visit.logins else usual:
            if isinstance(value := row[name], str) and "@" in value:
                row[name] = mask_passwords(value)
        return row


@lru_cache(maxsize=1)
def _timestamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
