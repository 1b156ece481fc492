"""Resuming and re-crawling with `db`."""

import csv
import json
import resource
import signal

import pytest

from tests.crawl.command import component, wait_until
from tests.crawl.sites import named_by_path, page, redirect, reply
from tests.store.sites import DB, query, stored, tagged


def stop_midway(crawl, site, sign=signal.SIGKILL, name=DB, **options):
    process = crawl.start(site.listed, **options)
    wait_until(lambda: stored(crawl, name) == 5)
    process.send_signal(sign)
    assert crawl.finish(process).status != 0
    site.released.set()


@pytest.mark.parametrize("workers", [1, 2])
def test_changes_from_one_run_to_the_next(serve, crawl, workers):
    names = ["same", "edited", "tagged", "moved", "removed", "outage", "cut", "edited"]
    site = serve(
        {"/tagged": tagged(page("Tagged")), "/moved": redirect("/tagged"), "*": page("Before")}
    )
    urls = [f"{site.url}/{name}" for name in names]
    first = crawl(urls, db=DB, workers=workers).rows
    assert [row["change"] for row in first] == ["new"] * 8
    usual = dict(site.routes)
    site.routes |= {"/edited": page("Before", "Other words."), "/removed": reply(status=404)}
    site.routes |= {"/outage": reply(status=500), "/cut": page("Before", "Some", length=999)}
    second = crawl(urls, db=DB, workers=workers, settings=["RETRY_TIMES=0"])
    changes = [
        "unchanged",
        "changed",
        "unchanged",
        "unchanged",
        "gone",
        "unknown",
        "unknown",
        "changed",
    ]
    assert second.column("change") == changes
    assert "2 changed, 3 unchanged, 1 gone, 2 unknown" in second.stderr
    for before, now in zip(first[2:4], second.rows[2:4], strict=True):
        assert now == before | {"change": "unchanged", "fetched_at": now["fetched_at"]}
    asked = [request.path for request in site.pages if request.headers["If-None-Match"]]
    assert asked == ["/tagged"] * 2
    site.routes = usual | {"/edited": site.routes["/edited"]}
    third = crawl(urls, db=DB, workers=workers, changes="new,changed,gone")
    assert [(row["url"], row["change"]) for row in third.rows] == [(urls[4], "new")]


def test_a_page_is_gone_once(serve, crawl):
    site = serve({"/never": reply(status=410), "*": named_by_path})
    urls = [f"{site.url}/removed", f"{site.url}/never"]
    nightly = {"db": DB, "changes": "new,changed,gone"}
    assert crawl(urls, **nightly).column("change") == ["new", "gone"]
    site.routes["/removed"] = reply(status=404)
    assert crawl(urls, **nightly).column("url") == urls[:1]
    assert crawl(urls, **nightly).rows == []
    assert crawl(db=DB).column("change") == ["unchanged"] * 2
    crawl(db=DB, output=("-O", "all.bulk"))
    assert (crawl.folder / "all.bulk").read_text().count('{"delete"') == 2


def test_changes_outlive_an_abandoned_run(halting, crawl):
    urls = halting.listed[:2]
    crawl(urls, db=DB)
    halting.routes |= {"/0": reply(status=404), "/1": page("Edited")}
    stop_midway(crawl, halting, db=DB)
    crawl(urls, db=DB, text="none")
    assert crawl(urls, db=DB).column("change") == ["gone", "changed"]


def test_a_retry_loses_no_change(serve, crawl):
    site = serve(named_by_path)
    options = {"db": DB, "settings": ["RETRY_TIMES=0"]}
    crawl(site.urls(2), **options)
    site.routes |= {"/0": reply(status=404), "/1": reply(status=404)}
    crawl(site.urls(2), **options)
    site.routes |= {"/0": named_by_path, "/1": reply(status=500)}
    assert crawl(site.urls(2), retry="failed", **options).column("change") == ["new", "unknown"]
    site.routes["/1"] = reply(status=404)
    assert crawl(site.urls(2), **options).column("change") == ["unchanged", "gone"]


def test_a_failing_pipeline_is_told_and_its_rows_come_once_it_is_mended(serve, crawl):
    site = serve(named_by_path)
    url, pipeline = f"{site.url}/breaks-pipeline", component("ITEM_PIPELINES", "AddLength", 300)
    failed = crawl.attempt(url, db=DB, settings=[pipeline])
    assert failed.status == 1 and "mend the cause below" in failed.stderr
    assert crawl(url, db=DB).column("change") == ["new"]
    assert len(site.pages) == 1


class OddValues:
    def process_item(self, item):
        item.update(title="a\ud800", h1="\udc80", size=2**70, memo="\udc80")
        return item


def test_odd_values_from_a_users_component_are_stored(serve, crawl):
    pipelines = json.dumps({f"{__name__}.OddValues": -25})
    crawl(serve(named_by_path).url, db=":memory:", settings=[f"ITEM_PIPELINES={pipelines}"])
    [row] = crawl(db=":memory:").rows
    assert (row["title"], row["h1"], row["memo"]) == ("a\ufffd", "\ufffd", "\ufffd")


def test_another_text_mode_is_fetched_afresh(serve, crawl):
    site = serve(tagged(page("Tagged")))
    assert crawl(site.url, db=DB, text="none").column("text") == [None]
    assert crawl(site.url, db=DB).column("text") == ["Some words."]


