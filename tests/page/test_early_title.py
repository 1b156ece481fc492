"""When the start of a download is enough for the fields that are needed."""

import pytest

from tests.page.served import arrive, served
from titlespider.items import FIELD_NAMES, TextMode
from titlespider.page import PageOptions, title_is_certain

PROSE = "<p>Words and more words, as many as it takes to fill a line.</p>" * 200
CODE = "<script>" + "x = 1;" * 3000 + "</script>"
TITLE = PageOptions(TextMode.NONE, needed=frozenset({"url", "title"}))
ROW = PageOptions(TextMode.NONE)


@pytest.mark.parametrize(
    ("start", "for_title", "for_row"),
    [
        (f"<title>Tea</title><h1>Tea</h1>{PROSE}", True, True),
        (f"<title>Tea</title>{PROSE}", True, False),
        (f"<title>Tea</title>{PROSE}<h1>Gre", True, False),
        (f"<title>Tea</title><h1><img src=logo></h1>{PROSE}", True, False),
        (f"<title>Tea</title><h1>Tea</h1><p>Hi{CODE}", False, False),
        (f"<title> </title><h1>Tea</h1>{PROSE}", False, False),
        (f"<svg><title>Icon</title></svg>{PROSE}", False, False),
        (f"{PROSE}<title>Te", False, False),
        (f"<title>Tea</title><nav>{PROSE}</nav>", False, False),
    ],
    ids=range(9),
)
def test_certainty(start, for_title, for_row):
    certain = [title_is_certain(start.encode(), served(), each) for each in (TITLE, ROW)]
    assert certain == [for_title, for_row]


@pytest.mark.parametrize(
    ("options", "certain"),
    [
        (PageOptions(), False),
        (PageOptions(needed=FIELD_NAMES - {"text"}), True),
        (PageOptions(TextMode.NONE, add=("words",)), False),
        (PageOptions(TextMode.NONE, add=("author",)), False),
        (PageOptions(TextMode.NONE, add=("title_length",)), True),
        (PageOptions(TextMode.NONE, own=(("cost", ".cost"),)), False),
    ],
)
def test_other_fields_may_need_the_rest(options, certain):
    start = f"<title>Tea</title><h1>Tea</h1>{PROSE}".encode()
    assert title_is_certain(start, served(), options) == certain


@pytest.mark.parametrize("options", [TITLE, ROW], ids=["title", "row"])
@pytest.mark.parametrize(
    ("html", "final", "stops"),
    [
        (f"<title>Café</title><h1>Thé</h1>{PROSE}", "/", True),
        (f"<!--{PROSE}--><title></title>{PROSE}<title>Late</title><h1>T</h1>{PROSE}", None, True),
        (f"<title>Tea</title>{PROSE}<h1>Page not found</h1>{PROSE}", None, True),
        (f"<title>Tea</title><nav>{PROSE}</nav><h1>Page not found</h1>{CODE}", None, False),
        (f"<title>Please wait</title><body>Hi{CODE}<script>_cf_chl_opt</script>", None, False),
        (f"<title>Tea</title><h1>Tea</h1>{PROSE}<input type=password>", "/login", False),
        (f"<title>Tea</title><h1>Tea</h1>{CODE}<script>location='/end'</script>", None, False),
        (f"<title>Tea</title><h1>Tea</h1>{CODE}<iframe src=/tea></iframe>", None, False),
    ],
    ids=["plain", "late", "late heading", "menu", "challenge", "login", "stub", "frame"],
)
def test_a_certain_prefix_reads_like_the_whole(html, final, stops, options):
    def seen(source):
        page = arrive(source, "/tea", final, options)
        h1 = page.h1 if "h1" in options.needed else None
        return page.outcome, page.notes, page.refresh, page.title, h1

    starts = [html[:size] for size in range(0, len(html), 997)]
    certain = [s for s in starts if title_is_certain(s.encode(), served("/tea", final), options)]
    assert bool(certain) == stops
    for start in certain:
        assert seen(start) == seen(html)


def test_a_heading_waits_for_its_encoding():
    start = f"<title>Tea</title><h1>Thé</h1>{PROSE}".encode("cp1252")
    assert title_is_certain(start, served(), TITLE)
    assert not title_is_certain(start, served(), ROW)
