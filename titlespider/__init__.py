"""One row for every URL: the page's title and text, or the reason there is none."""

from titlespider.page import Page, read_page

__all__ = ["Page", "read_page"]
__version__ = "1.0.0"
