"""Files given with -o, which a resumed run must not append the same rows to again.

The store notes each file's size when a run starts. Resuming cuts it back to that size, and all
the run's rows are then written anew.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FileFeedStorage
from scrapy.settings import BaseSettings

from titlespider.component import replace
from titlespider.errors import UserError
from titlespider.feeds.outputs import Feed, each_feed, mode_of
from titlespider.feeds.places import local_path, regular_file, size_of
from titlespider.items import Outcome

Sizes = dict[str, int]


def allow_rewriting(settings: BaseSettings, sizes: Sizes) -> None:
    """A file that this run began can be written again in any format, appendable or not."""
    feeds = settings.getdict("FEEDS")
    for uri, options in feeds.items():
        appends = mode_of(options, settings, FileFeedStorage) == "append"
        if appends and sizes.get(str(regular_file(local_path(str(uri))))) == 0:
            feeds[uri] = {**options, "mode": "overwrite", "resumed": True}
    replace(settings, "FEEDS", feeds)


def rewind(crawler: Crawler, sizes: Sizes, is_ours: Callable[[str], bool]) -> Sizes:
    """Cut back the files in `sizes`, and return it with the sizes of any others."""
    sizes, grown = dict(sizes), []
    for path, feed in _appended(crawler):
        size = size_of(path)
        start = sizes[str(path)] = min(size, sizes.get(str(path), size))
        if start < size:
            if not all(map(is_ours, _urls_after(feed, path, start))):
                raise UserError(
                    f"{path} has had other rows added since this crawl stopped; "
                    "name another output."
                )
            grown.append(path)
    for path in grown:
        os.truncate(path, sizes[str(path)])
    return sizes


def _appended(crawler: Crawler) -> Iterator[tuple[Path, Feed]]:
    assert crawler.spider
    for feed in each_feed(crawler.settings, crawler.spider):
        if feed.mode != "append" and not feed.given.get("resumed"):
            continue
        if "%(batch_id)" in feed.uri and "time)" not in feed.uri:
            raise UserError(
                f"With a db, batches such as {feed.uri} cannot be appended to; "
                "use -O or mode overwrite."
            )
        if path := regular_file(feed.path):
            yield path, feed


def _urls_after(feed: Feed, path: Path, start: int) -> Iterator[str]:
    exporter = feed.idle_exporter()
    for row in exporter.read_back(path, start) if exporter else ():
        # A bad line is cleaned on its way into a row.
        if isinstance(url := row.get("url"), str) and row.get("outcome") != Outcome.INVALID_URL:
            yield url
