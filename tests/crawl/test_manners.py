"""How hard a host is asked, and that it holds up no other."""

from itertools import pairwise

import pytest
from scrapy.http import Response

from tests.crawl.sites import after, in_turn, named_by_path, page, redirect, reply
from titlespider import __version__
from titlespider.middlewares.pacing import retry_after


def gaps(requests):
    return [second.at - first.at for first, second in pairwise(requests)]


@pytest.mark.parametrize("workers", [1, 3])
def test_four_at_a_time_even_when_many_hosts_redirect_to_one(serve, crawl, workers):
    target = serve(after(0.1, named_by_path))
    sources = [serve(redirect(f"{target.url}/from/{n}")) for n in range(12)]
    urls = [*target.urls(8), *(url for source in sources for url in source.urls(2))]
    assert set(crawl(urls, workers=workers).column("outcome")) == {"ok"}
    assert target.most_at_once == 4
    assert [request.path for request in target.seen].count("/robots.txt") == 1
    assert (
        target.seen[0].headers["User-Agent"]
        == f"Mozilla/5.0 (compatible; titlespider/{__version__})"
    )


def test_waits_are_obeyed_up_to_their_caps_and_hold_up_nobody(serve, crawl):
    def delaying(seconds):
        rules = reply(f"User-agent: *\nCrawl-delay: {seconds}", kind="text/plain")
        return serve({"/robots.txt": rules, "*": named_by_path})

    gentle, greedy, free = delaying(0.6), delaying(9999), serve(named_by_path)
    busy = serve(in_turn(reply(status=429, Retry_After=2), page("Later")))
    away = serve(reply(status=503, Retry_After=9999))
    urls = [*gentle.urls(4), *greedy.urls(4), busy.url, away.url, *free.urls(40)]
    caps = ["TITLESPIDER_MAX_CRAWL_DELAY=1", "CONCURRENT_REQUESTS=2", "DOWNLOAD_TIMEOUT=1"]
    outcomes = crawl(urls, settings=caps).column("outcome")
    assert outcomes == ["ok"] * 9 + ["http_error"] + ["ok"] * 40
    assert min(gaps(gentle.pages)) > 0.3
    assert min(gaps(greedy.pages)) > 0.7
    assert gaps(busy.pages)[0] >= 2
    assert len(away.pages) == 1
    assert free.pages[-1].at < busy.pages[-1].at


def test_only_what_may_pass_is_retried_and_a_busy_host_is_slowed(serve, crawl):
    site = serve({"/missing": reply(status=404), "/broken": reply(status=500)})
    busy = serve(in_turn(*[reply(status=503)] * 2, page("Back")))
    crawl([f"{site.url}/missing", f"{site.url}/broken", *busy.urls(6)])
    assert site.hits == {"/missing": 1, "/broken": 3}
    assert min(gaps(busy.pages[-3:])) > 0.05


def test_a_site_that_only_refuses_is_left_alone(serve, crawl):
    site = serve(reply(status=429, Retry_After=600))
    result = crawl(site.urls(300), settings=["TITLESPIDER_MAX_RETRY_AFTER=0.1"])
    assert result.column("outcome") == ["http_error"] * 300
    assert len(site.pages) < 20


def test_a_huge_slow_host_does_not_starve_those_after_it(serve, crawl):
    huge, small = serve(after(0.02, named_by_path)), serve(named_by_path)
    crawl([*huge.urls(300), *small.urls(5)])
    assert small.pages[-1].at < huge.pages[150].at


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("1.5", 1.5), ("Sat, 01 Jan 2000 00:00:30 GMT", 30), ("soon", None), ("-1", None)],
)
def test_retry_after(value, seconds):
    headers = {"Retry-After": value, "Date": "Sat, 01 Jan 2000 00:00:00 GMT"}
    assert retry_after(Response("http://a.test", headers=headers)) == seconds
