"""What the first screen says of real crawls, whole or not."""

import signal

from tests.crawl.command import wait_until
from tests.crawl.sites import named_by_path, page, redirect, reply, silence
from tests.feeds.crawl import row, run_program
from tests.feeds.test_failing_outputs import posix_only, size_limit
from tests.report.chromium import lines, texts
from tests.report.samples import write_report

REPORT = ("-O", "report.html")


@posix_only
def test_a_stopped_crawl_and_its_export_are_unfinished(serve, crawl, visit):
    quick, stuck = serve(named_by_path), serve(silence)
    process = crawl.start([*quick.urls(3), *stuck.urls(2)], *REPORT, db="crawl.sqlite")
    rows = crawl.folder / "out.jsonl"
    wait_until(lambda: rows.exists() and rows.read_text().count("\n") == 3)
    process.send_signal(signal.SIGINT)
    assert crawl.finish(process).status == 1
    assert crawl.attempt(output=("-O", "export.html"), db="crawl.sqlite").status == 1
    for name in ("report.html", "export.html"):
        tab = visit(crawl.folder / name)
        assert texts(tab, "h1") == ["Unfinished: 3 of 5 links checked"]
        assert texts(tab, "#notices li") == ["The crawl did not finish, with 2 links not checked."]


def test_several_lists_are_named_and_stay_apart(serve, crawl, visit):
    site = serve(named_by_path)
    for name in "za":
        (crawl.folder / f"{name}.txt").write_text(f"{site.url}/{name}1\n{site.url}/{name}2")
    crawl(f"{crawl.folder}/z.txt\n{crawl.folder}/a.txt", *REPORT)
    tab = visit(crawl.folder / "report.html")
    assert texts(tab, "td.title") == ["/z1", "/z2", "/a1", "/a2"]
    assert texts(tab, "#subline")[0].startswith("z.txt, a.txt")
    assert str(crawl.folder) not in (crawl.folder / "report.html").read_text()


@posix_only
def test_a_failed_write_is_unfinished(tmp_path, visit):
    path = tmp_path / "report.html"
    rows = [row(line, description="x" * 1900) for line in range(1, 301)]
    prelude = f"""{size_limit(200_000)}
from scrapy.statscollectors import StatsCollector
StatsCollector.open_spider = lambda self: self.set_value("titlespider/entries", 300)"""
    assert run_program(rows, {str(path): {}}, prelude).returncode == 1
    tab = visit(path)
    assert 0 < len(lines(tab)) < 100
    assert texts(tab, "h1") == [f"Unfinished: {len(lines(tab))} of 300 links in this file"]


def test_a_file_cut_by_a_kill_opens_and_is_unfinished(tmp_path, visit):
    path = write_report(tmp_path / "report.html", [row(1), row(2), row(3)])
    path.write_bytes(path.read_bytes().partition(b"Page 3")[0])
    tab = visit(path)
    assert (texts(tab, "h1"), lines(tab)) == (["Unfinished: 2 of 3 links in this file"], [1, 2])


def test_a_first_crawl_that_keeps_only_errors(serve, crawl, visit):
    routes = {
        "/missing": reply(status=404),
        "/file": reply(b"%PDF-1.7", kind="application/pdf"),
        "/old": redirect("/new"),
        "/private": reply(status=403),
        "*": page("Home"),
    }
    site = serve(routes)
    urls = [site.url + path for path in ("/", "/missing", "/file", "/old", "/private")]
    result = crawl(urls, *REPORT, keep="http_error", db="crawl.sqlite")
    assert "Links: 3 working, 1 doubtful, 1 broken" in result.stderr
    tab = visit(crawl.folder / "report.html")
    assert (texts(tab, "h1"), lines(tab)) == (["3 of 5 links work"], [2, 5])
    assert texts(tab, "#verdicts b") == ["3", "1", "1"]
    assert texts(tab, "#notices li") == [
        "The totals are of the whole crawl. The table leaves out 3 of its 5 rows, as asked."
    ]
    assert texts(tab, "#subline")[0].startswith("urls.txt · Crawled ")
    assert "Gone" not in texts(tab, "body")[0] and not texts(tab, ".change")
    assert str(crawl.folder) not in (crawl.folder / "report.html").read_text("utf-8")
