"""Rows -> files: the formats, and what keeps an output safe.

Before the crawl, `outputs` works out what each feed comes to and `checks` refuses the wrong ones.
During it, `extension` takes the `locks` and puts `guards` around Scrapy's storages and the
exporters of `formats`, which write to a `rowfile`.
"""
