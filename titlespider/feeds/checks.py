"""Finds what is wrong with the feeds before anything is fetched or overwritten."""

import errno
import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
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
from titlespider.feeds.formats.base import RowExporter, options_of
from titlespider.feeds.formats.csv import CsvExporter
from titlespider.feeds.outputs import REMOTE_STORAGES, Feed, each_feed
from titlespider.feeds.places import (
    cannot_write,
    check_appendable,
    check_mode,
    regular_file,
    size_of,
)
from titlespider.items import OPTIONAL_FIELDS
from titlespider.lists.passwords import mask_passwords

# The module that a storage needs, and the package it comes in.
_LIBRARIES = {
    S3FeedStorage: ("boto3", "boto3"),
    GCSFeedStorage: ("google.cloud.storage", "google-cloud-storage"),
}


def prepare_feeds(settings: BaseSettings, spider: Spider) -> None:
    """Give every feed an explicit mode, or raise UserError. No file is touched."""
    named = settings.getdict("FEEDS")
    if uri := settings["FEED_URI"]:  # Scrapy's older way to name one
        named = {uri: {"format": settings["FEED_FORMAT"]}} | named
        replace(settings, "FEED_URI", None)
    feeds = {}
    paths: set[Path] = set()
    for key, given in named.items():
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
    elif not regular_file(path):
        if not os.access(path, os.W_OK):  # Opening a pipe would wait for its reader.
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    else:
        check_mode(path, feed.mode, feed.exporter)
        os.close(os.open(path, os.O_WRONLY))
        _check_header(feed, exporter, all_known=False)


def check_columns(settings: BaseSettings, spider: Spider) -> None:
    """Once the list is read, check the chosen fields and the header of a CSV that is added to."""
    options = options_of(spider)
    known = (*options.row_fields, *getattr(spider, "columns", ()))
    all_known = _only_ours([type(spider), *_enabled(settings, "SPIDER_MIDDLEWARES")])
    check_names = all_known and _only_ours(_enabled(settings, "ITEM_PIPELINES"))
    if check_names:
        _check_fields("fields=", options.fields or (), known)
    for feed in each_feed(settings, spider):
        if check_names and not feed.options.get("item_processor"):
            where = (
                f"The fields of {feed.uri}" if feed.given.get("fields") else "FEED_EXPORT_FIELDS"
            )
            _check_fields(mask_passwords(where), feed.options["fields"] or (), known)
        _check_header(feed, feed.idle_exporter(), all_known=all_known)


def _check_fields(where: str, names: Iterable[str], known: tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            advice = f"choose from {', '.join(known)}."
            if name in OPTIONAL_FIELDS:
                advice = f"ask for it with -a add={name}."
            elif close := get_close_matches(str(name), known, 1):
                advice = f"did you mean {close[0]!r}?"
            raise UserError(f"{where}: no row has a field {name!r}; {advice}")


def _check_header(feed: Feed, exporter: RowExporter | None, *, all_known: bool) -> None:
    """Check the columns that are known by now. The rows settle those that users add."""
    path = regular_file(feed.path)
    if not (isinstance(exporter, CsvExporter) and feed.mode == "append" and path and size_of(path)):
        return
    pipelines = _enabled(feed.settings, "ITEM_PIPELINES")
    if exporter.names:
        exporter.check_header(path, exporter.names.values())
    elif not feed.options.get("item_processor") and _only_ours(pipelines):
        exporter.check_header(path, exporter.expected, more_may_follow=not all_known)


def _enabled(settings: BaseSettings, table: str) -> list[object]:
    return [key for key, order in settings.getdict(table).items() if order is not None]


def _only_ours(components: Iterable[object]) -> bool:
    """Whether none of these classes or import paths is a user's, which could add any field."""
    modules = (each if isinstance(each, str) else each.__module__ for each in components)
    return all(module.startswith(("titlespider.", "scrapy.")) for module in modules)
