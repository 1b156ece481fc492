"""`titlespider.crawl` and `acrawl`."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from pathlib import Path

import psutil
import pytest

import titlespider
from tests.crawl.command import environment, read_rows, wait_until
from tests.crawl.sites import after, named_by_path, page, reply, silence
from tests.crawl.test_installed import python
from titlespider.items import FIELDS


@pytest.fixture(autouse=True)
def own_folder_and_no_proxy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def crawling():
    children = psutil.Process().children()
    return [child for child in children if has_not_ended(child) and is_ours(child)]


def is_ours(process):
    try:
        return "titlespider.api.child" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def has_not_ended(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_any_iterable_gives_plain_rows_in_order_and_nothing_else(serve, tmp_path, capfd):
    site = serve({"/slow": after(0.3, page("Slow")), "*": page("Quick", "<b class=sku>A1</b>")})
    urls = [f"{site.url}/slow", None, float("nan"), "", f" {site.url}\n", "two\nlines \udc80"]
    rows = titlespider.crawl(iter(urls), field={"sku": ".sku"}, add=["words"], encoding=None)
    assert [row["outcome"] for row in rows] == ["ok", *["invalid_url"] * 3, "ok", "invalid_url"]
    assert [row["line"] for row in rows] == [1, 2, 3, 4, 5, 6]
    assert (rows[0]["title"], rows[4]["sku"], rows[4]["words"]) == ("Slow", "A1", 1)
    assert type(rows[0]) is dict and list(rows[0]) == [*FIELDS, "words", "sku"]
    assert {type(value) for value in rows[0].values()} == {int, str, list, type(None)}
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "") and not crawling()


def test_twice_in_a_row_in_a_thread_and_in_a_running_loop(serve):
    site = serve({"/slow": after(0.3, named_by_path), "*": named_by_path})
    with ThreadPoolExecutor() as pool:
        assert pool.submit(titlespider.crawl, []).result() == []

    async def in_a_loop():
        return titlespider.crawl([f"{site.url}/slow", f"{site.url}/b"], fields="title")

    assert asyncio.run(in_a_loop()) == [{"title": "/slow"}, {"title": "/b"}]


def test_a_list_file_and_the_outputs_that_are_named(serve):
    site = serve({"/gone": reply(status=404), "*": named_by_path})
    Path("list.csv").write_text(f"id,url\n07,{site.url}/a\n08,{site.url}/gone\n")
    settings = {"FEEDS": {Path("out.jsonl"): {"format": "jsonlines"}}}
    rows = titlespider.crawl(Path("list.csv"), db=Path("a.db"), keep="ok", settings=settings)
    assert [(row["id"], row["title"], row["change"]) for row in rows] == [("07", "/a", "new")]
    assert read_rows("out.jsonl") == rows and type(rows[0]["change"]) is str
    assert [row["status"] for row in titlespider.crawl(db="a.db")] == [200, 404]


class Table:
    columns = ("url",)

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize(
    ("urls", "keywords", "error", "cause"),
    [
        (None, {}, TypeError, "Say which URLs"),
        (Table(), {}, TypeError, "one column"),
        (b"bytes", {}, TypeError, "not bytes"),
        ({"url": []}, {}, TypeError, "not dict"),
        (7, {}, TypeError, "not int"),
        (["", [""]], {}, TypeError, "entry 2 is of type list"),
        ([], {"field": ".sku"}, TypeError, "names and selectors"),
        ([], {"exclude": re.compile("a")}, TypeError, "exclude= takes text"),
        ([], {"_frontier": "a"}, TypeError, "no argument"),
        ([], {"settings": ["A=1"]}, TypeError, "takes a dict"),
        ([], {"settings": {"download_timeout": 1}}, ValueError, "capitals"),
        ([], {"settings": {"A": (n for n in "a")}}, TypeError, "cannot be sent"),
        ([], {"txt": "all"}, ValueError, "did you mean text="),
        ([""], {"fields": "titel"}, ValueError, "titel"),
        ([], {"settings": {"DOWNLOAD_TIMEOUT": "soon"}}, ValueError, "DOWNLOAD_TIMEOUT"),
        (Path("missing.txt"), {}, ValueError, "missing.txt"),
    ],
)
def test_wrong_calls_raise(urls, keywords, error, cause, capfd):
    with pytest.raises(error, match=cause):
        titlespider.crawl(urls, **keywords)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("keywords", "advice"),
    [
        ({}, "choose one with column=NAME or column=NUMBER."),
        ({"depth": 1}, 'add follow="site".'),
        ({"settings": {"FEEDS": "a"}}, 'as in settings={"FEEDS": {"…": …}}.'),
        (
            {"column": "old", "settings": {"FEEDS": {"a.xlsx": {"mode": "append"}}}},
            'use the mode "overwrite" to replace it',
        ),
    ],
)
def test_advice_is_in_pythons_terms(tmp_path, monkeypatch, keywords, advice):
    monkeypatch.chdir(tmp_path)
    Path("a.xlsx").write_text("old")
    Path("a.csv").write_text("old,new\nhttp://127.0.0.1/a,http://127.0.0.1/b\n")
    with pytest.raises(ValueError, match=re.escape(advice)):
        titlespider.crawl(Path("a.csv"), **keywords)


def test_an_unfinished_crawl_raises_with_its_rows(serve):
    urls = [serve(page("A")).url, serve(silence).url]
    with pytest.raises(titlespider.CrawlError, match="stopped before") as caught:
        titlespider.crawl(urls, settings={"CLOSESPIDER_ITEMCOUNT": 1})
    assert [row["title"] for row in caught.value.rows] == ["A"]


def test_a_fault_that_scrapy_only_logs_is_named():
    class Faulty:
        async def process_start(self, start):
            yield {}["on purpose"]

    with pytest.raises(titlespider.CrawlError, match="on purpose"):
        titlespider.crawl([""], settings={"SPIDER_MIDDLEWARES": {Faulty: 1}})


def test_rows_come_as_they_finish_and_a_break_ends_the_crawl(serve, capfd):
    urls = [serve(silence).url, serve(page("Quick")).url]

    async def first():
        async for row in titlespider.acrawl(urls):
            assert crawling()
            assert row["title"] == "Quick"
            break

    asyncio.run(first())
    wait_until(lambda: not crawling())
    assert capfd.readouterr() == ("", "")


def test_a_cancelled_task_ends_the_crawl(serve):
    site = serve(silence)

    async def cancel():
        task = asyncio.ensure_future(anext(titlespider.acrawl(site.url)))
        await asyncio.to_thread(wait_until, lambda: site.pages)
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() and not crawling()

    asyncio.run(cancel())


def test_a_slow_reader_holds_the_crawl_back_and_a_dead_process_raises(serve):
    site = serve(page("Long", "word " * 20_000))

    async def read():
        async with aclosing(titlespider.acrawl(site.urls(1000), workers=1)) as rows:
            await anext(rows)
            fetched = 0
            while fetched < (fetched := len(site.pages)):
                await asyncio.sleep(0.5)
            assert fetched < 500
            crawling()[0].kill()
            with pytest.raises(titlespider.CrawlError, match="ended early"):
                [row async for row in rows]

    asyncio.run(read())


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_caller(serve, sign):
    sites = [serve(silence), serve(silence)]
    code = "import sys, titlespider; titlespider.crawl(sys.argv[1:], workers=2)"
    words = [sys.executable, "-c", code, *(site.url for site in sites)]
    with subprocess.Popen(words, env=environment(), stderr=subprocess.PIPE, text=True) as caller:
        wait_until(lambda: all(site.pages for site in sites))
        family = psutil.Process(caller.pid).children(recursive=True)
        caller.send_signal(sign)
        wait_until(lambda: not any(map(has_not_ended, family)), 15)
        assert len(family) == 3 and caller.stderr.read().count("Traceback") == (sign == 2)


SCRIPT = """
import logging, signal, sys
import titlespider

class Stamp:
    def process_request(self, request):
        request.headers["X-Stamp"] = "script"

class Shout:
    def process_item(self, item):
        print("this must not spoil the rows")
        return {**item, "title": item["title"].upper()}

settings = {"DOWNLOADER_MIDDLEWARES": {Stamp: 500}, "ITEM_PIPELINES": {"__main__.Shout": 300}}
print(titlespider.crawl(sys.argv[1], settings=settings)[0]["title"])
assert "scrapy" not in sys.modules and not logging.root.handlers
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler

function = titlespider.crawl
from titlespider.crawl.frontier import Frontier
import titlespider.crawl.backlog, titlespider.spiders.titles
assert titlespider.crawl is function
"""


def test_a_script_with_components_of_its_own(serve):
    site = serve(page("quiet"))
    assert python("-c", SCRIPT, site.url) == "QUIET\n"
    assert site.pages[0].headers["X-Stamp"] == "script"
