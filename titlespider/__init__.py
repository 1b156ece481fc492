"""One row for every URL: the page's title and text, or the reason there is none."""

from importlib import import_module

# Python sets a subpackage's name here when it first imports it. Done later, that would replace
# the function `crawl`.
import_module("titlespider.crawl")

from titlespider.api.calls import CrawlError, acrawl, crawl  # noqa: E402
from titlespider.page import Page, read_page  # noqa: E402

__all__ = ["CrawlError", "Page", "acrawl", "crawl", "read_page"]
__version__ = "2.0.0"
