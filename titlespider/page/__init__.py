"""From a page's bytes to its title, text and metadata. Nothing here imports Scrapy."""

from titlespider.page.diagnosis.walls import challenge_detail
from titlespider.page.extract import Page, extract_page, read_page, title_is_certain
from titlespider.page.metadata import parse_refresh
from titlespider.page.options import PageOptions, Served
from titlespider.page.whitespace import clean_fields

__all__ = [
    "Page",
    "PageOptions",
    "Served",
    "challenge_detail",
    "clean_fields",
    "extract_page",
    "parse_refresh",
    "read_page",
    "title_is_certain",
]
