"""A crawl that fetches nothing and yields given rows, in this process or as a program."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, AsyncCrawlerRunner

from titlespider.feeds.checks import prepare_feeds
from titlespider.feeds.extension import Feeds
from titlespider.feeds.formats import FORMATS
from titlespider.items import FIELDS, Outcome, Row
from titlespider.options import Options
from titlespider.stats import FAILURE_STAT

SETTINGS = {
    "TWISTED_REACTOR_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "FEED_EXPORTERS": FORMATS,
    "EXTENSIONS_BASE": {Feeds: 0},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOAD_HANDLERS_BASE": {},
    "LOG_LEVEL": "INFO",
}


def row(line, **values):
    usual = {
        "line": line,
        "url": f"https://example.org/{line}",
        "outcome": Outcome.OK,
        "status": 200,
        "title": f"Page {line}",
        "notes": [],
        "redirects": [],
        "fetched_at": "2026-05-04T03:02:01Z",
        "text": "Some text",
    }
    return Row(dict.fromkeys(FIELDS) | usual | values)


class RowsSpider(Spider):
    """Yields `rows`. A coroutine function among them is awaited with the crawler instead."""

    name = "rows"
    rows = ()
    options = Options()

    @classmethod
    def from_crawler(cls, crawler, **kwargs):
        spider = super().from_crawler(crawler, **kwargs)
        prepare_feeds(crawler.settings, spider)
        return spider

    async def start(self):
        for item in self.rows:
            if callable(item):
                await item(self.crawler)
            else:
                yield item


def crawl(rows, feeds, settings=None, **attributes):
    """Run in this process, and return the stats."""

    async def run():
        runner = AsyncCrawlerRunner(SETTINGS | {"FEEDS": feeds} | (settings or {}))
        crawler = runner.create_crawler(RowsSpider)
        await runner.crawl(crawler, rows=rows, **attributes)
        return crawler.stats.get_stats()

    return asyncio.run(run())


def export(path, rows, settings=None, columns=(), asked=None, original=None, **options):
    """Write one feed, which must succeed, and return its path."""
    spider = {"columns": columns, "options": asked or Options(), "original_table": original}
    stats = crawl(rows, {path: options}, settings, **spider)
    assert stats.get(FAILURE_STAT) is None
    return path


def run_program(rows, feeds, prelude="", **popen):
    """Run in a new process, after the Python code in `prelude`. It exits with any failure."""
    code = f"from tests.feeds.crawl import main\n{prelude}\nmain()"
    return subprocess.run(
        [sys.executable, "-B", "-c", code],
        input=json.dumps({"rows": rows, "feeds": feeds}).encode(),
        cwd=Path(__file__).parents[2],
        timeout=60,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen},
    )


def main():
    job = json.load(sys.stdin)
    process = AsyncCrawlerProcess(SETTINGS | {"FEEDS": job["feeds"]})
    crawler = process.create_crawler(RowsSpider)
    process.crawl(crawler, rows=job["rows"])
    process.start()
    sys.exit(crawler.stats.get_value(FAILURE_STAT))
