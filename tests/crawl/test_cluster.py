"""A real Dask scheduler, with two workers."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.crawl.command import environment, wait_until
from tests.crawl.sites import after, named_by_path, page, redirect

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    def dask(*words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        process = subprocess.Popen(
            command, cwd=tmp_path, env=environment(), stderr=subprocess.DEVNULL
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        notice = tmp_path / "scheduler.json"
        scheduler = dask("scheduler", "--port", "0", "--scheduler-file", notice)
        address = json.loads(wait_until(lambda: notice.exists() and notice.read_text()))["address"]
        workers = [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        yield address, workers, scheduler


def is_fetching(worker):
    with suppress(psutil.Error):
        return any(child.net_connections() for child in psutil.Process(worker.pid).children())


def test_one_row_an_entry_though_a_worker_is_killed(serve, crawl, cluster):
    address, workers, _ = cluster
    sites = [serve(after(0.1, named_by_path)) for _ in range(10)]
    pointers = [serve(redirect(f"{sites[0].url}/via")) for _ in range(6)]
    urls = [*(url for site in sites for url in site.urls(40)), *(site.url for site in pointers)]
    process = crawl.start(urls, cluster=address, workers=2, db="crawl.sqlite")
    wait_until(lambda: next(filter(is_fetching, workers), None))
    victim = wait_until(lambda: time.sleep(0.2) or next(filter(is_fetching, workers), None))
    victim.kill()
    result = crawl.finish(process)
    assert (result.status, result.column("url")) == (0, urls), result.stderr
    assert {(row["outcome"], row["change"]) for row in result.rows} == {("ok", "new")}
    assert max(site.most_at_once for site in sites) == 4
    assert sum(len(site.pages) for site in sites) > len(urls)  # the lost task ran again


def test_links_are_followed(serve, crawl, cluster):
    other = serve(named_by_path)
    site = serve({"/": page("Home", f'<a href=/a></a><a href="{other.url}"></a>'), "*": page("A")})
    rows = crawl(site.url, cluster=cluster[0], follow="site,outbound").rows
    assert sorted((row["depth"], row["title"]) for row in rows) == [(0, "Home"), (1, "/"), (1, "A")]


def test_an_interrupt_stops_the_cluster_too(serve, crawl, cluster):
    address, workers, _ = cluster
    site = serve(after(0.2, named_by_path))
    process = crawl.start(site.urls(900), cluster=address)
    wait_until(lambda: site.pages)
    process.terminate()
    assert crawl.finish(process).status == 1
    wait_until(lambda: not any(psutil.Process(worker.pid).children() for worker in workers), 15)


def test_a_lost_scheduler_is_named(serve, crawl, cluster):
    address, _, scheduler = cluster
    site = serve(after(0.2, named_by_path))
    process = crawl.start(site.urls(900), cluster=address)
    wait_until(lambda: site.pages)
    scheduler.kill()
    result = crawl.finish(process)
    assert result.status == 1
    assert result.stderr.splitlines()[-1].startswith("The connection to the Dask scheduler")
    assert "Traceback" not in result.stderr


def test_an_unreachable_scheduler_is_named(crawl, closed_port):
    assert "Cannot use a Dask scheduler at" in crawl.refusal(
        "a.test", cluster=f"tcp://127.0.0.1:{closed_port}"
    )


def test_a_missing_extra_is_named(crawl, closed_port):
    (crawl.folder / "distributed.py").write_text("raise ImportError")
    assert "extra 'cluster'" in crawl.refusal("a.test", cluster=f"tcp://127.0.0.1:{closed_port}")
