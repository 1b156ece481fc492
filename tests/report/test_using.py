"""The report on a phone and on paper, by mouse and keyboard, and in Firefox."""

import shutil

import pytest

from tests.crawl.command import wait_until
from tests.feeds.crawl import row
from tests.feeds.readers import read_csv
from tests.report.chromium import lines, texts
from tests.report.firefox import start_firefox
from tests.report.samples import library, write_report

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LONG_URL = f"https://example.org/{'collections/' * 40}item-16"
# How far anything sticks out of the window, and the narrowest title or URL.
MEASURE = """[
  Math.max(...[...document.querySelectorAll("body, td, td a")].flatMap(node =>
    [node.getBoundingClientRect().right - innerWidth, node.scrollWidth - node.offsetWidth])),
  Math.min(...[...document.querySelectorAll("td.title, td.url")].map(node => node.offsetWidth)),
]"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rows = [*library(), row(16, url=LONG_URL), *map(row, range(17, 42))]
    path = tmp_path_factory.mktemp("report") / "report.html"
    return write_report(path, rows, ["owner"], compared=True)


@pytest.fixture(scope="module")
def two_pages(tmp_path_factory):
    rows = [*library(), *map(row, range(16, 252))]
    return write_report(tmp_path_factory.mktemp("report") / "report.html", rows)


def focus(tab):
    return tab.evaluate("document.activeElement.id || document.activeElement.tagName")


def test_titles_and_urls_have_room_at_every_width(visit, report):
    tab = visit(report)
    for width, media in [*((w, "screen") for w in (320, 390, 600, 900, 1060)), (690, "print")]:
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        overflow, narrowest = tab.evaluate(MEASURE)
        assert overflow <= 0 and narrowest >= 220, (width, media)


def test_a_long_url_keeps_its_end(visit, report):
    link = visit(report).locator(f"a[href='{LONG_URL}']")
    assert link.inner_text().endswith("/item-16") and len(link.inner_text()) < 200


def test_paper_gets_every_filtered_row_in_dark_ink(visit, two_pages):
    tab = visit(two_pages, "#verdict=working", color_scheme="dark")
    ink = "getComputedStyle(document.body).color"
    assert (tab.evaluate(ink), len(lines(tab))) == ("rgb(230, 234, 240)", 200)
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (tab.evaluate(ink), len(lines(tab))) == ("rgb(27, 36, 48)", 245)
    assert tab.is_visible("text=Result: Working") and not tab.is_visible("#search")


def test_a_row_opens_while_text_is_selected_but_not_by_selecting(visit, report):
    tab = visit(report)
    box = tab.locator("td.title bdi").first.bounding_box()
    tab.mouse.move(box["x"] + 1, box["y"] + 8)
    tab.mouse.down()
    tab.mouse.move(box["x"] + 100, box["y"] + 8)
    tab.mouse.up()
    assert tab.evaluate("String(getSelection())") and not texts(tab, ".more")
    tab.locator("td.line button").nth(1).click()
    assert tab.evaluate("String(getSelection())") and len(texts(tab, ".more")) == 1
    tab.locator("td.status").first.click()
    assert len(texts(tab, ".more")) == 2


def test_focus_does_not_slip_under_the_toolbar(visit, report):
    tab = visit(report)
    tab.locator("td.line button").nth(15).focus()
    tab.evaluate("scrollBy(0, document.activeElement.getBoundingClientRect().top - 70)")
    for _ in range(3):
        tab.keyboard.press("Shift+Tab")
        tab.wait_for_function("""() => {
          const { x, y } = document.activeElement.getBoundingClientRect();
          return document.elementFromPoint(x + 2, y + 2) === document.activeElement;
        }""")


def test_focus_is_never_dropped(visit, two_pages):
    tab = visit(two_pages)
    steps = [
        ("#next-below", "next"),  # to the last page
        ("#previous", "previous"),  # to the first
        ("#sort-title", "sort-title"),
        ("button.flag", "range"),
        ("#active .control", "range"),
    ]
    for pressed, focused in steps:
        tab.press(pressed, "Enter")
        assert focus(tab) == focused, pressed


def test_fifty_thousand_rows_are_paged_sorted_and_searched(visit, tmp_path):
    tab = visit(write_report(tmp_path / "report.html", list(map(row, range(50_000, 0, -1)))))
    assert texts(tab, "h1") == ["50,000 of 50,000 links work"]
    first = lines(tab)
    tab.dispatch_event("#next", "click")
    assert first + lines(tab) == list(range(1, 401))
    tab.dispatch_event("#sort-line", "click")
    assert lines(tab)[:2] == [50_000, 49_999]
    tab.fill("#search", "PAGE 43210")
    assert lines(tab) == [43210]


@pytest.mark.skipif(not FIREFOX, reason="needs firefox")
def test_in_firefox(report, tmp_path):
    with start_firefox(FIREFOX, tmp_path) as firefox:
        firefox.send("Navigate", url=report.as_uri())
        assert firefox.texts("h1") == ["35 of 40 links work"]
        firefox.click("#verdicts .bad")
        firefox.type("#search", "events")
        assert firefox.texts("td.line") == ["3", "9"]
        firefox.click("#download")
        saved = tmp_path / "links.csv"
        data = wait_until(lambda: saved.exists() and saved.read_bytes())
        assert [each["owner"] for each in read_csv(data)] == ["Events team"] * 2
        firefox.send("Back")
        wait_until(lambda: firefox.texts("td.line") == ["3", "9", "10"])
        assert firefox.evaluate("document.getElementById('search').value") == ""
        firefox.send("SetWindowRect", width=500, height=800)
        overflow, narrowest = firefox.evaluate(MEASURE)
        assert overflow <= 0 and narrowest >= 220
