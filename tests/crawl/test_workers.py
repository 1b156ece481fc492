"""Workers and shards."""

import asyncio
import resource
from collections import Counter
from itertools import accumulate, cycle
from threading import Event
from types import SimpleNamespace

import psutil
import pytest

from tests.crawl.command import wait_until
from tests.crawl.sites import after, named_by_path, page, silence
from titlespider.options import Shard
from titlespider.parallel import parsers
from titlespider.parallel.cores import usable_cores
from titlespider.parallel.split import Split, in_shard


def test_a_killed_worker_costs_no_row(serve, crawl):
    sites = [serve(after(0.05, named_by_path)) for _ in range(8)]
    urls = [url for site in sites for url in site.urls(40)]
    process = crawl.start(urls, "-L", "INFO", workers=2)
    wait_until(lambda: all(len(site.pages) > 4 for site in sites))
    psutil.Process(process.pid).children()[0].kill()
    result = crawl.finish(process)
    assert (result.status, result.column("url")) == (0, urls)
    assert set(result.column("outcome")) == {"ok"}
    assert "A worker died" in result.stderr and "'downloader/request_count'" in result.stderr


def test_a_page_that_kills_workers_gets_its_row_and_no_other(serve, crawl):
    site = serve({"/3": page("CRASH"), "*": named_by_path})
    outcomes = crawl(site.urls(7), workers=2, fragile=True).column("outcome")
    assert outcomes == ["ok"] * 3 + ["unreadable"] + ["ok"] * 3


@pytest.mark.skipif(usable_cores() < 2, reason="a parser needs a core of its own")
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_busy_crawl_of_one_host_gets_a_parser_and_can_lose_it(serve, crawl, is_killed):
    costly, has_parser = "<p>One <b>two</b> three.</p>" * 3000, Event()

    def route(request):
        return page(request.path, "Cheap." if has_parser.is_set() else costly)

    site = serve(route)
    process = crawl.start(site.urls(300), text="markdown")
    [parser] = wait_until(psutil.Process(process.pid).children)
    wait_until(lambda: "titlespider.parallel.parsers" in parser.cmdline())
    has_parser.set()
    if is_killed:
        parser.kill()
    rows = crawl.finish(process).rows
    assert [row["title"] for row in rows] == [f"/{n}" for n in range(300)]
    assert {row["text"][-6:] for row in rows} == {"three.", "Cheap."}
    assert site.most_at_once <= 4
    assert not parser.is_running()


@pytest.mark.parametrize(
    ("between", "left", "size", "started"),
    [(0.001, 500, 10, 2), (0.1, 500, 10, 0), (0.001, 20, 10, 0), (0.001, 500, 3_000_000, 0)],
    ids=["busy", "waiting-for-the-network", "nearly-done", "huge-pages"],
)
def test_parsers_start_only_where_they_pay(monkeypatch, between, left, size, started):
    clock, running = accumulate(cycle([between, 0.01])), []
    monkeypatch.setattr(parsers, "monotonic", clock.__next__)
    monkeypatch.setattr(parsers, "extract_page", lambda *_: "page")
    monkeypatch.setattr(parsers._Parser, "run", lambda self: asyncio.sleep(0, running.append(self)))

    async def read_all():
        pool, decoded = parsers.Parsers(2, lambda: left), SimpleNamespace(text="a" * size)
        assert {await pool.read(decoded, None, None) for _ in range(200)} == {"page"}
        await asyncio.sleep(0)
        await pool.close()

    asyncio.run(read_all())
    assert len(running) == started


def test_no_worker_outlives_a_killed_parent(serve, crawl):
    site = serve(silence)
    process = crawl.start(site.urls(2), workers=2)
    wait_until(lambda: site.pages)
    workers = psutil.Process(process.pid).children()
    process.kill()
    crawl.finish(process)  # returns once no process holds its pipes
    assert len(workers) == 2
    wait_until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))


def test_shards_share_out_the_list_by_host(serve, crawl):
    urls = [url for _ in range(12) for url in serve(named_by_path).urls(2)] + ["not a url"]
    first, second = (crawl(urls, shard=f"{n}/2").rows for n in (1, 2))
    assert sorted(row["line"] for row in first + second) == list(range(1, 26))
    hosts = [{row["url"].rpartition("/")[0] for row in rows} for rows in (first, second)]
    assert not hosts[0] & hosts[1]


def test_the_split_is_fixed_and_workers_divide_a_shard():
    hosts = ["example.org", "www.example.org", "example.com", "example.net"]
    assert [Split(1000, Shard()).part_of(host) for host in hosts] == [461, 461, 710, 472]
    shard = Shard(1, 2)
    ours = [host for n in range(200) if in_shard(host := f"h{n}.test", shard)]
    assert {Split(2, shard).part_of(host) for host in ours} == {0, 1}


def test_a_few_hosts_are_dealt_out_by_size():
    sizes = [("a.test", 50), ("b.test", 30), ("www.a.test", 20), ("c.test", 20), ("d.test", 20)]
    split = Split.balanced(2, Shard(), sizes)
    assert [split.part_of(host) for host, _ in sizes] == [0, 1, 0, 1, 1]


def test_many_hosts_fit_a_low_limit_on_open_files(serve, crawl):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    site = serve(after(0.1, named_by_path))
    names = {f"h{n}.test": [site.address] for n in range(300)}
    urls = [f"http://{name}:{site.port}/" for name in names]
    result = crawl(urls, names=names, popen={"preexec_fn": few_files}, settings=["RETRY_TIMES=0"])
    assert set(result.column("outcome")) == {"ok"}


def test_a_plain_crawl_imports_no_extra_and_its_workers_no_output(serve, crawl):
    urls = serve(page("T")).urls(2)
    said = crawl.attempt(urls, workers=2, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imports = Counter(line.rpartition(" ")[2] for line in said.splitlines())
    assert imports["titlespider.crawl.visit"] == 3
    assert imports["titlespider.feeds.rowfile"] == imports["titlespider.store.store"] == 1
    assert imports.keys().isdisjoint({"numpy", "playwright", "pyarrow", "xlsxwriter", "dask"})
