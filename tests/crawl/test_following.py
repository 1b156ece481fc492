"""Following links."""

import asyncio
import json
import random
from base64 import b64encode
from threading import Event

import pytest

from tests.crawl.command import component, wait_until
from tests.crawl.sites import after, page, redirect, reply
from tests.store.sites import DB, conditional, stored, tagged
from titlespider.crawl.following import rules
from titlespider.crawl.following.frontier import FollowingFrontier
from titlespider.crawl.visit import Finds, host_of
from titlespider.lists import Entry
from titlespider.options import Follow, Scope


def linking(*links, **options):
    return page("Page", " ".join(f'<a href="{link}">link</a>' for link in links), **options)


def ways(result, site):
    """Each row's path, with its depth and the path that it was linked from."""
    found = {
        row["url"].removeprefix(site.url): (
            row["depth"],
            row["linked_from"] and row["linked_from"].removeprefix(site.url),
        )
        for row in result.rows
    }
    assert len(found) == len(result.rows)
    return found


@pytest.mark.parametrize("workers", [1, 2])
def test_each_page_has_one_row_with_the_shortest_way_to_it(serve, crawl, workers):
    other = serve(linking("/further"))
    site = serve(
        {
            "/robots.txt": reply("User-agent: *\nDisallow: /private", kind="text/plain"),
            "/": linking("/slow", "/a#top", "/a?utm_source=x", "/away", "mailto:a@b.test", "/"),
            "/slow": after(0.5, linking("/end")),
            "/a": linking("/b", "/file.pdf", "/private", other.url, "/skipped/1"),
            "/b": linking("/end", "/broken"),
            "/end": linking("/"),
            "/away": redirect(f"{other.url}/landing"),
            "/file.pdf": reply("%PDF-1.4", kind="application/pdf"),
        }
    )
    (crawl.folder / "list.csv").write_text(f"client,url\nAcme,{site.url}/\n")
    result = crawl("list.csv", follow="site,outbound", exclude="/skipped/", workers=workers)
    assert ways(result, site) == {
        "/": (0, None),
        **dict.fromkeys(["/slow", "/a", "/away"], (1, "/")),
        **dict.fromkeys(["/b", "/file.pdf", "/private", f"{other.url}/"], (2, "/a")),
        "/end": (2, "/slow"),
        "/broken": (3, "/b"),
    }
    assert {(row["line"], row["client"]) for row in result.rows} == {(2, "Acme")}
    assert "links" not in result.rows[0] and "Found by following links: 9" in result.stderr
    assert other.hits == {"/": 1, "/landing": 1} and "/private" not in site.hits


def test_the_site_is_the_host_after_redirects_with_or_without_www(serve, crawl):
    site = serve({})
    bare, www, shop = (f"http://{name}new.test:{site.port}" for name in ("", "www.", "shop."))
    site.routes = {
        "/old": redirect(f"{www}/docs/"),
        "/docs/": linking("/docs/", "a", f"{bare}/docs/b", f"{shop}/docs/", "/docs-old", "/blog"),
        "*": linking(),
    }
    names = {name: [site.address] for name in ("new.test", "www.new.test")}
    in_folder = {f"{site.url}/old", f"{www}/docs/a", f"{bare}/docs/b"}
    assert set(crawl(f"{site.url}/old", follow="folder", names=names).column("url")) == in_folder
    whole = crawl(f"{site.url}/old", follow="site", names=names).column("url")
    assert set(whole) == {*in_folder, f"{www}/docs-old", f"{www}/blog"}


def test_each_shard_follows_its_own_listed_sites(serve, crawl):
    sites = [serve({"/": linking("/a"), "*": linking()}) for _ in range(6)]
    listed = [f"{site.url}/" for site in sites]
    shards = [crawl(listed, follow="site", shard=f"{n}/2").column("url") for n in (1, 2)]
    assert sorted(shards[0] + shards[1]) == sorted([*listed, *(f"{url}a" for url in listed)])


def test_an_endless_calendar_ends_at_a_bound_and_the_summary_says_so(serve, crawl):
    site = serve(lambda request: linking(f"{request.path}0", f"{request.path}1"))
    full = crawl(site.url, follow="site", max_pages=20, db=DB, changes="new,removed")
    assert len(full.rows) == 21 and "stopped at max_pages=20" in full.stderr
    assert "No URL was given as removed" in full.stderr
    shallow = crawl(site.url, follow="site", depth=2)
    assert sorted(shallow.column("depth")) == [0, 1, 1, 2, 2, 2, 2]
    assert "past depth=2" in shallow.stderr and "max_pages" not in shallow.stderr


def test_a_link_gets_no_secret_and_no_private_address(serve, crawl):
    private, elsewhere = serve(linking()), serve(linking(), public=True)
    site = serve({"/": linking("/in", private.url, elsewhere.url), "*": linking()}, public=True)
    headers = f"DEFAULT_REQUEST_HEADERS={json.dumps({'Cookie': 'key=1'})}"
    listed = site.url.replace("//", "//ann:secret@")
    options = {"follow": "site,outbound", "settings": [headers], "db": DB}
    for again in ({}, {"retry": "failed"}):  # the second time, the links come from the db
        result = crawl(listed, **options, **again)
        outcomes = {row["url"]: row["outcome"] for row in result.rows}
        assert outcomes[f"{private.url}/"] == "private_address" and not private.seen
        assert "secret" not in json.dumps(result.rows)
    login = f"Basic {b64encode(b'ann:secret').decode()}"
    for server, secrets in [(site, (login, "key=1")), (elsewhere, (None, None))]:
        sent = {(each.headers["Authorization"], each.headers["Cookie"]) for each in server.pages}
        assert sent == {secrets}
    assert site.hits == {"/": 1, "/in": 1}


