"""One row for every URL: the page's title and text, or the reason there is none."""

__version__ = "1.0.0"
