"""A spider on Scrapy's default settings: python stock.py LIST OUTPUT"""

import sys
from pathlib import Path

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess

TEXT = "//body//text()[not(ancestor::script or ancestor::style)]"


class Stock(Spider):
    name = "stock"
    start_urls = Path(sys.argv[1]).read_text().split()

    def parse(self, response):
        text = " ".join(" ".join(response.xpath(TEXT).getall()).split())
        yield {"url": response.url, "title": response.css("title::text").get(), "text": text}


feeds = {sys.argv[2]: {"format": "jsonlines", "mode": "overwrite"}}
process = AsyncCrawlerProcess({"FEEDS": feeds, "LOG_LEVEL": "INFO"})
process.crawl(Stock)
process.start()
