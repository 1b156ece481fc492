import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from tests.feeds.crawl import export, row
from titlespider.feeds.formats.report import ReportExporter

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
MARKUP = '</script><!--<script><img src=x onerror="window.ran = true">'
COUNT = 50_000
# Uses the report as a person would, and leaves what it saw in the document.
VISIT = """<script>
const refused = [];
addEventListener("securitypolicyviolation", event => refused.push(event.blockedURI));
addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const texts = selector => all(selector).map(node => node.textContent);
  const click = label => all("button").find(node => node.textContent.endsWith(label)).click();
  const lines = () => texts("td.line").map(Number);
  const after = (...labels) => { labels.forEach(click); return lines(); };
  const seen = {headline: texts("h1")[0], chips: texts(".chips button"), first: lines()};
  seen.titles = texts("td.title").slice(0, 7);
  all(".row").slice(0, 7).forEach(node => node.click());
  seen.details = texts("dd");
  seen.protocols = [...new Set(all("a").map(node => node.protocol))];
  seen.images = all("img").length;
  seen.next = after("›");
  seen.duplicate = after("Duplicate");
  seen.missing = after("Missing");
  seen.gone = after("Show all", "Gone");
  seen.descending = after("Show all", "Line", "Line");
  const search = document.querySelector("input");
  search.value = "PAGE 43210";
  search.dispatchEvent(new Event("input"));
  seen.searched = lines();
  seen.ran = Boolean(window.ran);
  seen.requests = [...refused, ...performance.getEntriesByType("resource").map(r => r.name)];
  document.documentElement.textContent = JSON.stringify(seen);
});
</script>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("needs chromium")
    folder = tmp_path_factory.mktemp("report")
    path = folder / "report.html"
    special = [
        row(1, title=MARKUP, canonical="javascript:window.ran = true", **{MARKUP: "own column"}),
        row(2, title="Twin", change="changed"),
        row(3, title="Twin"),
        row(4, title=None),
        row(5, title=None, outcome="http_error", detail="Not found.", change="gone"),
        row(6, title=None, outcome="invalid_url", url="javascript:alert(1)", detail="No URL."),
        row(7, title="Page 8", final_url="https://example.org/8"),
    ]
    with path.open("wb") as file:
        exporter = ReportExporter(file)
        exporter.start_exporting()
        for item in [*map(row, range(COUNT, 7, -1)), *special]:
            exporter.export_item(item)
        exporter.finish_exporting()
        file.write(VISIT.encode())
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder}/profile", "--dump-dom", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=180).stdout.decode()
    return json.loads(unescape(re.search(r"<html[^>]*>(.*)</html>", dom)[1]))


def test_counts(seen):
    assert seen["headline"] == "49,998 of 50,000 URLs gave a page"
    assert seen["chips"] == [
        *["49,998OK", "1HTTP error", "1Invalid URL"],
        *["1Missing", "2Duplicate"],
        *["1Changed", "1Gone"],
    ]


def test_rows_are_paged_in_list_order(seen):
    assert seen["first"] + seen["next"] == list(range(1, 401))


def test_titles_and_failures_are_called_out(seen):
    assert seen["titles"][2:] == ["Twinon 2 pages", "No title", "Not found.", "No URL.", "Page 8"]


def test_filter_sort_and_search(seen):
    assert (seen["duplicate"], seen["missing"], seen["gone"]) == ([2, 3], [4], [5])
    assert seen["descending"][:2] == [COUNT, COUNT - 1]
    assert seen["searched"] == [43210]


def test_page_text_stays_text(seen):
    assert seen["titles"][0] == MARKUP
    assert {MARKUP, "own column", "javascript:window.ran = true"} <= set(seen["details"])
    assert (seen["ran"], seen["images"], seen["protocols"]) == (False, 0, ["https:"])


def test_nothing_is_requested(seen):
    assert seen["requests"] == []


def test_full_text_and_unchosen_fields_are_left_out(tmp_path):
    item = row(1, text="the full text", h1="chosen", description="left out")
    page = export(tmp_path / "report.html", [item], fields=["h1", "text"]).read_text("utf-8")
    assert '"chosen"' in page
    assert "the full text" not in page
    assert "left out" not in page
