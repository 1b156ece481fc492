"""Rendering beside the rest of a crawl: other options, failures, and the browser's own life."""

import signal
from contextlib import suppress
from threading import Event

import psutil
import pytest

from tests.crawl.command import wait_until
from tests.crawl.sites import in_turn, page, reply, silence
from tests.render.pages import data, shell, shell_html

pytestmark = pytest.mark.usefixtures("browser")


def helpers_of(process):
    """Playwright's driver, then the browser, then the browser's own processes."""
    return psutil.Process(process.pid).children(recursive=True)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_store_sees_new_content_behind_an_unchanged_shell(crawl, serve):
    def app(request):
        code = "show(`<b>${await get('/news')}</b>`)"
        return reply(status=304) if request.headers["If-None-Match"] else shell(code, ETag='"1"')

    site = serve({"/": app, "/news": in_turn(data("Old"), data("New"))})
    options = {"render": "auto", "db": "rows.sqlite", "text": "markdown", "field.news": "b"}
    crawl([site.url], **options)
    (row,) = crawl([site.url], **options).rows
    assert (row["change"], row["text"], row["news"]) == ("changed", "**New**", "New")


def test_always_renders_a_whole_page_in_a_worker(crawl, serve):
    site = serve(page("Served", "Whole.<script>document.title = 'Run'</script>"))
    result = crawl([site.url, "mailto:nobody"], render="always", workers=2, text="none")
    assert (result.rows[0]["title"], result.rows[0]["notes"]) == ("Run", ["rendered"])


def test_a_page_that_hangs_or_crashes_keeps_its_plain_row(crawl, serve):
    fills_memory = "const all = []; for (;;) all.push(new Array(1e7).fill(0.5))"
    site = serve(
        {
            "/loops": shell("for (;;);"),
            "/crashes": shell(fills_memory),
            "/waits": shell("show('Loading...'); await get('/never')"),
            "/never": silence,
        }
    )
    urls = [f"{site.url}/{path}" for path in ("loops", "crashes", "waits")]
    result = crawl(urls, render="auto", settings=["DOWNLOAD_TIMEOUT=3"])
    assert result.column("notes") == [["needs_javascript"]] * 3
    assert "failed in the browser" in result.stderr


def test_a_crawl_survives_its_browser(crawl, serve):
    killed = Event()
    site = serve(
        {
            "/": shell("show(await get('/news'))"),
            "/news": lambda _: killed.wait(60) and data("News"),
        }
    )
    process = crawl.start([site.url], render="auto")
    wait_until(lambda: site.hits["/news"])
    helpers_of(process)[1].kill()
    killed.set()
    result = crawl.finish(process)
    assert (result.status, result.column("text")) == (0, ["News"]), result.stderr
    assert "The browser died" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_plain_pages_pass_waiting_ones_and_a_stop_leaves_no_browser(crawl, serve, how):
    """More shells than a host has room for, and more bytes than may wait to be parsed."""
    big = reply(shell_html("await get('/never')", f"<!--{' ' * 300_000}-->"))
    site = serve({"/never": silence, "/plain": page("Plain"), "*": big})
    shells = site.urls(140 if how == signal.SIGINT else 1)
    settings = ["TITLESPIDER_BROWSER_TABS=1", "DOWNLOAD_TIMEOUT=300"]
    process = crawl.start([*shells, f"{site.url}/plain"], render="auto", settings=settings)
    wait_until(lambda: site.hits["/plain"] and site.hits["/never"])
    helpers = helpers_of(process)
    assert len(helpers) > 2
    process.send_signal(how)
    result = crawl.finish(process)
    wait_until(lambda: not any(map(is_running, helpers)))
    if how == signal.SIGINT:
        assert "Plain" in result.column("title")
        assert "Traceback" not in result.stderr and "ERROR" not in result.stderr, result.stderr


def test_without_a_browser_or_playwright_nothing_is_fetched(crawl, serve, tmp_path):
    site = serve(page("Plain"))
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    assert "needs Chromium" in crawl.refusal([site.url], render="auto", env=nowhere)
    (tmp_path / "playwright.py").write_text(
        "raise ImportError"
    )  # found first, in the crawl's folder
    assert "titlespider[render]" in crawl.refusal([site.url], render="auto")
    assert not site.seen
    assert crawl([site.url]).column("title") == ["Plain"]
