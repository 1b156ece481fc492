"""The shortcuts in internals/ show a user's components what Scrapy's own code shows them."""

import json

import pytest

from tests.crawl.sites import after, endless, page, redirect, reply, silence

SCRAPYS_OWN = [
    'ADDONS={"titlespider.internals.signals.Signals": null}',
    "RESPONSE_MAX_ACTIVE_SIZE=1000000000",
    "STATS_CLASS=scrapy.statscollectors.MemoryStatsCollector",
]


def middleware(name, priority=595):
    return f"DOWNLOADER_MIDDLEWARES={json.dumps({f'tests.internals.observers.{name}': priority})}"


def observe(crawl, urls, *settings, observer="Observer"):
    result = crawl.attempt(urls, settings=[middleware(observer), *settings])
    return result, json.loads((result.folder / "observed.json").read_text())


def test_signals_and_middlewares_see_the_same_as_with_scrapys_own_code(serve, crawl):
    other = serve(page("Elsewhere"))
    site = serve({"/moved": redirect(f"{other.url}/end"), "/mute": lambda _: b"", "*": page("T")})
    names = ["page", "moved", "mute", "made", "delayed", "slot"]
    names += ["stopped", "raise", "bad-request", "bad-response"]
    urls = [f"{site.url}/{name}" for name in names]
    settings = ["ROBOTSTXT_OBEY=0", "RETRY_ENABLED=0"]
    result, ours = observe(crawl, urls, *settings)
    other_result, theirs = observe(crawl, urls, *settings, *SCRAPYS_OWN)
    assert all(module.startswith("titlespider.") for module in ours["classes"])
    assert all(module.startswith("scrapy.") for module in theirs["classes"])
    assert ours["events"] == theirs["events"]
    assert ours["responses"] == theirs["responses"] > 0
    assert ours["events"]["page"] == [
        "request_scheduled",
        "request_reached_downloader",
        "headers_received",
        "response_downloaded",
        f"left slot {site.address}",
        "response 200 after None",
        "response_received",
        "row ok T",
    ]
    assert f"left slot {other.address}" in ours["events"]["end"]
    assert "left slot chosen" in ours["events"]["slot"]
    assert "response 200 after [0.01]" in ours["events"]["delayed"]
    assert "response_downloaded" not in ours["events"]["stopped"]
    logged = "Error caught on signal handler"
    assert result.stderr.count(logged) == other_result.stderr.count(logged) == 6
    assert len(result.rows) == len(urls)


@pytest.mark.parametrize(
    "settings",
    [["DOWNLOAD_DELAY=0.05"], ["AUTOTHROTTLE_ENABLED=1", "AUTOTHROTTLE_START_DELAY=0"]],
)
def test_a_slot_with_a_delay_holds_its_requests(serve, crawl, settings):
    site = serve({"/robots.txt": after(0.1, reply("")), "*": after(0.02, page("T"))})
    _, observed = observe(crawl, site.urls(3), *settings, "DOWNLOAD_DELAY_JITTER=0")
    assert observed["delays"][site.address] > 0
    assert site.most_at_once == 1


def test_a_body_counts_while_it_lives_and_no_cycle_keeps_it(serve, crawl):
    routes = {
        "/big": page("T", "word " * 50_000),
        "/cut": page("T", length=9999),
        "/video": endless(reply(kind="video/mp4", length=False), b"\0" * 9999, pause=0),
        "/binary": reply(b"%PDF-1.7" + b"\0" * 9999),
        "/missing": page("T", status=404),
        "/wall": page("Just a moment...", status=403, cf_mitigated="challenge"),
    }
    site = serve(routes)
    result, observed = observe(crawl, [site.url + path for path in routes])
    assert result.column("outcome") == ["ok", "ok", "not_html", "not_html", "http_error", "blocked"]
    assert observed["most_bytes"] > 250_000
    assert observed["bytes_kept"] == 0


def test_an_abort_cancels_downloads_and_gives_them_no_row(serve, crawl):
    silent = serve(silence)

    def once_the_other_hangs(request):
        while not silent.pages and not request.site.closing.wait(0.01):
            pass
        return page("T")

    urls = [f"{silent.url}/a", f"{serve(once_the_other_hangs).url}/b"]
    result, observed = observe(crawl, urls, observer="Aborting")
    assert (result.status, observed["dropped"], result.column("url")) == (1, 1, urls[1:])


def test_a_middleware_that_still_takes_the_spider_gets_it(serve, crawl):
    site = serve(page("T"))
    result = crawl.attempt(site.urls(1), settings=[middleware("Deprecated")])
    assert result.column("outcome") == ["ok"]
    assert site.pages[0].headers["X-Spider"] == "titles"
