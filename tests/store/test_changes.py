"""What a second crawl says has changed."""

import json

import pytest

from tests.crawl.command import ROOT, wait_until
from tests.crawl.sites import named_by_path, page, redirect, reply
from tests.store.sites import DB, conditional, stored, tagged
from titlespider.items import TextMode
from titlespider.store.changes import is_edit, text_diff

WHAT = "changed_fields,previous,text_diff"


def html(head="", body="<h1>Tea</h1><p>Hot.</p>", **headers):
    return reply(f"<!doctype html><title>Shop</title>{head}{body}", **headers)


def as_subclass(name):
    """Options for `crawl`."""
    return {"spider": name, "settings": ["SPIDER_MODULES=tests.store.spiders"]}


def test_every_compared_field_is_a_change_and_says_what_it_was(serve, crawl):
    after = {
        "title": reply("<title>Café</title><h1>Tea</h1><p>Hot.</p>"),
        "text": html(body="<h1>Tea</h1><p>Cold.</p>"),
        "final_url": redirect("/elsewhere"),
        "h1": html(body="<h2>Tea</h2><p>Hot.</p>"),
        "description": html('<meta name="description" content="New">'),
        "canonical": html('<link rel="canonical" href="/other">'),
        "meta_robots": html('<meta name="robots" content="noindex">'),
        "author": html('<meta name="author" content="Ann Lee">'),
        "sku": html('<meta name="sku" content="7">'),
    }
    others = {"lang": html('<html lang="en">'), "broke": reply(status=500), "mended": html()}
    site = serve({"*": html(), "/mended": reply(status=500), "/dead": reply(status=500)})
    urls = [f"{site.url}/{name}" for name in [*after, *others, "dead", "title"]]
    options = {"db": DB, "add": f"author,{WHAT}", "field.sku": "[name=sku]::attr(content)"}
    options["settings"] = ["RETRY_TIMES=0"]
    first = crawl(urls, **options)
    assert first.column("previous") == [None] * len(urls) and "Changes" not in first.stderr
    site.routes |= {f"/{name}": answer for name, answer in (after | others).items()}
    second = crawl(urls, **options)
    rows = second.rows
    for name, before, row in zip(after, urls, rows, strict=False):
        assert (row["url"], row["change"], row["changed_fields"]) == (before, "changed", [name])
    assert [row["previous"] for row in rows[:3]] == [
        {"title": "Shop"},
        {"text": "Tea\nHot."},
        {"final_url": urls[2]},
    ]
    assert second.column("text_diff")[:3] == [None, "- Hot.\n+ Cold.", None]
    lang, broke, mended, dead, listed_twice = rows[len(after) :]
    assert (lang["change"], lang["changed_fields"], lang["previous"]) == ("unchanged", [], None)
    assert broke["previous"] == {"outcome": "ok", "status": 200, "title": "Shop"}
    assert mended["previous"] == dead["previous"] == {"outcome": "http_error", "status": 500}
    assert (broke["changed_fields"], dead["changed_fields"]) == (["outcome", "status"], [])
    assert listed_twice["previous"] == {"title": "Shop"}
    assert "1 newly broken" in second.stderr
    assert crawl(db=DB).rows == rows


def test_an_export_has_what_was_known_but_not_asked_for(serve, crawl):
    site = serve({"/0": redirect("/1", 301), "*": page("Before")})
    crawl(site.urls(2), db=DB)
    site.routes["*"] = page("After")
    assert "previous" not in crawl(site.urls(2), db=DB).rows[0]
    assert crawl(db=DB, fields="line,hops,redirect_statuses,previous").rows == [
        {"line": 1, "hops": 1, "redirect_statuses": [301], "previous": {"title": "Before"}},
        {"line": 2, "hops": 0, "redirect_statuses": [], "previous": {"title": "Before"}},
    ]
    assert "did not read author" in crawl.refusal(db=DB, add="author")


def test_a_column_keeps_its_value_beside_an_optional_field_of_its_name(serve, crawl):
    site = serve(tagged(page("Before")))
    (crawl.folder / "list.csv").write_text(f"url,previous,links\n{site.url},1,2\n")
    for title in ("Before", "After", "After"):
        site.routes["*"] = tagged(page(title))
        [row] = crawl("list.csv", db=DB, follow="site").rows
        assert (row["title"], row["previous"], row["links"]) == (title, "1", "2")
    assert crawl(db=DB, add="previous").column("list_previous") == ["1"]


def test_an_unknown_watched_name_is_refused_before_any_fetch(serve, crawl):
    site = serve(named_by_path)
    assert "did you mean title?" in crawl.refusal(site.url, db=DB, watch="titel")
    assert not site.seen and not (crawl.folder / DB).exists()


