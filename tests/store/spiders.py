"""Subclasses, as users write them."""

from scrapy import Request

from titlespider.items import Row
from titlespider.spiders.titles import TitlesSpider


class Sized(TitlesSpider):
    name = "sized"

    async def parse(self, response):
        async for each in super().parse(response):
            if isinstance(each, Row):
                each["size"] = len(response.body)
            yield each


class Unpaired(TitlesSpider):
    name = "unpaired"

    async def parse(self, response):
        async for row in super().parse(response):
            row["text"] += "\ud800"
            row.is_clean = True
            yield row


class Edit:
    """A pipeline, of the old kind that takes the spider."""

    def process_item(self, item, spider):
        item["text"] = spider.settings["NEW_TEXT"]
        return item


class Wandering(TitlesSpider):
    """It also fetches two pages at the start, and a page beside each entry."""

    name = "wandering"

    async def start(self):
        if self.run:
            for path in ("/first", "/second"):
                yield Request(self._site + path)
        async for each in super().start():
            yield each

    async def parse(self, response):
        async for each in super().parse(response):
            yield each
            if isinstance(each, Row) and each["line"]:
                yield Request(f"{response.url}/beside")
