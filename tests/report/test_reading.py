"""What a reader sees, finds and downloads."""

import pytest

from tests.feeds.crawl import row
from tests.feeds.readers import read_csv
from tests.report.chromium import lines, texts
from tests.report.samples import failed, library, write_report
from titlespider.feeds.formats.csv import excel_cell
from titlespider.items import Change, Note, Outcome

MARKUP = '</script><!--<script><img src=x onerror="window.ran = true">'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    return write_report(path, library(), ["owner"], compared=True)


def chips(tab):
    return {label: int(n) for n, label in (t.split(" ", 1) for t in texts(tab, ".chips button"))}


def cell(tab, line, column):
    return texts(tab, f"td.{column}")[lines(tab).index(line)]


def pick(tab, *labels):
    for label in labels:
        tab.locator("#verdicts button, .chips button", has_text=label).first.dispatch_event("click")
    return lines(tab)


def test_the_first_screen_counts_a_pdf_as_working(visit, report):
    tab = visit(report)
    assert texts(tab, "h1, #verdicts b") == ["9 of 14 links work", "9", "2", "3"]
    assert texts(tab, "#subline")[0].startswith("example.org and 3 other sites · Crawled ")
    assert "May 2026" in texts(tab, "#subline")[0]
    assert cell(tab, 8, "verdict") == "Working Other file"
    assert pick(tab, "Broken") == [3, 9, 10]


def test_notes_and_redirects_stand_out(visit, report):
    tab = visit(report)
    assert cell(tab, 2, "verdict") == "Working"
    assert cell(tab, 5, "verdict") == "Doubtful Sent to home page Redirected"
    assert cell(tab, 6, "verdict") == "Working Wrong encoding label"
    assert cell(tab, 5, "url").endswith("\n301 → 302 → https://example.org/")
    tab.click("td.line >> text='5'")
    hops = "301 http://example.org/maps/1850\n302 https://example.org/maps/1850"
    assert hops in texts(tab, "dd")


def test_every_value_has_words_for_a_reader(visit, report):
    named = visit(report).evaluate("[OUTCOMES, NOTES, CHANGES].map(Object.keys)")
    assert list(map(set, named)) == [{*Outcome}, {*Note}, {*Change, "newly_broken"}]


def test_changes_come_with_the_value_before(visit, report):
    tab = visit(report)
    assert cell(tab, 3, "change") == "Newly broken\nWas: Web page, 200"
    assert cell(tab, 9, "change") == "Still broken"
    assert cell(tab, 4, "title") == "Opening hours from May\nWas: Opening hours"
    tab.click("td.line >> text='4'")
    assert "- Closed on Mondays\n+ Open every day" in texts(tab, "dd")
    assert pick(tab, "Newly broken") == [3]


def test_title_faults_count_a_title_that_an_h1_stood_in_for(visit, report):
    tab = visit(report)
    expected = {"Missing": [7], "Duplicate": [14, 15], "Too long": [13], "noindex": [12]}
    for label, found in expected.items():
        assert pick(tab, label) == found
        pick(tab, label)


def test_duplicates_stay_in_their_groups(visit, tmp_path):
    titles = ["Chapter 01", "Chapter 1", "Chapter 10", "Chapter 01", "Chapter 1", "Chapter 2"]
    rows = [row(line, title=title) for line, title in enumerate(titles, 1)]
    tab = visit(write_report(tmp_path / "report.html", rows), "#sort=title")
    assert lines(tab) == [1, 4, 2, 5, 6, 3]
    tab.click("#sort-line")
    assert pick(tab, "Duplicate") == [1, 4, 2, 5]
    assert texts(tab, ".group") == ["Chapter 01 on 2 pages", "Chapter 1 on 2 pages"]


def test_filters_combine_and_counts_heed_the_others(visit, report):
    tab = visit(report)
    assert pick(tab, "Broken", "Doubtful") == [3, 5, 9, 10, 11]
    assert pick(tab, "HTTP error") == [3, 9]
    assert chips(tab).items() >= {"Timeout": 1, "Web page": 1, "Unchanged": 1, "New": 0}.items()
    assert texts(tab, "#verdicts small")[::2] == ["0 in this view", "2 in this view"]
    tab.fill("#search", "summer")
    assert (lines(tab), chips(tab)["HTTP error"], chips(tab)["Timeout"]) == ([3], 1, 0)
    shown = ["Result: Broken", "Result: Doubtful", "Outcome: HTTP error", "Search: summer"]
    assert texts(tab, "#active .chip") == shown
    tab.reload()
    assert (lines(tab), texts(tab, "#active .chip")) == ([3], shown)


