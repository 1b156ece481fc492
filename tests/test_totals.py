"""From rows to the totals, the workbook's table and the terminal's summary."""

from pathlib import Path

import pytest

from tests.feeds.crawl import row
from tests.report.samples import failed, stats_for
from titlespider.extensions.summary import count_lines, next_steps
from titlespider.items import Note
from titlespider.options import Options, Render
from titlespider.stats import Totals
from titlespider.verdicts import verdict_of


def totals(rows, **stats):
    return Totals.of(stats_for(rows, **stats))


@pytest.mark.parametrize(
    ("verdict", "rows"),
    [
        ("working", [row(1), failed(1, 200, "not_html"), row(1, redirects=["http://a.test/"])]),
        ("working", [row(1, notes=["plain_http", "encoding_corrected", "rendered"])]),
        ("doubtful", [row(1, notes=[n]) for n in ("soft_404", "parked", "truncated", "framed")]),
        ("doubtful", [row(1, notes=["plain_http", n]) for n in ("login_page", "redirected_home")]),
        ("doubtful", [failed(1, 403), failed(1, 429), failed(1, 503, "blocked")]),
        ("doubtful", [failed(1, None, "robots_denied"), failed(1, 200, "unreadable")]),
        ("broken", [failed(1, 404), failed(1, 410), failed(1, 500), failed(1, None, "timeout")]),
        ("broken", [failed(1, None, o) for o in ("dns_error", "tls_error", "invalid_url")]),
    ],
)
def test_verdicts(verdict, rows):
    assert {verdict_of(each) for each in rows} == {verdict}


def test_the_table_has_the_whole_crawl():
    broke = failed(3, change="gone")
    broke.unasked = {"previous": {"outcome": "ok", "status": 200}}
    rows = [
        row(1, change="changed", redirects=["http://a.test/"]),
        row(2, change="new", notes=["soft_404"]),
        broke,
        failed(4, change="unchanged", previous={"outcome": "http_error", "status": 404}),
    ]
    stats = {"entries": 1300, "compared": True, "left_out": 2, "remarks": ["A bound was hit."]}
    assert totals(rows, **stats).table() == [
        ("Unfinished", "4 of 1,300 URLs were checked"),
        *[("URLs", 1300), ("Working", 1), ("Doubtful", 1), ("Broken", 2), ("Not checked", 1296)],
        *[("Redirected", 1), ("Outcome: ok", 2), ("Outcome: http_error", 2), ("Note: soft_404", 1)],
        *[
            (f"Since the last crawl: {change}", 1)
            for change in ("newly broken", "new", "changed", "unchanged", "gone")
        ],
        ("Rows left out, as asked", 2),
        ("Remark", "A bound was hit."),
    ]


def test_a_failure_after_the_last_row_is_unfinished():
    assert not totals([row(1)]).unfinished
    assert totals([row(1)], failure="Cannot write.").unfinished


def test_a_first_crawl_has_no_changes():
    first = totals([row(1, change="new"), failed(2, change="gone")])
    assert list(count_lines(first, 1)) == ["2 URLs in 1.0 s: 1 ok, 1 http_error"]


def test_own_and_removed_rows_are_no_entries():
    rows = [row(1), row(0), row(0), failed(0), row(7, change="removed", notes=["parked"])]
    assert list(count_lines(totals(rows, entries=1, compared=True), 1)) == [
        "1 URL in 1.0 s: 1 ok",
        "Rows of the spider's own requests: 3",
        "Changes: 1 removed",
    ]


def test_the_summary_counts_every_note_and_the_redirects():
    rows = [row(1, notes=[note], redirects=["http://a.test/"]) for note in Note]
    assert list(count_lines(totals(rows, remarks=["A bound was hit."]), 1))[1:] == [
        "Links: 5 working, 9 doubtful, 0 broken",
        f"Notes: {', '.join(f'1 {note}' for note in Note)}",
        "Redirected: 14",
        "A bound was hit.",
    ]


def steps(rows, **options):
    return list(next_steps(totals(rows), Options(urls="urls.txt", **options)))


def test_a_retry_is_named_for_failures_that_may_pass():
    passing = [failed(1, 503), failed(2, None, "timeout"), row(3, notes=["truncated"])]
    lasting = [failed(4), failed(5, None, "invalid_url"), failed(6, 503, "blocked")]
    assert steps(lasting) == []
    assert steps(passing + lasting, db=Path("crawl.sqlite")) == [
        "3 URLs may work on another try: run the same command with -a retry=failed"
    ]
    (without_db,) = steps(passing)
    assert "-a db=" in without_db and "-a retry=failed" in without_db


def test_rendering_is_named_until_it_is_on():
    shell = [row(1, notes=["needs_javascript"])]
    assert steps(shell) == ["1 URL cannot be read without JavaScript: add -a render=auto"]
    assert steps(shell, render=Render.AUTO) == []