def test_retry_failures_and_export_without_network(serve, crawl):
    site = serve({"/1": reply(status=403), "*": named_by_path})
    (crawl.folder / "list.csv").write_text(f"id,url\n01,{site.url}/0\n02,{site.url}/1\n")
    crawl("list.csv", db=DB)
    del site.routes["/1"]
    assert "whole list" in crawl.refusal(f"{site.url}/1", db=DB, retry="failed")
    assert "text=all" in crawl.refusal("list.csv", db=DB, retry="failed", text="none")
    retried = crawl("list.csv", db=DB, retry="failed").rows
    assert [(row["title"], row["id"]) for row in retried] == [("/0", "01"), ("/1", "02")]
    assert site.hits == {"/0": 1, "/1": 2}
    requests = len(site.seen)
    assert crawl(db=DB).rows == retried
    assert len(site.seen) == requests


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_resume_fetches_what_is_missing_and_appends_once(halting, crawl, sign):
    (crawl.folder / "out.jsonl").write_text('{"line": 0, "url": "earlier"}\n')
    output = ("-o", "out.jsonl", "-o", "out.csv", "-o", "out.json")
    stop_midway(crawl, halting, sign, db=DB, output=output)
    result = crawl(halting.listed, db=DB, output=output)
    assert result.column("url") == ["earlier", *halting.listed]
    with (crawl.folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["url"] for row in csv.DictReader(file)] == halting.listed
    assert len(json.loads((crawl.folder / "out.json").read_text())) == 7
    assert [halting.hits[f"/{n}"] for n in range(5)] == [1] * 5


def test_resume_never_cuts_off_someone_elses_rows(halting, crawl):
    stop_midway(crawl, halting, db=DB, output=("-o", "out.jsonl"))
    with (crawl.folder / "out.jsonl").open("a") as file:
        file.write('{"line": 1, "url": "http://another.test/"}\n')
    assert "other rows" in crawl.refusal(halting.listed, db=DB, output=("-o", "out.jsonl"))
    assert "another.test" in (crawl.folder / "out.jsonl").read_text()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("out.csv", {"encoding": "utf-16", "item_export_kwargs": {"delimiter": ";"}}),
        ("out.csv", {"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}),
        ("out.jsonl", {"fields": {"url": "Link"}}),
        ("out.bulk", {}),
    ],
)
def test_other_rows_are_seen_whatever_the_feeds_options(serve, crawl, name, options):
    site = serve(named_by_path)
    feeds = {"output": (), "settings": [f"FEEDS={json.dumps({name: options})}"]}
    ours = [f"{site.url}/a;=b", "=no address"]
    crawl(f"{site.url}/earlier", **feeds)
    crawl(ours, db=DB, **feeds)
    crawl(ours, db=DB, retry="failed", **feeds)
    crawl(f"{site.url}/later", **feeds)
    before = (crawl.folder / name).read_bytes()
    assert "other rows" in crawl.refusal(ours, db=DB, retry="failed", **feeds)
    assert (crawl.folder / name).read_bytes() == before


def test_resume_with_an_edited_list(halting, crawl):
    stop_midway(crawl, halting, db=DB)
    edited = [f"{halting.url}/added", *reversed(halting.listed[1:])]
    result = crawl(edited, db=DB)
    assert result.column("title") == [url.removeprefix(halting.url) for url in edited]
    assert [halting.hits[f"/{n}"] for n in range(5)] == [1] * 5
    assert stored(crawl) == 7


def test_jobdir_resumes(halting, crawl):
    stop_midway(crawl, halting, name="job/titlespider.sqlite", settings=["JOBDIR=job"])
    assert crawl(halting.listed, settings=["JOBDIR=job"]).column("url") == halting.listed
    assert halting.hits["/0"] == 1


def test_resume_after_a_full_disk(serve, crawl):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    site = serve(lambda request: page(request.path, "word " * 4000))
    full = crawl.attempt(site.urls(60), db=DB, output=(), popen={"preexec_fn": small_disk})
    assert full.status == 1 and "Traceback" not in full.stderr and DB in full.stderr
    assert crawl(site.urls(60), db=DB).column("url") == site.urls(60)
    assert query(crawl, "PRAGMA integrity_check") == [("ok",)]


def test_a_second_crawl_is_turned_away_but_an_export_is_not(halting, crawl):
    process = crawl.start(halting.listed, db=DB, output=())
    wait_until(lambda: stored(crawl) == 5)
    assert "Another crawl" in crawl.refusal("urls.txt", db=DB)
    export = crawl.attempt(db=DB)
    assert (export.status, len(export.rows)) == (1, 5) and "unfinished" in export.stderr
    halting.released.set()
    assert crawl.finish(process).status == 0


def test_foreign_and_newer_files_are_refused_untouched(serve, crawl):
    site = serve(named_by_path)
    crawl(site.url, db=DB)
    query(crawl, "PRAGMA user_version = 99")
    query(crawl, "CREATE TABLE rows (x)", "theirs.sqlite")
    for name, cause in [(DB, "newer"), ("theirs.sqlite", "not a titlespider db")]:
        before = (crawl.folder / name).read_bytes()
        assert cause in crawl.refusal(site.url, db=name)
        assert (crawl.folder / name).read_bytes() == before


def test_unchanged_runs_do_not_grow_the_file(serve, crawl):
    site, sizes = serve(lambda request: page(request.path, "word " * 2000)), []
    for _ in range(4):
        crawl(site.urls(100), db=DB, output=())
        sizes.append((crawl.folder / DB).stat().st_size)
    # The order in which rows come can cost a page or two of the file; the texts take 60.
    assert max(sizes) <= sizes[1] + 2 * 16384
