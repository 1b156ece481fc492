"""The one place where the spider meets the browser."""

from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.crawl.visit import Visit
from titlespider.options import Options
from titlespider.page import Page


class Renderer:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        """Raises UserError, before anything is fetched, if there is no browser to use."""
        raise NotImplementedError

    async def read(self, visit: Visit, response: Response, plain: Page) -> Page:
        """The page after its scripts have run, or `plain` if it needs none or they fail."""
        raise NotImplementedError
