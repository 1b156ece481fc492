"""Finds what is wrong with the feeds before anything is fetched or overwritten."""

import errno
import os
import re
from datetime import UTC, datetime
from importlib import import_module
from io import BytesIO
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.exporters import JsonItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import (
    FileFeedStorage,
    FTPFeedStorage,
    GCSFeedStorage,
    S3FeedStorage,
    StdoutFeedStorage,
    apply_uri_params,
)
from scrapy.settings import Settings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import load_object
from w3lib.url import file_uri_to_path

from titlespider.errors import UserError
from titlespider.exporters.base import RowExporter
from titlespider.exporters.csv import CsvExporter
from titlespider.lists.passwords import mask_passwords

DEFAULT_MODES = {
    FileFeedStorage: "append",
    StdoutFeedStorage: "append",
    FTPFeedStorage: "overwrite",
    GCSFeedStorage: "overwrite",
    S3FeedStorage: "overwrite",
}
# The module that a storage needs, and the package it comes in.
LIBRARIES = {
    S3FeedStorage: ("boto3", "boto3"),
    GCSFeedStorage: ("google.cloud.storage", "google-cloud-storage"),
}


def prepare_feeds(settings: Settings, spider: Spider | None = None) -> None:
    """Give every feed an explicit mode, or raise UserError. No file is touched.

    With the spider, URI templates that use its attributes are checked here too.
    """
    feeds = {}
    paths: set[Path] = set()
    for key, options in settings.getdict("FEEDS").items():
        uri = str(key.absolute() if isinstance(key, Path) else key)
        try:
            feed = _Feed(uri, options, settings, spider)
            feed.check()
        except (OSError, ValueError, TypeError, LookupError, ImportError, NameError) as error:
            raise cannot_write(uri, error) from error
        if feed.path and (path := regular_file(feed.path, may_be_new=True)):
            if path in paths:
                raise cannot_write(uri, "two outputs name this file")
            paths.add(path)
        feeds[key] = feed.options
    if feeds:
        settings.set("FEEDS", feeds, settings.getpriority("FEEDS") or 0)


def local_path(uri: str) -> Path | None:
    """The file that a feed's URI names, or None for standard output and remote storages."""
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri))
    return Path(uri) if not urlparse(uri).scheme or PureWindowsPath(uri).drive else None


