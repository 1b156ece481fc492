"""A subclass's own requests to `parse` are treated as entries are."""

from tests.crawl.command import read_rows
from tests.crawl.sites import named_by_path, reply
from tests.crawl.test_installed import python

SCRIPT = """
import sys
from scrapy import Request
from scrapy.crawler import AsyncCrawlerProcess
from titlespider.spiders.titles import TitlesSpider

class Mine(TitlesSpider):
    async def parse(self, response):
        async for row in super().parse(response):
            yield row
        if response.url == sys.argv[1]:
            for url in sys.argv[2:]:
                yield Request(url)

process = AsyncCrawlerProcess({"FEEDS": {"out.jsonl": {}}, "RETRY_TIMES": 0, "LOG_FILE": "log"})
process.crawl(Mine, urls=sys.argv[1])
process.start()
"""


def test_they_are_filtered_get_a_row_when_they_fail_and_are_counted_apart(serve, tmp_path):
    site = serve(
        {
            "/pdf": reply(b"%PDF-1.4"),
            "/gone": reply(status=404),
            "/cut": lambda _: b"",
            "*": named_by_path,
        }
    )
    paths = ["listed", "page", "pdf", "gone", "cut"]
    python("-c", SCRIPT, *(f"{site.url}/{path}" for path in paths), cwd=tmp_path)
    rows = read_rows(tmp_path / "out.jsonl")
    assert sorted((row["line"], row["outcome"], row["title"]) for row in rows) == [
        (0, "connection_error", None),
        (0, "http_error", None),
        (0, "not_html", None),
        (0, "ok", "/page"),
        (1, "ok", "/listed"),
    ]
    log = (tmp_path / "log").read_text()
    assert ": 1 URL in " in log and " s: 1 ok\n" in log and "own requests: 4" in log
