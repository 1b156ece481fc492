"""Each thing that titlespider/internals/ assumes of Scrapy and Dask.

These run a bare spider, so that after an upgrade a failure names the assumption and nothing else.
"""

import asyncio
import threading

import pytest
from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import Response

from tests.crawl.command import wait_until
from titlespider import internals
from titlespider.internals.downloader import Downloader


class Handler:
    """Answers without a network, once the request's `gate` is open."""

    lazy = True

    async def download_request(self, request):
        if gate := request.meta.get("gate"):
            await gate.wait()
        return Response(request.url)

    async def close(self):
        pass


class Steps:
    """A downloader middleware and a pipeline, which note what passes them."""

    async def process_response(self, request, response):
        await turns()
        request.meta["steps"].append("middleware")
        if "refused" in request.url:
            raise IgnoreRequest
        return response

    async def process_item(self, item):
        await item["gate"].wait()
        item["steps"].append("pipeline")
        return item


class Idle(Spider):
    name = "idle"

    def parse(self, response):
        response.meta["steps"].append("callback")
        return response.meta.get("item")


def request(path="", **meta):
    return Request(f"http://a.test/{path}", meta={"steps": [], **meta}, dont_filter=True)


async def turns():
    """Time for all that can happen at once, and far less than the engine's heartbeat."""
    for _ in range(20):
        await asyncio.sleep(0.001)


async def until(condition):
    async with asyncio.timeout(4):
        while not condition():
            await turns()


def in_an_open_crawl(**settings):
    def stay_open():
        raise DontCloseSpider

    usual = {
        "TWISTED_REACTOR_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "DOWNLOADER": Downloader,
        "DOWNLOAD_HANDLERS": {"http": Handler},
        "DOWNLOADER_MIDDLEWARES_BASE": {},
        "DOWNLOADER_MIDDLEWARES": {Steps: 1},
        "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
        "ITEM_PIPELINES": {Steps: 1},
    }

    async def run(body):
        runner = AsyncCrawlerRunner(usual | settings)
        crawler, started = runner.create_crawler(Idle), asyncio.Event()
        crawler.signals.connect(stay_open, signals.spider_idle)
        crawler.signals.connect(started.set, signals.engine_started, weak=False)
        task = runner.crawl(crawler)
        await until(lambda: started.is_set() or (task.done() and task.result()))
        await turns()
        try:
            await body(crawler.engine)
        finally:
            await crawler.engine.close_spider_async(reason="finished", mode="fast")
            await task

    return lambda body: lambda: asyncio.run(run(body))


@in_an_open_crawl()
async def test_a_download_is_done_after_its_middlewares_and_before_its_callback(engine):
    internals.on_each_download(engine, lambda request: request.meta["steps"].append("done"))
    answered, refused = request(), request("refused")
    engine.crawl(refused)
    engine.crawl(answered)
    await until(lambda: "callback" in answered.meta["steps"])
    assert answered.meta["steps"] == ["middleware", "done", "callback"]
    assert refused.meta["steps"] == ["middleware", "done"]


@in_an_open_crawl(CONCURRENT_REQUESTS=1, CONCURRENT_CONNECTIONS_PER_HANDLER=9)
async def test_the_downloader_leaves_the_total_limit_to_the_scheduler(engine):
    gate, passing = asyncio.Event(), request("passing")
    engine.crawl(request(gate=gate))
    await turns()
    engine.crawl(passing)
    await until(lambda: "callback" in passing.meta["steps"])
    gate.set()


@in_an_open_crawl(DOWNLOAD_SLOTS={"slow": {"delay": 0.001}})
async def test_a_slot_is_named_by_its_host_and_forgotten_only_when_idle_and_undelayed(engine):
    gate = asyncio.Event()
    engine.crawl(request(gate=gate))
    engine.crawl(request(download_slot="slow"))
    await until(lambda: len(engine.downloader.slots) == 2)
    internals.forget_idle_slot(engine, "a.test")
    assert "a.test" in engine.downloader.slots
    gate.set()
    await until(lambda: not internals.requests_in_progress(engine))
    for name in ("a.test", "slow", "unknown"):
        internals.forget_idle_slot(engine, name)
    assert list(engine.downloader.slots) == ["slow"]
    assert await engine.download_async(request())


@in_an_open_crawl()
async def test_waking_makes_the_engine_ask_the_scheduler(engine):
    engine.scheduler.enqueue_request(waiting := request())
    await turns()
    assert not internals.requests_in_progress(engine)
    internals.wake(engine)
    await turns()
    assert waiting.meta["steps"] or internals.requests_in_progress(engine) == {waiting}


@in_an_open_crawl()
async def test_a_request_is_in_progress_until_its_item_has_passed_the_pipelines(engine):
    item = {"gate": asyncio.Event(), "steps": []}
    engine.crawl(sent := request(item=item))
    await until(lambda: "callback" in sent.meta["steps"])
    await turns()
    assert internals.requests_in_progress(engine) == {sent}
    item["gate"].set()
    await until(lambda: not internals.requests_in_progress(engine))
    assert item["steps"] == ["pipeline"]


@in_an_open_crawl()
async def test_sending_an_item_ends_after_the_pipelines_and_the_signal_that_feeds_use(engine):
    async def export(item):
        await turns()
        item["steps"].append("feed")

    engine.crawler.signals.connect(export, signals.item_scraped)
    item = {"gate": asyncio.Event(), "steps": []}
    item["gate"].set()
    await internals.send_to_pipelines(engine, item)
    assert item["steps"] == ["pipeline", "feed"]


seen_by_the_task = []
enough = threading.Event()


def watch_for_cancellation():
    is_cancelled = internals.dask_task_is_cancelled()
    while not enough.wait(0.02):
        seen_by_the_task.append(is_cancelled())


def test_a_dask_task_sees_that_its_client_has_gone():
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "n_workers": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(protocol="tcp", **options) as cluster:
        try:
            with distributed.Client(cluster) as client:
                task = client.submit(watch_for_cancellation)
                wait_until(lambda: seen_by_the_task or task.done())
                assert set(seen_by_the_task) == {False}
            wait_until(lambda: seen_by_the_task[-1], 10)
        finally:
            enough.set()
