"""Files given with -o, which a resumed run must not append the same rows to again.

The store notes each file's size when a run starts. Resuming cuts it back to that size, and all
the run's rows are then written anew.
"""

import csv
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import orjson
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import BaseSettings

from titlespider.configure import replace
from titlespider.errors import UserError
from titlespider.exporters import FORMATS
from titlespider.extensions.feed_checks import local_path, regular_file

Sizes = dict[str, int]
_DELIMITERS = {"csv": ",", "tsv": "\t"}


def _file(uri: object) -> Path | None:
    path = local_path(str(uri))
    return path and regular_file(path, may_be_new=True)


def allow_rewriting(settings: BaseSettings, sizes: Sizes) -> None:
    """A file that this run began can be written again in any format, appendable or not."""
    feeds = settings.getdict("FEEDS")
    for uri, options in feeds.items():
        if (options.get("mode") or settings["FEED_MODE"] or "append") != "append":
            continue
        if "%(batch_id)" in str(uri) and "time)" not in str(uri):
            raise UserError(
                f"With a db, batches such as {uri} cannot be appended to; use -O or mode overwrite."
            )
        if sizes.get(str(_file(uri))) == 0:
            feeds[uri] = {**options, "mode": "overwrite", "resumed": True}
    replace(settings, "FEEDS", feeds)


def rewind(crawler: Crawler, sizes: Sizes, is_ours: Callable[[str], bool]) -> Sizes:
    """Cut back the files in `sizes`, and return it with the sizes of any others."""
    feeds = crawler.get_extension(FeedExporter)
    files = {
        path: slot.format
        for slot in (feeds.slots if feeds else ())
        if slot.feed_options["mode"] == "append" or slot.feed_options.get("resumed")
        if (path := _file(slot.uri))
    }
    now = {str(path): path.stat().st_size if path.exists() else 0 for path in files}
    grown = [path for path in files if now[str(path)] > sizes.get(str(path), now[str(path)])]
    for path in grown:
        if not all(map(is_ours, _urls_after(path, files[path], sizes[str(path)]))):
            raise UserError(
                f"{path} has had other rows added since this crawl stopped; name another output."
            )
    for path in grown:
        os.truncate(path, sizes[str(path)])
    return sizes | {path: min(size, sizes.get(path, size)) for path, size in now.items()}


def _urls_after(path: Path, feed_format: str, start: int) -> Iterator[str]:
    records: Iterator[Any] = iter(())
    with path.open("rb") as file:
        if FORMATS.get(feed_format) == FORMATS["jsonl"]:
            file.seek(start)
            records = (orjson.loads(line) for line in file if line.endswith(b"\n"))
        elif delimiter := _DELIMITERS.get(feed_format):
            csv.field_size_limit(2**31 - 1)
            header = file.readline().decode("utf-8-sig", "replace").rstrip().split(delimiter)
            file.seek(max(start, file.tell()))
            text = TextIOWrapper(file, "utf-8", "replace", newline="")
            rows = csv.reader(text, delimiter=delimiter)
            records = (
                dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header)
            )
        with suppress(ValueError, csv.Error):  # compressed, or in another encoding
            # A bad line's cell may have been altered for Excel.
            yield from (
                r["url"] for r in records if "url" in r and r.get("outcome") != "invalid_url"
            )