def test_a_304_restores_every_field_and_a_new_one_is_no_change(serve, crawl):
    body = '<h1>Tea</h1><b>4</b><i>5</i><a href="/x">x</a>'
    site = serve(tagged(html('<meta name="author" content="Ann Lee">', body)))
    options = {"db": DB, "add": "author,links,hops", **as_subclass("sized")}
    crawl(site.url, db=DB, **as_subclass("sized"))
    for selector, cost in [("b", "4"), ("i", "5")]:
        [row] = crawl(site.url, **options, **{"field.cost": selector}).rows
        assert (row["change"], row["author"], row["cost"]) == ("unchanged", "Ann Lee", cost)
        assert conditional(site) == []
    [restored] = crawl(site.url, **options, **{"field.cost": "i"}).rows
    assert conditional(site) == ["/"]
    assert restored == row | {"fetched_at": restored["fetched_at"]} and row["size"] > 100
    [selected] = crawl(site.url, db=DB, select="b").rows
    assert (selected["text"], selected["change"]) == ("4", "new")


def test_an_edited_subclass_sees_the_page_again_and_that_is_no_change(serve, crawl):
    site, source = serve(tagged(html())), (ROOT / "tests/store/spiders.py").read_text()
    options = {"db": DB, "spider": "sized", "settings": ["SPIDER_MODULES=mine"]}
    (crawl.folder / "mine.py").write_text(source)
    [before] = crawl(site.url, **options).rows
    (crawl.folder / "mine.py").write_text(source.replace("len(response", "8 * len(response"))
    [row] = crawl(site.url, **options).rows
    assert (row["change"], row["size"]) == ("unchanged", 8 * before["size"])


def test_a_text_that_is_edited_after_its_worker_is_stored_as_edited(serve, crawl):
    urls, edit = serve(html()).urls(2), 'ITEM_PIPELINES={"tests.store.spiders.Edit": -25}'
    for text, change in (("One", "new"), ("Two", "changed")):
        result = crawl.attempt(urls, db=DB, workers=2, settings=[edit, f"NEW_TEXT={text}"])
        assert result.column("change") == [change] * 2
    assert crawl(db=DB).column("text") == ["Two"] * 2


def test_a_lone_surrogate_is_stored_and_is_no_change(serve, crawl):
    urls = serve(html()).urls(2)
    for workers, change in ((2, "new"), (1, "unchanged")):
        rows = crawl(urls, db=DB, workers=workers, **as_subclass("unpaired")).rows
        assert [(row["change"], row["text"][-1]) for row in rows] == [(change, "\ufffd")] * 2


def test_a_header_can_turn_a_page_noindex_and_back_under_one_etag(serve, crawl):
    headers = {"ETag": '"1"'}

    def route(request):
        fresh = request.headers["If-None-Match"]
        return reply(status=304, kind=None, **headers) if fresh else html(**headers)

    site = serve(route)
    crawl(site.url, db=DB)
    for robots in ("noindex", None):
        headers["X_Robots_Tag"] = robots
        [row] = crawl(site.url, db=DB).rows
        assert (row["change"], row["meta_robots"]) == ("changed", robots)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_subclasss_own_requests_have_one_row_each_after_a_kill(halting, crawl, workers):
    halting.routes["/1/beside"] = lambda request: halting.released.wait(30) and page("Late")
    options = {"db": DB, "_site": halting.url, "workers": workers, **as_subclass("wandering")}
    process = crawl.start(halting.urls(2), **options)
    wait_until(lambda: stored(crawl) == 5)
    process.kill()
    crawl.finish(process)
    halting.released.set()
    paths = ["/0", "/0/beside", "/1", "/1/beside", "/first", "/second"]
    for resumed in (crawl(halting.urls(2), **options), crawl(db=DB)):
        assert sorted(resumed.column("url")) == [halting.url + path for path in paths]
    assert halting.hits["/0"] == 1


def test_files_that_repeat_a_line_keep_their_rows(serve, crawl):
    site = serve({"/1": reply(status=403), "*": named_by_path})
    for number, url in enumerate(site.urls(2)):
        (crawl.folder / f"{number}.txt").write_text(url)
    crawl("0.txt,1.txt", db=DB)
    del site.routes["/1"]
    rows = crawl("0.txt,1.txt", db=DB, retry="failed").rows
    assert [(row["line"], row["title"]) for row in rows] == [(1, "/0"), (1, "/1")]
    assert crawl(db=DB).rows == rows and site.hits == {"/0": 1, "/1": 2}