def test_on_n_pages_is_a_filter_that_shows_and_comes_off(visit, report):
    tab = visit(report, "#q=page%3D14")
    tab.click("text=on 2 pages")
    assert (lines(tab), texts(tab, "#active .chip")) == ([14, 15], ["Title: Catalogue"])
    assert (chips(tab)["Web page"], chips(tab)["HTTP error"]) == (2, 0)
    tab.click("#active .chip")
    assert len(lines(tab)) == 14


def test_back_keeps_the_search_box_and_the_table_in_step(visit, report):
    tab = visit(report)
    tab.type("#search", "staff")
    tab.goto("about:blank")
    tab.go_back()
    assert (tab.input_value("#search"), lines(tab)) == ("staff", [12])
    tab.go_back()
    tab.wait_for_selector("#active", state="hidden")
    assert (tab.input_value("#search"), len(lines(tab))) == ("", 14)


def test_a_mistyped_address_still_gives_a_table(visit, report):
    tab = visit(report, "#sort=nothing&page=99&column=constructor&%E0%A4")
    assert len(lines(tab)) == 14


def test_search_finds_what_the_table_shows_and_no_more(visit, report):
    tab = visit(report)
    expected = {
        "title": [7],  # "No title"
        "2026": [],
        "changed": [4],
        "CAFE": [7],
        "ru/новости": [6],
        "%D0%BD%D0%BE": [6],
        "404 events": [3, 9],
        "timeout": [10],
        "events team": [],
    }
    for words, found in expected.items():
        tab.fill("#search", words)
        assert lines(tab) == found, words
    tab.click("#choose")
    tab.check("text=owner")
    assert (lines(tab), texts(tab, "td.further")) == ([3, 9], ["Events team"] * 2)


def test_found_own_and_removed_rows(visit, tmp_path):
    rows = [
        row(0),
        failed(1, url="https://example.org/lost", depth=2, linked_from="https://example.org/b"),
        row(1, depth=0),
        row(9, title="Page 1", change="removed"),
    ]
    stats = {"entries": 2, "found": 1, "compared": True, "remarks": ["A bound was hit."]}
    tab = visit(write_report(tmp_path / "report.html", rows, **stats))
    assert texts(tab, "h1, #notices li") == [
        "1 of 2 links work",
        "The list has 1 link, and following links led to 1 more.",
        "A bound was hit.",
    ]
    assert texts(tab, "td.line") == ["1", "1", "9", "–"]
    assert texts(tab, "td.url")[1] == "https://example.org/lost\nLinked from https://example.org/b"
    assert texts(tab, "td.verdict")[2] == "No longer linked"
    assert chips(tab).items() >= {"Found by a link": 1, "Removed": 1, "Duplicate": 0}.items()


def test_page_text_stays_text(visit, tmp_path):
    columns = {MARKUP: "own column", "depth": "3 m", "__proto__": "odd"}
    rows = [
        row(1, title=MARKUP, canonical="javascript:window.ran = true", **columns),
        failed(2, None, "invalid_url", url="javascript:alert(1)"),
        row(3, url="https://example.org/%E2%80%AEfdp.exe"),
    ]
    tab = visit(write_report(tmp_path / "report.html", rows, columns, remarks=[MARKUP]))
    tab.click("td.line button")
    assert {MARKUP, "javascript:window.ran = true", *columns.values()} <= set(texts(tab, "dd"))
    assert MARKUP in texts(tab, "dt") and texts(tab, "#notices li") == [MARKUP]
    assert cell(tab, 3, "url") == rows[2]["url"]
    assert tab.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert set(tab.evaluate("[...document.links].map(link => link.protocol)")) == {"https:"}


def test_the_filtered_rows_download_as_a_csv_that_is_safe_in_excel(visit, tmp_path):
    cells = ["=1+1", " @SUM(A1)", "＋1+1", "\tx", "-5", "a;=1", ";-)", 'say "é",\nthen', "+x"] * 30
    rows = [failed(line, **{"=own": text}) for line, text in enumerate(cells, 2)]
    path = write_report(tmp_path / "report.html", [row(1), *rows], ["=own"])
    tab = visit(path, "#verdict=broken&sort=-line")
    with tab.expect_download() as download:
        tab.click("#download")
    data = download.value.path().read_bytes()
    assert data.startswith("\ufeffverdict,line,url,".encode())
    assert [each["'=own"] for each in read_csv(data)] == list(map(excel_cell, reversed(cells)))
