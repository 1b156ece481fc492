"""A fault of our own network is never written down as a site's."""

from collections import Counter
from ipaddress import ip_address

import pytest

from tests.crawl.network_stubs import stub
from tests.crawl.sites import after, named_by_path, page, redirect, reply
from titlespider.middlewares.probes import has_route

DOWN = "the network seems to be down"


class Network:
    """Hangs up on everything, from a given answer until it has had so many probes."""

    def __init__(self, serve, *, answers, probes):
        self._serve, self.answers, self.probes = serve, answers, probes

    def site(self, when_down=None):
        def through(answer):
            def route(request):
                if self.answers <= 0 < self.probes:
                    self.probes -= request.method == "HEAD"
                    return when_down if request.path != "/robots.txt" else None
                self.answers -= 1
                return answer(request)

            return after(0.02, route)

        robots = through(lambda request: reply(status=404))
        return self._serve({"/robots.txt": robots, "*": through(named_by_path)})


def test_an_outage_costs_no_page_and_cuts_none(serve, crawl, closed_port):
    network = Network(serve, answers=20, probes=4)
    sites = [network.site(), network.site(), network.site(page("Half", length=9999))]
    urls = [url for site in sites for url in site.urls(20)]
    result = crawl([*urls, f"http://127.0.0.1:{closed_port}/"])
    assert result.column("outcome") == ["ok"] * 60 + ["connection_error"]
    assert not any(result.column("notes"))
    assert DOWN in result.stderr and "The network is back" in result.stderr
    assert max(site.most_at_once for site in sites) <= 4


def test_an_outage_that_lasts_stops_the_crawl_so_that_it_can_go_on_later(serve, crawl):
    network = Network(serve, answers=12, probes=10**6)
    urls = [url for _ in range(3) for url in network.site().urls(10)]
    stopped = crawl.attempt(urls, db="crawl.sqlite", settings=["TITLESPIDER_MAX_OUTAGE=1"])
    assert stopped.status != 0 and "check the network" in stopped.stderr
    assert set(stopped.column("outcome")) == {"ok"} and len(stopped.rows) < 30
    network.probes = 0
    assert crawl(urls, db="crawl.sqlite").column("outcome") == ["ok"] * 30


def test_with_one_site_the_lack_of_a_route_shows_an_outage(serve, crawl):
    assert has_route(ip_address("127.0.0.1"))
    site = Network(serve, answers=5, probes=1).site()
    result = crawl(site.urls(12), settings=[stub("NoRoute"), "RETRY_TIMES=0"])
    assert result.column("outcome") == ["ok"] * 12


@pytest.mark.parametrize("failures", [3, 10**6])
def test_a_dead_resolver_is_an_outage_though_known_sites_answer(serve, crawl, failures):
    site, by_address = serve(named_by_path), serve(after(0.05, named_by_path))
    site.routes["/on"] = redirect(f"http://later.test:{site.port}/")
    urls = [f"http://a.test:{site.port}/on", *by_address.urls(60)]
    longest = f"TITLESPIDER_MAX_OUTAGE={60 if failures == 3 else 1}"
    result = crawl.attempt(
        urls,
        settings=[stub("ResolverDown"), "RETRY_TIMES=0", longest],
        env={"STUB_ADDRESS": site.address, "STUB_FAILURES": str(failures)},
    )
    assert set(result.column("outcome")) == {"ok"} and DOWN in result.stderr
    assert (result.status, 1 in result.column("line")) == (
        (0, True) if failures == 3 else (1, False)
    )
    assert "ERROR" not in result.stderr, result.stderr


def test_with_no_answer_yet_the_lack_of_a_route_shows_an_outage(serve, crawl):
    site = Network(serve, answers=0, probes=1).site()
    result = crawl(site.urls(3), settings=[stub("NoRoute"), "RETRY_TIMES=0"])
    assert result.column("outcome") == ["ok"] * 3 and DOWN in result.stderr


def test_with_one_site_a_resolver_that_stops_with_it_shows_an_outage(serve, crawl):
    site = serve({"/1": named_by_path, "*": lambda _: b""})
    urls = [f"http://a.test:{site.port}/{number}" for number in (1, 2)]
    settings = [stub("ResolverDown"), "RETRY_TIMES=0", "ROBOTSTXT_OBEY=0"]
    env = {"STUB_ADDRESS": site.address, "STUB_ANSWERS": "1", "STUB_FAILURES": "1000"}
    result = crawl.attempt(urls, settings=[*settings, "TITLESPIDER_MAX_OUTAGE=0.5"], env=env)
    assert (result.status, result.column("outcome")) == (1, ["ok"])
    assert "check the network" in result.stderr


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("site{}.org", "ok"), ("www{}.one.org", "dns_error"), ("site{}.invalid", "dns_error")],
)
def test_many_domains_without_an_answer_from_the_start_are_an_outage(serve, crawl, name, outcome):
    site = serve(named_by_path)
    urls = [f"http://{name.format(number)}:{site.port}/" for number in range(12)]
    env = {"STUB_ADDRESS": site.address, "STUB_ANSWERS": "0", "STUB_FAILURES": "32"}
    result = crawl(urls, settings=[stub("ResolverDown"), "RETRY_TIMES=0"], env=env)
    assert result.column("outcome") == [outcome] * 12


@pytest.mark.parametrize(("failures", "outcome"), [(1, "ok"), (10**6, "connection_error")])
def test_many_sites_that_all_fail_from_the_start_are_tried_again(serve, crawl, failures, outcome):
    seen = Counter()

    def route(request):
        seen[request.headers["Host"]] += 1
        return named_by_path(request) if seen[request.headers["Host"]] > failures else b""

    site = serve(route)
    names = {f"site{number}.test": [site.address] for number in range(24)}
    urls = [f"http://{name}:{site.port}/" for name in names]
    settings = ["RETRY_TIMES=0", "ROBOTSTXT_OBEY=0", "DOWNLOAD_TIMEOUT=10"]
    assert crawl(urls, names=names, settings=settings).column("outcome") == [outcome] * 24
    assert set(seen.values()) == {2}


def test_one_name_without_an_answer_is_no_outage(serve, crawl):
    site = serve({})
    site.routes["/"] = redirect("http://broken.test/")
    env = {"STUB_ADDRESS": site.address, "STUB_FAILURES": "0"}
    settings = [stub("ResolverDown"), "RETRY_TIMES=0"]
    result = crawl(f"http://a.test:{site.port}/", settings=settings, env=env)
    assert result.column("outcome") == ["dns_error"] and DOWN not in result.stderr


def test_a_page_cut_by_the_size_limit_is_no_sign_of_one(serve, crawl):
    sites = [serve(page("Long", "word " * 5000)) for _ in range(2)]
    result = crawl([url for s in sites for url in s.urls(12)], settings=["DOWNLOAD_MAXSIZE=2000"])
    assert result.column("notes") == [["truncated"]] * 24
    assert {request.method for site in sites for request in site.seen} == {"GET"}


def test_nor_is_a_probe_that_a_users_middleware_drops(serve, crawl):
    urls = [serve(named_by_path).url for _ in range(2)]
    urls.append(serve(after(0.3, None)).url)
    settings = [stub("OnlyGet", "DOWNLOADER_MIDDLEWARES"), "TITLESPIDER_MAX_OUTAGE=1"]
    result = crawl(urls, settings=[*settings, "RETRY_TIMES=0"])
    assert result.column("outcome") == ["ok", "ok", "connection_error"]
