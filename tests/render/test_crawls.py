"""Rendering beside the rest of a crawl: other options, failures, and the browser's own life."""

import signal
import sqlite3
from contextlib import closing, suppress

import psutil
import pytest

from tests.crawl.command import wait_until
from tests.crawl.sites import in_turn, page, silence
from tests.render.pages import data, shell

pytestmark = pytest.mark.usefixtures("browser")


def helpers_of(process):
    """Playwright's driver, then the browser, then the browser's own processes."""
    children = psutil.Process(process.pid).children()  # which may include a parser
    drivers = [each for each in children if "run-driver" in each.cmdline()]
    return [each for driver in drivers for each in (driver, *driver.children(recursive=True))]


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_always_in_a_worker_with_a_store_and_fields(crawl, serve):
    code = "<script>document.body.innerHTML = '<b>Run</b>'</script>"
    site = serve(page("Whole", f"Served.{code}", ETag='"1"'))
    urls = [site.url, "mailto:nobody"]
    options = {"db": "rows.sqlite", "text": "markdown", "field.bold": "b"}
    row = crawl(urls, render="always", workers=2, **options).rows[0]
    assert (row["text"], row["bold"], row["notes"]) == ("**Run**", "Run", ["rendered"])
    # A 304 would say nothing of what the scripts show.
    with closing(sqlite3.connect(crawl.folder / "rows.sqlite")) as db:
        assert db.execute("SELECT etag FROM pages WHERE title = 'Whole'").fetchall() == [(None,)]


def test_a_scripts_request_goes_before_the_hosts_waiting_pages(crawl, serve):
    app = shell("show(await get('/news'))")
    site = serve({"/": app, "/news": data("News")})
    site.routes["*"] = lambda _: site.closing.wait(0 if site.hits["/news"] else 2) or page("Slow")
    row = crawl([site.url, *site.urls(100)], render="auto").rows[0]
    assert row["text"] == "News"


def test_a_page_that_hangs_keeps_its_plain_row(crawl, serve):
    waits = shell("show('Loading...'); await get('/never')")
    site = serve({"/0": shell("for (;;);"), "/1": waits, "/never": silence})
    result = crawl(site.urls(2), render="auto", settings=["DOWNLOAD_TIMEOUT=1.5"])
    assert result.column("notes") == [["needs_javascript"]] * 2
    assert "failed in the browser" in result.stderr


def test_a_crawl_survives_its_browser_and_leaves_none_after_ctrl_c(crawl, serve):
    # More shells than a host has room for, and more bytes than may wait to be parsed.
    big = shell("show(await get('/news'))", f"<!--{' ' * 300_000}-->")
    news = in_turn(None, data("News"), None)
    site = serve({"*": big, "/plain": page("Plain"), "/news": lambda r: news(r) or silence(r)})
    settings = ["TITLESPIDER_BROWSER_TABS=1", "DOWNLOAD_TIMEOUT=300"]
    process = crawl.start([*site.urls(140), f"{site.url}/plain"], render="auto", settings=settings)
    wait_until(lambda: site.hits["/plain"] and site.hits["/news"])
    helpers = helpers_of(process)
    helpers[1].kill()
    wait_until(lambda: site.hits["/news"] == 3)
    helpers += helpers_of(process)
    process.send_signal(signal.SIGINT)
    result = crawl.finish(process)
    wait_until(lambda: not any(map(is_running, helpers)))
    assert result.column("title") == ["Shown", "Plain"]
    assert "The browser died" in result.stderr and "ERROR" not in result.stderr, result.stderr


def test_a_killed_crawl_leaves_no_browser(crawl, serve):
    site = serve({"/": shell("get('/never')"), "/never": silence})
    process = crawl.start([site.url], render="auto")
    wait_until(lambda: site.hits["/never"])
    helpers = helpers_of(process)
    assert len(helpers) > 2
    process.kill()
    crawl.finish(process)
    wait_until(lambda: not any(map(is_running, helpers)))


def test_without_a_browser_or_playwright_nothing_is_fetched(crawl, serve, tmp_path):
    site = serve(page("Plain"))
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    assert "needs Chromium" in crawl.refusal([site.url], render="auto", env=nowhere)
    (tmp_path / "playwright.py").write_text(
        "raise ImportError"
    )  # found first, in the crawl's folder
    assert ".[render]" in crawl.refusal([site.url], render="auto")
    assert not site.seen
    assert crawl([site.url]).column("title") == ["Plain"]
