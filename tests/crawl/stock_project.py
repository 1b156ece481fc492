"""Somebody else's Scrapy project, with our three components. Run: URL, and settings as JSON."""

import json
import sys
from dataclasses import dataclass

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import JsonRequest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import SitemapSpider

SETTINGS = {
    "DOWNLOADER_MIDDLEWARES": {
        "titlespider.middlewares.html_filter.HtmlFilter": 585,
        "titlespider.middlewares.encoding.Encoding": 582,
    },
    "ITEM_PIPELINES": {
        "titlespider.pipelines.whitespace.Whitespace": 100,
        "scrapy.pipelines.files.FilesPipeline": 200,
    },
    "FILES_STORE": "files",
    "FEEDS": {"out.jsonl": {"format": "jsonlines"}},
    "JOBDIR": "job",
    "SCHEDULER_DEBUG": True,
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,  # which would download a list of suffixes
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "WARNING",
}


class Entry(scrapy.Item):
    name = scrapy.Field()
    title = scrapy.Field()
    unset = scrapy.Field()


@dataclass(frozen=True)
class Record:
    name: str
    parts: list


class Shop(SitemapSpider):
    name = "shop"

    async def start(self):
        async for request in super().start():
            yield request
        site = self.sitemap_urls[0].removesuffix("/robots.txt")
        yield scrapy.Request(f"{site}/api?1", self.read_json, meta={"allow_non_html": True})
        yield JsonRequest(f"{site}/api?2", self.read_json)
        yield scrapy.Request(f"{site}/api?3", errback=self.failed, meta={"visit": 1})
        yield scrapy.Request(f"{site}/packed.pdf", errback=self.failed)
        yield Entry(name="item", title=" Two\n lines ")
        yield Record("dataclass", [" a \xa0b ", {"text": " c \n\n d "}, 5])
        yield {"name": "media", "file_urls": [f"{site}/file.pdf"]}

    def parse(self, response):
        yield {
            "name": response.url.split("/", 3)[3],
            "title": response.css("title::text").get(),
            "text": response.xpath("string(//p)").get(),
            "links": [link.text for link in LinkExtractor().extract_links(response)],
            "again": scrapy.Selector(response).css("title::text").get(),
            "encoding": response.encoding,
        }

    def read_json(self, response):
        yield {"name": response.url.split("/", 3)[3], **response.json()}

    def failed(self, failure):
        yield {"name": failure.request.url.split("/", 3)[3], "error": str(failure.value)}


if __name__ == "__main__":
    process = AsyncCrawlerProcess(SETTINGS | json.loads(sys.argv[2]))
    crawl = process.crawl(Shop, sitemap_urls=[f"{sys.argv[1]}/robots.txt"])
    process.start()
    crawl.result()
