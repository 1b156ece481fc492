"""What the report's file holds. tests/report has what a browser makes of it."""

from tests.feeds.crawl import export, row
from tests.report.samples import failed, knowing, write_report


def test_full_text_and_unchosen_fields_are_left_out(tmp_path):
    before = {"text": "the earlier text", "description": "was left out", "h1": "was chosen"}
    item = row(1, text="the full text", h1="chosen", description="left out")
    knowing(item, previous=before, text_diff="+ the full text")
    page = export(tmp_path / "report.html", [item], fields=["h1"]).read_text("utf-8")
    assert '"chosen"' in page and '"was chosen"' in page
    assert not any(words in page for words in ("the full text", "the earlier text", 'left out"'))


def test_long_values_are_cut_but_urls_are_not(tmp_path):
    url = f"https://example.org/{'a' * 3000}"
    item = row(1, url=url, final_url=url, redirects=[url], h1="b" * 3000, text="the full text")
    page = export(tmp_path / "report.html", [item]).read_text("utf-8")
    assert page.count(url) == 3 and f'"{"b" * 2000}…"' in page and "the full text" not in page


def test_the_totals_show_without_javascript(tmp_path):
    page = write_report(tmp_path / "report.html", [row(1), failed(2)]).read_text("utf-8")
    assert "<noscript><dl><dt>URLs<dd>2<dt>Working<dd>1<dt>Doubtful<dd>0<dt>Broken<dd>1" in page