@pytest.mark.parametrize("workers", [1, 2])
def test_an_outage_with_a_success_status_changes_and_removes_nothing(serve, crawl, workers):
    door = serve({"*": reply("<title>Log in</title><form><input type=password></form>")})
    outages = {
        "/error": reply("<title>Mill</title><h1>Down for maintenance</h1>"),
        "/blank": reply(""),
        "/away": redirect("/", status=302),
        "/private": redirect(f"{door.url}/login", status=302),
    }
    good = {"/": linking(*outages), "*": linking()} | {p: linking(f"{p}/1") for p in outages}
    site = serve(dict(good))
    options = {"follow": "site", "db": DB, "workers": workers}
    options["changes"] = "new,changed,unknown,gone,removed"
    assert len(crawl(site.url, **options).rows) == 9
    site.routes |= outages
    changes = {row["url"]: row["change"] for row in crawl(site.url, **options).rows}
    assert changes == {site.url + path: "unknown" for path in outages}
    site.routes |= good
    assert crawl(site.url, **options).rows == []


def test_links_survive_a_304_and_an_outage_and_an_unlinked_page_is_removed(serve, crawl):
    pages = {"/": linking("/a", "/b", "/c"), "/a": linking("/a/1"), "/b": linking("/b/1")}
    site = serve({path: tagged(each) for path, each in (pages | {"*": linking()}).items()})
    options = {"follow": "site", "db": DB, "settings": ["RETRY_TIMES=0"]}
    first = ways(crawl(site.url, **options), site)
    assert ways(crawl(site.url, **options), site) == first and len(conditional(site)) == 6
    site.routes |= {"/a": reply(status=500), "/b": reply(status=404)}
    rows = crawl(site.url, **options, changes="unknown,gone,removed").rows
    changes = {row["url"].removeprefix(site.url): row["change"] for row in rows}
    assert changes == {"/a": "unknown", "/b": "gone", "/b/1": "removed"}
    exported = crawl(db=DB, add="links")
    assert exported.rows[0]["links"] == [f"{site.url}/{name}" for name in "abc"]
    assert "5 URLs" in exported.stderr


@pytest.mark.parametrize(
    "more", [{"workers": 2}, {"settings": [component("SPIDER_MIDDLEWARES", "CopyWithSize", 500)]}]
)
def test_a_killed_crawl_finds_the_rest(serve, crawl, more):
    released = Event()
    routes = {"/": linking("/held", "/a"), "/a": linking("/b"), "/b": linking("/c"), "*": linking()}
    site = serve(routes | {"/held": lambda request: released.wait(30) and linking("/c")})
    options = {"follow": "site", "db": DB, "output": ("-o", "out.jsonl"), **more}
    process = crawl.start(site.url, **options)
    wait_until(lambda: stored(crawl) == 3)
    process.kill()
    crawl.finish(process)
    released.set()
    assert ways(crawl(site.url, **options), site) == {
        "": (0, None),
        "/held": (1, ""),
        "/a": (1, ""),
        "/b": (2, "/a"),
        "/c": (2, "/held"),
    }
    assert site.hits == {"/": 1, "/a": 1, "/b": 1, "/c": 1, "/held": 2}


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("http://a.test", "http://a.test/"),
        ("http://a.test/?", "http://a.test/"),
        ("http://u:p@a.test/x?gclid=1&UTM_Medium=2", "http://a.test/x"),
        ("http://a.test/x?b=1&fbclid=2&a=&_gallery=3", "http://a.test/x?b=1&a=&_gallery=3"),
        ("http://a.test/é", "http://a.test/%C3%A9"),
        ("http://a.test:0/", None),
    ],
)
def test_spellings_of_one_page(link, url):
    assert rules.page_of(link) == url


def least_depths(graph, listed):
    """Breadth first, within each site."""
    depths, queue = dict.fromkeys(listed, 0), list(listed)
    for url in queue:
        for link in graph[url]:
            if link not in depths and rules.site_of(link) == rules.site_of(url):
                depths[link] = depths[url] + 1
                queue.append(link)
    return depths


async def walk(graph, listed, follow, chance):
    """The depth of each visit, when they finish in any order."""
    frontier, depths = FollowingFrontier(lambda visit: None, follow, None, lambda count: None), {}
    entries = [Entry(line, url) for line, url in enumerate(listed, 1)]
    frontier.backlog.add((host_of(entry), entry) for entry in entries)
    frontier.note_list()
    frontier.start(len(entries))

    async def fetch(visit):
        for _ in range(chance.choice([1, 2, 5, 60])):
            await asyncio.sleep(0)
        frontier.finish(visit.id, Finds(visit.url, graph[visit.url], from_public=False))

    async with asyncio.TaskGroup() as group:
        async for visit in frontier:
            assert visit.url not in depths
            depths[visit.url] = visit.way.depth
            group.create_task(fetch(visit))
    frontier.close()
    return depths


@pytest.mark.parametrize("seed", range(30))
def test_depths_are_the_least_in_whatever_order_pages_finish(seed):
    chance = random.Random(seed)
    urls = [f"http://{site}.test/{n}" for site in "abc" for n in range(60)]
    graph = {url: chance.sample(urls, chance.randrange(12)) for url in urls}
    listed = [urls[0], urls[1], urls[60]]
    inside = least_depths(graph, listed)
    assert asyncio.run(walk(graph, listed, Follow(Scope.SITE), chance)) == inside
    depths = asyncio.run(walk(graph, listed, Follow(Scope.SITE, outbound=True), chance))
    assert depths.items() >= inside.items()
    assert depths.keys() == {*listed, *(link for url in inside for link in graph[url])}