def regular_file(path: Path, *, may_be_new: bool = False) -> Path | None:
    """The file behind any links, or None for a pipe, a device or another name for one."""
    if str(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return None
    return path.resolve() if path.is_file() or (may_be_new and not path.exists()) else None


def cannot_write(place: str, cause: Exception | str) -> UserError:
    reason = " ".join(str(getattr(cause, "strerror", None) or cause).split()).rstrip(".")
    return UserError(mask_passwords(f"Cannot write {place}: {reason or type(cause).__name__}."))


def check_appendable(place: str, exporter: type) -> None:
    known_unfit = issubclass(exporter, JsonItemExporter | XmlItemExporter)
    if not getattr(exporter, "appendable", not known_unfit):
        raise UserError(
            f"Cannot add rows to {mask_passwords(place)}, as its format does not allow it: "
            "use -O to replace it, or choose another name."
        )


class _Feed:
    """One entry of FEEDS. A ValueError's message completes "Cannot write URI: "."""

    def __init__(
        self, uri: str, options: dict[str, Any], settings: Settings, spider: Spider | None
    ) -> None:
        self.uri = uri
        self.settings = settings
        self.spider = spider
        scheme = "file" if local_path(uri) else urlparse(uri).scheme
        self.storage = self._component("FEED_STORAGES", "storage", scheme)
        self.options = {**options, "mode": self._mode(options)}
        self.options.pop("overwrite", None)
        self.complete = feed_complete_default_values_from_settings(self.options, settings, uri)
        self.exporter = self._component("FEED_EXPORTERS", "format", self.complete["format"])
        self.first_uri = self._first_uri()
        self.path = None
        if self.first_uri and issubclass(self.storage, FileFeedStorage):
            self.path = local_path(self.first_uri)

    def check(self) -> None:
        self._check_storage()
        for plugin in self.complete.get("postprocessing", ()):
            load_object(plugin)
        for option in ("item_filter", "item_processor"):
            if self.complete.get(option):
                load_object(self.complete[option])
        if folder := self.settings["FEED_TEMPDIR"]:
            if not Path(folder).is_dir():
                raise ValueError(f"FEED_TEMPDIR, {folder}, is not a folder")
            TemporaryFile(dir=folder).close()
        exporter = self._trial_exporter()
        if self.path:
            self._check_file(self.path, exporter)
        elif self.options["mode"] == "append" and issubclass(
            self.storage, FTPFeedStorage | GCSFeedStorage
        ):
            # What is there cannot be seen from here, so the format must be safe in any case.
            check_appendable(self.uri, self.exporter)
            if isinstance(exporter, CsvExporter) and exporter.has_header:
                raise ValueError("appending to a remote file would repeat its header, so use -O")

    def _component(self, setting: str, kind: str, name: str) -> type:
        known = {key: cls for key, cls in self.settings.getwithbase(setting).items() if cls}
        if name not in known:
            choices = ", ".join(sorted(str(key) for key in known if key))
            raise ValueError(f"its {kind}, {name!r}, is not one of {choices}")
        cls: type = load_object(known[name])
        return cls

    def _mode(self, options: dict[str, Any]) -> str | None:
        mode: str | None = options.get("mode") or self.settings["FEED_MODE"]
        if "overwrite" in options and not options.get("mode"):
            return "overwrite" if options["overwrite"] else "append"
        # Only a user's own storage knows its default, and a guess could overwrite their data.
        defaults = (mode for cls, mode in DEFAULT_MODES.items() if issubclass(self.storage, cls))
        return mode or next(defaults, None)

    def _first_uri(self) -> str | None:
        """The URI of the first batch, unless that depends on a spider that was not given."""
        if self.complete["batch_item_count"] and not re.search(
            r"%\(batch_time\)s|%\(batch_id\)", self.uri
        ):
            raise ValueError("batches need %(batch_id)d or %(batch_time)s in the name")
        now = datetime.now(UTC).isoformat().replace(":", "-")
        params = {name: getattr(self.spider, name, None) for name in dir(self.spider)}
        params |= {"time": now, "batch_time": now, "batch_id": 1}
        if function := self.complete["uri_params"]:
            if self.spider is None:
                return None
            params = load_object(function)(params, self.spider) or params
        try:
            uri = apply_uri_params(self.uri, params)
        except KeyError as error:
            if self.spider is None:
                return None
            raise ValueError(f"nothing is known as {error} to fill in its name") from error
        if re.search(r"%\(\w+\)", uri):
            raise ValueError("a placeholder in its name lacks its type, as in %(time)s")
        return uri

    def _check_storage(self) -> None:
        mode = self.options["mode"]
        modes = getattr(self.storage, "supported_modes", FileFeedStorage.supported_modes)
        if mode is not None and modes is not None and mode not in modes:
            raise ValueError(f"its mode, {mode!r}, is not one of {', '.join(sorted(modes))}")
        if issubclass(self.storage, FTPFeedStorage | GCSFeedStorage | S3FeedStorage):
            address = urlparse(self.first_uri or self.uri)
            if not address.hostname:
                raise ValueError("it names no host or bucket")
        for cls, (module, package) in LIBRARIES.items():
            if issubclass(self.storage, cls):
                try:
                    import_module(module)
                except ImportError as error:
                    raise ValueError(f"it needs `pip install {package}`") from error

    def _trial_exporter(self) -> RowExporter | None:
        """Building one of our exporters checks its library, encoding and options."""
        if not issubclass(self.exporter, RowExporter):
            return None
        return self.exporter(
            BytesIO(),
            settings=self.settings,
            columns=getattr(self.spider, "columns", ()),
            fields_to_export=self.complete["fields"],
            encoding=self.complete["encoding"],
            **self.complete["item_export_kwargs"],
        )

    def _check_file(self, path: Path, exporter: RowExporter | None) -> None:
        if path.is_dir() or self.uri.endswith(("/", os.sep)):
            raise ValueError("it is a folder, and the output needs a file name")
        if not path.exists():
            folder = next(
                parent for parent in Path(os.path.realpath(path)).parents if parent.exists()
            )
            TemporaryFile(dir=folder).close()
        elif self.options["mode"] == "create":
            raise ValueError("it exists already, so use -O to replace it or choose another name")
        elif not regular_file(path):
            if not os.access(path, os.W_OK):  # Opening a pipe would wait for its reader.
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            os.close(os.open(path, os.O_WRONLY))
            if self.options["mode"] == "append" and path.stat().st_size:
                check_appendable(str(path), self.exporter)
                if isinstance(exporter, CsvExporter):
                    self._check_header(path, exporter)

    def _check_header(self, path: Path, exporter: CsvExporter) -> None:
        """Check the columns that are known by now. The first row settles the rest."""
        pipelines = self.settings.getwithbase("ITEM_PIPELINES")
        reshaped = self.complete.get("item_processor") or not all(
            str(pipeline).startswith("titlespider.") for pipeline in pipelines
        )
        if exporter.names:
            exporter.check_header(path, exporter.names.values())
        elif not reshaped:
            exporter.check_header(path, exporter.expected, more_may_follow=True)
