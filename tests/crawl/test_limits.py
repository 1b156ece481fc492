"""Pages that hang, never end or fill the memory, and the cores that a container allows."""

import gzip
import os

import pytest

from tests.crawl.network_stubs import stub
from tests.crawl.sites import endless, named_by_path, page, reply, silence
from titlespider.parallel.cores import usable_cores


def test_only_the_pages_that_hang_are_lost(serve, crawl):
    first_four = serve({"*": named_by_path} | {f"/{n}": silence for n in range(4)})
    only_one = serve({"/0": named_by_path, "*": silence})
    never_ends = serve(endless(page("Endless", length=False), b"<p>More.", pause=0.1))
    urls = [*first_four.urls(30), *only_one.urls(25), never_ends.url]
    result = crawl(urls, settings=["DOWNLOAD_TIMEOUT=1"])
    outcomes = ["timeout"] * 4 + ["ok"] * 27 + ["timeout"] * 24 + ["ok"]
    assert result.column("outcome") == outcomes
    assert len(only_one.pages) <= 1 + 10
    assert result.rows[-1]["notes"] == ["truncated"] and len(never_ends.pages) == 1


def test_a_challenge_with_a_busy_status_is_not_asked_again(serve, crawl):
    site = serve(reply("Checking", status=429, cf_mitigated="challenge"))
    result = crawl(site.urls(12), settings=["TITLESPIDER_MAX_RETRY_AFTER=0.1"])
    assert result.column("outcome") == ["blocked"] * 12
    assert set(site.hits.values()) == {1}


def test_downloads_that_do_not_fit_in_memory_are_made_again_later(serve, crawl):
    whole = page("Big", f"<!--{'x' * 600_000}-->The end.")

    def in_two_parts(request):
        yield whole[:-100]
        request.site.closing.wait(0.3)
        yield whole[-100:]

    sites = [serve(in_two_parts) for _ in range(24)]
    rows = crawl([site.url for site in sites], settings=[stub("LittleMemory")]).rows
    assert [(row["text"], row["notes"]) for row in rows] == [("The end.", [])] * 24
    assert sum(len(site.pages) for site in sites) > 24


# The second has the downloader use Scrapy's own chain of middlewares.
CHAINS = ["RESPONSE_MAX_ACTIVE_SIZE=0", "RESPONSE_MAX_ACTIVE_SIZE=1000000000"]
BIG = f"<title>Big</title><!--{'x' * 400_000}-->".encode()


@pytest.mark.parametrize("chain", CHAINS)
def test_responses_that_a_users_component_keeps_hold_up_no_page(serve, crawl, chain):
    site = serve(reply(BIG))
    result = crawl(
        site.urls(20), settings=[stub("KeepsResponses", "DOWNLOADER_MIDDLEWARES"), chain]
    )
    assert result.column("title") == ["Big"] * 20
    assert len(site.pages) == 20


@pytest.mark.parametrize("chain", CHAINS)
def test_a_page_is_not_unpacked_while_others_fill_the_memory(serve, crawl, chain):
    urls = [serve(reply(gzip.compress(BIG), Content_Encoding="gzip")).url for _ in range(8)]
    result = crawl(urls, settings=[stub("SlowToRead", "ITEM_PIPELINES"), chain])
    assert max(result.column("at_once")) <= 3


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "9900000 100000"}, 16),
        ({"jobs/cpu.max": "300000 100000", "jobs/ours/cpu.max": "max 100000"}, 3),
        ({"others/cpu.max": "100000 100000"}, 16),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_a_cpu_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(16), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/jobs/ours"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usable_cores(tmp_path) == cores
