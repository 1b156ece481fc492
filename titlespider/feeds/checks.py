"""Finds what is wrong with the feeds before anything is fetched or overwritten."""

import errno
import os
import re
from importlib import import_module
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage, GCSFeedStorage, S3FeedStorage
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from titlespider.component import replace
from titlespider.errors import UserError
from titlespider.feeds.formats.base import RowExporter
from titlespider.feeds.formats.csv import CsvExporter
from titlespider.feeds.outputs import REMOTE_STORAGES, Feed, each_feed
from titlespider.feeds.places import cannot_write, check_appendable, regular_file

# The module that a storage needs, and the package it comes in.
_LIBRARIES = {
    S3FeedStorage: ("boto3", "boto3"),
    GCSFeedStorage: ("google.cloud.storage", "google-cloud-storage"),
}


def prepare_feeds(settings: BaseSettings, spider: Spider) -> None:
    """Give every feed an explicit mode, or raise UserError. No file is touched."""
    feeds = {}
    paths: set[Path] = set()
    for key, given in settings.getdict("FEEDS").items():
        try:
            feed = Feed(key, given, settings, spider)
            _check(feed)
        except UserError:
            raise
        except Exception as error:  # Libraries and users' components raise all kinds.
            raise cannot_write(str(key), error) from error
        if path := regular_file(feed.path):
            if path in paths:
                raise cannot_write(feed.uri, "two outputs name this file")
            paths.add(path)
        feeds[key] = feed.given
    replace(settings, "FEEDS", feeds)


def _check(feed: Feed) -> None:
    _check_options(feed)
    exporter = feed.idle_exporter()
    if feed.path:
        _check_file(feed, feed.path, exporter)
    elif issubclass(feed.storage, REMOTE_STORAGES):
        _check_remote(feed, exporter)


def _check_options(feed: Feed) -> None:
    modes = getattr(feed.storage, "supported_modes", None) or FileFeedStorage.supported_modes
    if feed.mode and feed.mode not in modes:
        raise ValueError(f"its mode, {feed.mode!r}, is not one of {', '.join(sorted(modes))}")
    if size := feed.options["batch_item_count"]:
        if not isinstance(size, int):
            raise ValueError("its batch_item_count must be a whole number, without quotes")
        if not re.search(r"%\(batch_time\)s|%\(batch_id\)", feed.uri):
            raise ValueError("batches need %(batch_id)d or %(batch_time)s in the name")
    for plugin in feed.options.get("postprocessing") or ():
        load_object(plugin)(BytesIO(), feed.options).close()
    for option in ("item_filter", "item_processor"):
        if feed.options.get(option):
            load_object(feed.options[option])
    for item_class in feed.options.get("item_classes") or ():
        load_object(item_class)
    if folder := feed.settings["FEED_TEMPDIR"]:
        if not Path(folder).is_dir():
            raise ValueError(f"FEED_TEMPDIR, {folder}, is not a folder")
        TemporaryFile(dir=folder).close()


def _check_remote(feed: Feed, exporter: RowExporter | None) -> None:
    address = urlparse(feed.first_uri)
    if not address.hostname or address.port == 0:  # Reading a port that is no number raises.
        raise ValueError("it names no host or bucket")
    for storage, (module, package) in _LIBRARIES.items():
        if issubclass(feed.storage, storage):
            try:
                import_module(module)
            except ImportError as error:
                raise ValueError(f"it needs `pip install {package}`") from error
    if feed.mode == "append":
        # What is there cannot be seen from here, so the format must be safe in any case.
        check_appendable(feed.uri, feed.exporter)
        if isinstance(exporter, CsvExporter) and exporter.has_header:
            raise ValueError("appending to a remote file would repeat its header, so use -O")


def _check_file(feed: Feed, path: Path, exporter: RowExporter | None) -> None:
    if path.is_dir() or feed.uri.endswith(("/", os.sep)):
        raise ValueError("it is a folder, and the output needs a file name")
    if not path.exists():
        folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
        TemporaryFile(dir=folder).close()
    elif feed.mode == "create":
        raise ValueError("it exists already, so use -O to replace it or choose another name")
    elif not regular_file(path):
        if not os.access(path, os.W_OK):  # Opening a pipe would wait for its reader.
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    else:
        os.close(os.open(path, os.O_WRONLY))
        if feed.mode == "append" and path.stat().st_size:
            check_appendable(path, feed.exporter)
            _check_header(feed, path, exporter, whole=False)


def check_columns(settings: BaseSettings, spider: Spider) -> None:
    """Once the list is read, its own columns can be checked against a CSV that is added to."""
    for feed in each_feed(settings, spider):
        path = regular_file(feed.path)
        if feed.mode == "append" and path and path.exists() and path.stat().st_size:
            is_subclass = not type(spider).__module__.startswith("titlespider.")
            _check_header(feed, path, feed.idle_exporter(), whole=not is_subclass)


def _check_header(feed: Feed, path: Path, exporter: RowExporter | None, *, whole: bool) -> None:
    """Check the columns that are known by now. The first row settles those that users add."""
    if not isinstance(exporter, CsvExporter):
        return
    if exporter.names:
        exporter.check_header(path, exporter.names.values())
    elif not feed.options.get("item_processor") and _all_ours(feed.settings, "ITEM_PIPELINES"):
        whole = whole and _all_ours(feed.settings, "SPIDER_MIDDLEWARES")
        exporter.check_header(path, exporter.expected, more_may_follow=not whole)


def _all_ours(settings: BaseSettings, table: str) -> bool:
    return all(str(path).startswith("titlespider.") for path in settings.getdict(table))
