"""The ways in which Scrapy on its own would lose a row."""

import pytest

from tests.crawl.command import component
from tests.crawl.sites import after, named_by_path, page, redirect, reply


def test_repeats_long_urls_and_bad_lines(serve, crawl):
    site = serve({"/a": redirect("/one"), "/b": redirect("/one"), "*": page("One")})
    good = [f"{site.url}/{path}" for path in ("one", "one", "one#x", "a", "b", "?" + "q" * 5000)]
    bad = ["http://", "data:text/html,<title>x</title>", "file:///etc/hostname", "two words"]
    result = crawl([*good[:3], "", "# a comment", *good[3:], *bad])
    assert result.column("line") == [1, 2, 3, *range(6, 13)]
    assert result.column("url") == good + bad
    assert result.column("outcome") == ["ok"] * 6 + ["invalid_url"] * 4
    assert "10 URLs" in result.stderr and "6 ok, 4 invalid_url" in result.stderr
    assert result.stderr.splitlines()[1:] == ["Redirected: 2", "Rows are in out.jsonl"]


def test_lone_surrogates_lose_nothing(serve, crawl):
    body = "\ufeff<title>a\ud800b</title>&#xDC00;".encode("utf-16-le", "surrogatepass")
    site = serve(reply(body, kind="text/html"))
    assert crawl(site.urls(2)).column("outcome") == ["ok", "ok"]


@pytest.mark.parametrize("workers", [1, 2])
def test_users_components_add_to_ours(serve, crawl, workers):
    site = serve(named_by_path)
    paths = ["a  b", "ignored", "swallowed", "rewritten", "dropped"]
    settings = [
        component("DOWNLOADER_MIDDLEWARES", "Stamp", 543),
        component("SPIDER_MIDDLEWARES", "Swallow", 543),
        component("ITEM_PIPELINES", "AddLength", 300),
    ]
    result = crawl([f"{site.url}/{path}" for path in paths], settings=settings, workers=workers)
    assert result.column("outcome") == ["ok", "unreadable", "unreadable", "ok"]
    assert result.column("title") == ["/a%20%20b", None, None, "Réécrit"]
    assert result.column("length") == [9, 0, 0, 7]
    assert all(request.headers["X-Stamp"] for request in site.seen)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_request_that_is_held_gives_one_row(serve, crawl, workers):
    urls = serve(named_by_path).urls(2)
    waits, behind = (
        crawl(urls, settings=[component("SPIDER_MIDDLEWARES", name, 543)], workers=workers).rows
        for name in ("WaitsForAToken", "OneBehind")
    )
    assert [row["outcome"] for row in waits] == ["ok", "ok"]
    assert [row["outcome"] for row in behind] == ["ok", "unreadable"]


def test_the_first_of_pipelines_cannot_keep_rows_from_the_db(serve, crawl):
    settings = [component("ITEM_PIPELINES", "Copy", 0)]
    rows = crawl(serve(page(" A  b ")).url, settings=settings, db="crawl.sqlite").rows
    assert [row["title"] for row in rows] == ["A b"]
    assert crawl(db="crawl.sqlite").rows == rows


@pytest.mark.parametrize("lists", [("urls.txt", "table.csv"), ("table.csv", "urls.txt")])
def test_adding_to_a_csv_with_other_columns_is_refused_before_any_fetch(serve, crawl, lists):
    site = serve(named_by_path)
    (crawl.folder / "urls.txt").write_text(site.url)
    (crawl.folder / "table.csv").write_text(f"url,owner\n{site.url},Ann\n")
    (crawl.folder / "kept.jsonl").write_text("precious")
    crawl(lists[0], output=("-o", "all.csv"))
    feeds = 'FEEDS={"all.csv": {"mode": "append"}, "kept.jsonl": {"mode": "overwrite"}}'
    assert "other columns" in crawl.refusal(lists[1], output=(), settings=[feeds])
    assert (len(site.pages), (crawl.folder / "kept.jsonl").read_text()) == (1, "precious")
    crawl(lists[0], output=("-o", "all.csv"))


def test_a_failing_pipeline_fails_the_run(serve, crawl):
    site = serve(named_by_path)
    settings = [component("ITEM_PIPELINES", "AddLength", 300)]
    result = crawl.attempt([f"{site.url}/breaks-pipeline", site.url], settings=settings)
    assert (result.status, result.column("line")) == (1, [2])
    assert "not every row was written" in result.stderr.splitlines()[-1]


def test_a_pipeline_that_cannot_close_fails_the_run(serve, crawl):
    settings = [component("ITEM_PIPELINES", "FailsToCommit", 300)]
    assert crawl.attempt(serve(named_by_path).url, settings=settings).status == 1


def test_a_copied_row_is_still_cleaned_and_stored_whole(serve, crawl):
    settings = [component("SPIDER_MIDDLEWARES", "CopyWithSize", 500)]
    (row,) = crawl(serve(page(" A  b ")).url, settings=settings, db="crawl.sqlite").rows
    assert (row["title"], row["change"], row["size"]) == ("A b", "new", 54)
    assert crawl(db="crawl.sqlite").rows == [row]


def test_time_lost_in_a_pipeline_is_no_timeout(serve, crawl):
    quick, slower = serve(page("Quick")), serve(after(0.5, page("Slower")))
    settings = [component("ITEM_PIPELINES", "Stall", 300), "DOWNLOAD_TIMEOUT=1.5", "RETRY_TIMES=0"]
    assert crawl([quick.url, slower.url], settings=settings).column("title") == ["Quick", "Slower"]


def test_http_cache_serves_a_second_crawl(serve, crawl):
    routes = {"/cut": page("Cut", length=999), "/moved": redirect("/0"), "*": named_by_path}
    site = serve({"/pdf": reply(b"%PDF-1.4", kind="application/pdf"), **routes})
    urls = [f"{site.url}/{path}" for path in ("moved", "pdf", "cut")]
    settings = ["HTTPCACHE_ENABLED=1"]
    crawl(urls, settings=settings, text="none")
    again = crawl(urls, settings=settings)
    assert again.column("text") == ["Some words.", None, "Some words."]
    assert again.column("notes") == [[], [], ["truncated"]]
    assert site.hits == {"/moved": 1, "/0": 1, "/pdf": 1, "/cut": 2}