def test_a_lost_or_moved_page_is_a_change_and_a_stand_in_is_retried(serve, crawl):
    after = {
        "/lost": reply("<title>Page not found</title>"),
        "/moved": redirect("/", status=301),
        "/down": reply("<title>503 Service Unavailable</title>"),
        "/blank": reply(""),
    }
    site = serve({"*": html(), "/": page("Home")})
    urls = [site.url + path for path in after]
    crawl(urls, db=DB)
    site.routes |= after
    second = crawl(urls, db=DB)
    assert second.column("change") == ["changed", "changed", "unknown", "unknown"]
    assert "2 URLs may work on another try" in second.stderr
    site.routes |= dict.fromkeys(after, html())
    retried = crawl(urls, db=DB, retry="failed")
    assert retried.column("title") == ["Page not found", "Home", "Shop", "Shop"]
    assert retried.column("change")[2:] == ["unchanged"] * 2


def test_an_index_keeps_its_pages_through_a_redirect_for_maintenance(serve, crawl):
    site = serve({"*": html(), "/": page("Closed today")})
    urls = [f"{site.url}/tea", f"{site.url}/cups"]

    def actions(*listed, **options):
        crawl(*listed, **options, output=("-O", "index.bulk"))
        lines = (crawl.folder / "index.bulk").read_text().splitlines()
        return [name for line in lines for name in json.loads(line).keys() & {"index", "delete"}]

    assert actions(urls, db=DB) == ["index", "index"]
    site.routes |= {"/tea": redirect("/", status=302), "/cups": page("Page not found")}
    assert actions(urls, db=DB) == actions(db=DB) == ["delete"]
    assert actions(urls) == []


def test_a_url_is_removed_once_and_is_new_if_it_comes_back(serve, crawl):
    site = serve(named_by_path)
    urls, nightly = site.urls(4), {"db": DB, "changes": "new,changed,removed", "keep": "ok"}
    crawl(urls, **nightly)
    assert crawl(urls[:3], db=DB).column("url") == urls[:3]
    assert crawl(db=DB, changes="removed").column("url") == urls[3:]
    [row] = crawl(urls[:3], **nightly).rows
    assert (row["url"], row["change"], row["title"]) == (urls[3], "removed", "/3")
    assert crawl(urls[:3], **nightly).rows == []
    assert crawl(urls, **nightly).column("change") == ["new"]


def test_removals_wait_while_the_list_looks_broken(serve, crawl):
    site = serve(named_by_path)

    def sitemap(root, item, urls):
        items = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
        return reply(f"<{root}>{items}</{root}>", kind="application/xml")

    urls, index = site.urls(5), f"{site.url}/index.xml"
    site.routes["/index.xml"] = sitemap("sitemapindex", "sitemap", [index + "a", index + "b"])
    site.routes["/index.xmla"] = sitemap("urlset", "url", urls[:4])
    site.routes["/index.xmlb"] = sitemap("urlset", "url", urls[4:])
    options = {"db": DB, "changes": "removed"}
    crawl(urls_from=index, **options)
    site.routes["/index.xmlb"] = reply(status=403)
    gap = crawl(urls_from=index, **options)
    assert gap.rows == [] and "part of the list could not be read" in gap.stderr
    halved = crawl(urls[:2], **options)
    assert halved.rows == [] and "3 of 5 have left the list" in halved.stderr
    meant = crawl(urls[:2], **options, settings=["TITLESPIDER_MAX_REMOVED=1"])
    assert meant.column("url") == urls[2:]


def test_another_shards_urls_are_not_removed(serve, crawl):
    urls = [serve(named_by_path).url for _ in range(12)]
    options = {"db": DB, "changes": "new,removed", "settings": ["TITLESPIDER_MAX_REMOVED=1"]}
    crawl(urls, **options)
    shards = [crawl(urls[1:], shard=f"{n}/2", **options).column("url") for n in (1, 2)]
    assert sorted(shards) == [[], urls[:1]]


def test_the_diff_is_short_and_shows_where_long_lines_part():
    assert text_diff("a\nb", "b\na") == "- a\n+ b"
    assert text_diff(None, "a") == "+ a"
    assert text_diff("", "\n".join(map(str, range(1000)))).endswith("+ 9\n+ …")
    long = "word " * 1000
    removed, added = text_diff(f"{long}old {long}", f"{long}new {long}").split("\n")
    assert "old" in removed and "new" in added and len(added) < 310


STORY = "The council met on Monday to discuss the bridge.\nA ticket costs 4 pounds.\nIt rained."


@pytest.mark.parametrize(
    ("after", "edited"),
    [
        (STORY.replace("It rained.", "Share this"), False),
        (f"By Ann Lee\n{STORY}", False),
        (STORY.replace(".\n", ". "), False),
        (STORY.replace("bridge", "[bridge](https://a.test/)"), False),
        (STORY.replace("Monday", "Friday"), True),
        (STORY.replace("4", "5"), True),
        ("Something else altogether.", True),
    ],
)
def test_an_edit_is_told_from_what_another_release_keeps(after, edited):
    assert is_edit("text", STORY, after, TextMode.MAIN) is edited
