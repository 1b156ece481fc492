"""A CrawlSpider on Scrapy's default settings: python crawl_spider.py LIST OUTPUT"""

import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

TEXT = "//body//text()[not(ancestor::script or ancestor::style)]"
START = Path(sys.argv[1]).read_text().strip()
ORIGIN = urlsplit(START)


class Stock(CrawlSpider):
    name = "stock"
    start_urls = (START,)
    allowed_domains = (ORIGIN.hostname,)
    rules = (Rule(LinkExtractor(f"^http://{re.escape(ORIGIN.netloc)}/"), "row", follow=True),)

    def row(self, response):
        if isinstance(response, HtmlResponse):
            text = " ".join(" ".join(response.xpath(TEXT).getall()).split())
            yield {"url": response.url, "title": response.css("title::text").get(), "text": text}

    parse_start_url = row


feeds = {sys.argv[2]: {"format": "jsonlines", "mode": "overwrite"}}
process = AsyncCrawlerProcess({"FEEDS": feeds, "LOG_LEVEL": "INFO"})
process.crawl(Stock)
process.start()
