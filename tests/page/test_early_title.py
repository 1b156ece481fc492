"""When the start of a download is enough for the title."""

import pytest

from titlespider import read_page
from titlespider.page import PageOptions, Served, title_is_certain

UTF8 = "text/html; charset=utf-8"
PROSE = "<p>Words and more words.</p>" * 600
CODE = "<script>" + "x = 1;" * 3000 + "</script>"


@pytest.mark.parametrize(
    ("start", "certain"),
    [
        (f"<title>Tea</title>{PROSE}", True),
        (f"<title>Tea</title><body><p>Hi{CODE}", True),
        (f"<title>Tea</title>{CODE}", False),
        (f"<title> </title><h1>Tea</h1>{PROSE}", False),
        (f"<svg><title>Icon</title></svg>{PROSE}", False),
        (f"{PROSE}<title>Te", False),
        (f"<title>Just a moment...</title><body>Wait{CODE}", False),
        (f"<title>Tea</title><body><div id=root></div>{CODE}", False),
    ],
    ids=range(8),
)
def test_certainty(start, certain):
    assert title_is_certain(start.encode(), Served(None, UTF8), PageOptions()) == certain


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Café</title><body>{PROSE}",
        f"<!--{PROSE}<title>No</title>--><title></title>{PROSE}<title>Late one</title>{PROSE}",
        f"<title>Please wait</title><body>Hi{CODE}<script>_cf_chl_opt</script>",
    ],
    ids=["plain", "late", "challenge"],
)
def test_a_certain_prefix_reads_like_the_whole(html):
    body = html.encode()
    whole = read_page(body, UTF8, text="none")
    certain = [
        n
        for n in range(0, len(body), 997)
        if title_is_certain(body[:n], Served(None, UTF8), PageOptions())
    ]
    assert bool(certain) == (whole.outcome == "ok")
    for size in certain:
        part = read_page(body[:size], UTF8, text="none")
        assert (part.title, part.outcome) == (whole.title, whole.outcome)
