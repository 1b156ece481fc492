"""Strangers cannot steer the crawler inwards, and secrets stay at home."""

from base64 import b64encode

import pytest

from tests.crawl.sites import page, redirect, reply
from titlespider.crawl.failures import NoPage
from titlespider.downloads.addresses import as_address, permitted
from titlespider.downloads.routes import Route

LINK_LOCAL = ["169.254.0.1", "fe80::1", "::ffff:169.254.0.1", "64:ff9b::a9fe:1", "0xa9fe0001"]
PRIVATE = [
    "127.0.0.1",
    "2130706433",
    "0177.1",
    "0.0.0.0",
    "10.0.0.1",
    "100.64.0.1",
    "::1",
    "fd00::1",
]
PRIVATE += ["::ffff:10.0.0.1", "2002:a00:1::", "224.0.0.1", "fec0::1", "::7f00:1"]


def allows(host, public_only):
    try:
        return bool(permitted([as_address(host)], public_only=public_only))
    except NoPage:
        return False


@pytest.mark.parametrize(
    ("hosts", "when_listed", "for_a_stranger"),
    [(LINK_LOCAL, False, False), (PRIVATE, True, False), (["8.8.8.8", "2600::1"], True, True)],
)
def test_addresses(hosts, when_listed, for_a_stranger):
    verdicts = {host: (allows(host, False), allows(host, True)) for host in hosts}
    assert verdicts == dict.fromkeys(hosts, (when_listed, for_a_stranger))


def test_the_address_connected_to_is_judged_too():
    route = Route("a.test", 80, "", [as_address("8.8.8.8")], public_only=True)
    assert route.on_connect("8.8.8.8") == 0 and route.refusal is None
    assert route.on_connect("127.0.0.1") != 0 and route.refusal.outcome == "private_address"


@pytest.mark.parametrize("workers", [1, 2])
def test_a_public_site_cannot_lead_inwards(serve, crawl, workers):
    inside, outside = serve(page("Inside")), serve(page("Outside"), public=True)
    by_name = f"http://inside.test:{inside.port}"
    routes = {
        "/address": redirect(f"{inside.url}/secret"),
        "/name": redirect(f"{by_name}/secret"),
        "/refresh": reply(f'<meta http-equiv=refresh content="0;url={inside.url}/secret">'),
        "/robots.txt": redirect(f"{inside.url}/secret"),
        "/outwards": redirect(outside.url),
    }
    stranger, colleague = serve(routes, public=True), serve(redirect(f"{inside.url}/shared"))
    urls = [stranger.url + path for path in ("/address", "/name", "/refresh", "/outwards")]
    result = crawl(
        [*urls, colleague.url, f"{by_name}/listed"],
        names={"inside.test": [inside.address]},
        workers=workers,
    )
    assert result.column("outcome") == ["private_address"] * 3 + ["ok"] * 3
    assert set(inside.hits) == {"/shared", "/listed"}


def test_a_public_list_cannot_either(serve, crawl):
    inside, outside = serve(page("Inside")), serve(page("Outside"), public=True)
    outside.routes["/list"] = reply(f"{inside.url}\n{outside.url}", kind="text/plain")
    assert crawl(urls_from=f"{outside.url}/list").column("outcome") == ["private_address", "ok"]
    assert not inside.seen


def test_one_setting_refuses_every_private_address(serve, crawl):
    inside, outside = serve(page("Inside")), serve(page("Outside"), public=True)
    result = crawl([inside.url, outside.url], settings=["TITLESPIDER_PUBLIC_ONLY=1"])
    assert result.column("outcome") == ["private_address", "ok"]
    assert not inside.seen


@pytest.mark.parametrize("workers", [1, 2])
def test_secrets_reach_their_own_origin_alone(serve, crawl, workers):
    other = serve(page("Other"))
    home = serve({"/": redirect("/next", Set_Cookie="visit=1")})
    neighbour = serve(redirect(other.url), address=home.address)
    home.routes["/next"] = redirect(neighbour.url)
    url = home.url.replace("//", "//user:hunter2@")
    settings = ['DEFAULT_REQUEST_HEADERS={"Cookie": "mine=1"}', "ROBOTSTXT_OBEY=0"]
    urls = [url, "http://user:hunter2@[bad/", url.removeprefix("http://")]
    result = crawl(urls, "-L", "DEBUG", settings=settings, workers=workers, db="crawl.sqlite")
    assert result.column("outcome") == ["ok", "invalid_url", "tls_error"]
    sent = [(r.headers["Authorization"], r.headers["Cookie"]) for r in home.pages]
    login = f"Basic {b64encode(b'user:hunter2').decode()}"
    assert sent == [(login, "mine=1"), (login, "mine=1; visit=1")]
    for request in neighbour.seen + other.seen:
        assert (request.headers["Authorization"], request.headers["Cookie"]) == (None, None)
    assert "Crawled (200)" in result.stderr and "hunter2" not in result.stderr
    for path in [crawl.folder / "out.jsonl", *crawl.folder.glob("crawl.sqlite*")]:
        assert b"hunter2" not in path.read_bytes()


def test_own_headers_reach_no_other_robots_txt_and_no_plain_fallback(serve, crawl):
    other, plain = serve(page("Other")), serve(page("Plain"))
    home = serve(redirect(other.url))
    settings = ['DEFAULT_REQUEST_HEADERS={"Authorization": "Bearer mine"}']
    crawl([home.url, plain.url.removeprefix("http://")], settings=settings)
    sent = [
        [request.headers["Authorization"] for request in site.seen] for site in (home, other, plain)
    ]
    assert sent == [["Bearer mine"] * 2, [None] * 2, [None] * 2]


def test_the_cache_keeps_no_credentials(serve, crawl):
    site = serve({"/": page("Mine", Set_Cookie="session=hunter2")})
    site.routes["/in"] = redirect("/", Set_Cookie="session=hunter2")
    urls = [site.url.replace("//", "//hunter2@") + path for path in ("/", "/in")]
    headers = 'DEFAULT_REQUEST_HEADERS={"Cookie": "a=hunter2", "X-Api-Key": "hunter2"}'
    for _ in range(2):
        result = crawl(urls, settings=["HTTPCACHE_ENABLED=1", headers])
        assert result.column("title") == ["Mine", "Mine"]
    assert site.hits == {"/": 1, "/in": 2}
    (crawl.folder / "urls.txt").unlink()
    written = b"".join(path.read_bytes() for path in crawl.folder.rglob("*") if path.is_file())
    assert b"<title>Mine" in written
    assert b"hunter2" not in written and b64encode(b"hunter2:") not in written


def test_a_malformed_proxy_does_not_show_its_password(crawl, closed_port):
    proxy = f"http://user:hun/ter2@127.0.0.1:{closed_port}"
    (row,) = crawl("http://a.test/", env={"http_proxy": proxy}, settings=["RETRY_TIMES=0"]).rows
    assert "proxy" in row["detail"] and "ter2" not in row["detail"]
