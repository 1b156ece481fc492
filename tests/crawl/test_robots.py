"""robots.txt when it is busy, broken, moved or cached. test_responses.py has the plain cases."""

from itertools import pairwise

from tests.crawl.network_stubs import stub
from tests.crawl.sites import after, in_turn, named_by_path, redirect, reply

RULES = reply("User-agent: *\nDisallow: /1", kind="text/plain")


def robots_requests(site):
    """Without the HEAD by which a crawl may check its own network after a failure."""
    return [seen for seen in site.seen if (seen.method, seen.path) == ("GET", "/robots.txt")]


def test_nothing_is_fetched_until_it_has_been_read(serve, crawl):
    def site(robots):
        return serve({"/robots.txt": robots, "*": named_by_path})

    busy = site(in_turn(reply(status=429, Retry_After=1), RULES))
    broken, away = site(reply(status=500)), site(reply(status=503, Retry_After=9999))
    hangs_up, forbidden = site(lambda request: None), site(reply(status=403))
    leads_there = serve(redirect(f"{broken.url}/on"))
    urls = [*busy.urls(2), *broken.urls(6), away.url, hangs_up.url, leads_there.url, forbidden.url]
    rows = crawl(urls).rows
    assert [(row["outcome"], row["status"]) for row in rows] == [
        ("ok", 200),
        ("robots_denied", None),
        *[("http_error", 500)] * 6,
        ("http_error", 503),
        ("connection_error", None),
        ("http_error", 500),
        ("ok", 200),
    ]
    assert all("robots.txt" in row["detail"] for row in rows[1:-1])
    assert f"after a redirect to {broken.url}/on" in rows[-2]["detail"]
    assert broken.pages == away.pages == hangs_up.pages == []
    first, second = robots_requests(busy)
    assert second.at - first.at >= 1
    assert len(robots_requests(away)) == 1


def test_one_that_has_moved_is_read_once_for_both_sites(serve, crawl):
    new = serve({"/robots.txt": RULES, "*": named_by_path})
    old = serve(dict.fromkeys(["/robots.txt", "*"], lambda seen: redirect(new.url + seen.path)))
    old.routes["/2"] = redirect(f"{new.url}/1")
    assert crawl(old.urls(3)).column("outcome") == ["ok", "robots_denied", "robots_denied"]
    assert len(robots_requests(new)) == 1


def test_one_that_many_sites_redirect_to_is_fetched_once_and_a_loop_is_none(serve, crawl):
    def moved_to(url):
        return serve({"/robots.txt": redirect(url), "*": named_by_path})

    shared = serve({"/rules": after(0.2, RULES)})
    broken = serve({"/rules": in_turn(reply(status=500), RULES)})
    first = moved_to("")
    second = moved_to(f"{first.url}/robots.txt")
    first.routes["/robots.txt"] = redirect(f"{second.url}/robots.txt")
    sites = [moved_to(f"{site.url}/rules") for site in [shared] * 12 + [broken]]
    result = crawl([f"{site.url}/1" for site in (*sites, first, second)])
    assert result.column("outcome") == ["robots_denied"] * 13 + ["ok"] * 2
    assert len(shared.seen) == 1


def test_one_that_breaks_off_is_fetched_again(serve, crawl):
    site = serve({"/robots.txt": in_turn(RULES[:-5], RULES), "*": named_by_path})
    assert crawl(site.urls(2)).column("outcome") == ["ok", "robots_denied"]


def test_a_crawl_delay_lasts_as_long_as_the_rules(serve, crawl):
    rules = reply("User-agent: *\nCrawl-delay: 0.4", kind="text/plain")
    gentle, between = serve({"/robots.txt": rules, "*": named_by_path}), serve(named_by_path)
    late = serve(after(1.2, redirect(gentle.url)))
    urls = [gentle.url, serve(after(0.6, redirect(between.url))).url, *late.urls(3)]
    crawl(urls, settings=[stub("FewHostsRemembered")])
    assert min(second.at - first.at for first, second in pairwise(gentle.pages)) > 0.2


def test_large_ones_are_obeyed_when_they_no_longer_fit_in_memory(serve, crawl):
    def site(number):
        lines = "".join(f"Disallow: /{number}-{n}-{'x' * 200}\n" for n in range(2200))
        rules = reply(f"User-agent: *\n{lines}Disallow: /1\nAllow: /10", kind="text/plain")
        return serve({"/robots.txt": rules, "*": named_by_path})

    urls = [url for number in range(7) for url in site(number).urls(12)]
    denied = [row["url"].rpartition("/")[2] for row in crawl(urls).rows if row["outcome"] != "ok"]
    assert denied == ["1", "11"] * 7


def test_the_cache_does_not_keep_a_site_closed(serve, crawl):
    site = serve({"/robots.txt": in_turn(reply(status=500), RULES), "*": named_by_path})
    settings = ["HTTPCACHE_ENABLED=1", "RETRY_TIMES=0"]
    assert crawl([site.url], settings=settings).column("outcome") == ["http_error"]
    assert crawl(site.urls(2), settings=settings).column("outcome") == ["ok", "robots_denied"]
