"""The outputs: what each entry of FEEDS comes to, and the one that a crawl gets unasked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.extensions.feedexport import (
    FileFeedStorage,
    FTPFeedStorage,
    GCSFeedStorage,
    S3FeedStorage,
    StdoutFeedStorage,
)
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from titlespider.component import replace
from titlespider.errors import UserError
from titlespider.feeds.formats.base import RowExporter, options_of
from titlespider.feeds.locks import lock_file
from titlespider.feeds.places import local_path
from titlespider.internals.feeds import apply_uri_params, with_default_options
from titlespider.lists.argument import file_names
from titlespider.options import Options

DEFAULT_FEED = "TITLESPIDER_DEFAULT_FEED"  # whether the user named no output
REMOTE_STORAGES = (FTPFeedStorage, GCSFeedStorage, S3FeedStorage)


class Feed:
    """An entry of FEEDS as Scrapy will read it. An error completes "Cannot write URI: "."""

    def __init__(
        self, key: object, given: dict[str, Any], settings: BaseSettings, spider: Spider
    ) -> None:
        self.uri = str(key.absolute() if isinstance(key, Path) else key)
        self.settings = settings
        self._spider = spider
        scheme = "file" if local_path(self.uri) else urlparse(self.uri).scheme
        self.storage = self._component("FEED_STORAGES", "storage", scheme)
        self.mode = mode_of(given, settings, self.storage)
        #: The given options, with an explicit mode and what `fields=` asks for.
        self.given = {k: v for k, v in given.items() if k != "overwrite"} | {"mode": self.mode}
        if (fields := options_of(spider).fields) and not given.get("fields"):
            self.given["fields"] = list(fields)
        self.options = with_default_options(self.given, settings, self.uri)
        self.exporter = self._component("FEED_EXPORTERS", "format", self.options["format"])
        self.first_uri = self._first_uri()
        #: The local file, or the first batch's.
        self.path = (
            local_path(self.first_uri) if issubclass(self.storage, FileFeedStorage) else None
        )

    def idle_exporter(self) -> RowExporter | None:
        """One of ours with no file. Building it checks its library, encoding and options."""
        if not issubclass(self.exporter, RowExporter):
            return None
        return self.exporter(
            BytesIO(),
            settings=self.settings,
            spider=self._spider,
            fields_to_export=self.options["fields"],
            encoding=self.options["encoding"],
            **self.options["item_export_kwargs"],
        )

    def _component(self, setting: str, kind: str, name: str) -> type:
        known = {key: cls for key, cls in self.settings.getwithbase(setting).items() if cls}
        if name not in known:
            choices = ", ".join(sorted(str(key) for key in known if key))
            raise ValueError(f"its {kind}, {name!r}, is not one of {choices}")
        cls: type = load_object(known[name])
        return cls

    def _first_uri(self) -> str:
        now = datetime.now(UTC).isoformat().replace(":", "-")
        params = {name: getattr(self._spider, name, None) for name in dir(self._spider)}
        params |= {"time": now, "batch_time": now, "batch_id": 1}
        if function := self.options["uri_params"]:
            params = load_object(function)(params, self._spider) or params
        try:
            uri = apply_uri_params(self.uri, params)
        except KeyError as error:
            raise ValueError(f"nothing is known as {error} to fill in its name") from error
        if re.search(r"%\(\w+\)", uri):
            raise ValueError("a placeholder in its name lacks its type, as in %(time)s")
        return uri


def mode_of(given: dict[str, Any], settings: BaseSettings, storage: type) -> str | None:
    """The mode that Scrapy would use for a feed with these options."""
    if "overwrite" in given and not given.get("mode"):
        return "overwrite" if given["overwrite"] else "append"
    if mode := given.get("mode") or settings["FEED_MODE"]:
        return str(mode)
    if issubclass(storage, FileFeedStorage | StdoutFeedStorage):
        return "append"
    # Only a user's own storage knows its default, and a guess could overwrite their data.
    return "overwrite" if issubclass(storage, REMOTE_STORAGES) else None


def each_feed(settings: BaseSettings, spider: Spider) -> Iterator[Feed]:
    """For once `prepare_feeds` has found them good."""
    return (Feed(key, given, settings, spider) for key, given in settings.getdict("FEEDS").items())


def add_default_feed(settings: BaseSettings, arguments: Options, job: str | None) -> None:
    feeds = settings.getdict("FEEDS")
    # scrapyd deletes the files in its items_dir after jobs_to_keep more jobs.
    lasting = [uri for uri in feeds if not (job and str(uri).endswith(f"/{job}.jl"))]
    if lasting or settings["FEED_URI"]:
        return
    settings.set(DEFAULT_FEED, True)
    if arguments.db and arguments.has_list:
        return
    stem = f"titles-{datetime.now():%Y%m%d-%H%M%S}" + (f"-{job}" if job else "")
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.jsonl" for number in count(1))
    paths = (Path(name).absolute() for name in names)
    path = next(path for path in paths if not path.exists() and not lock_file(path).exists())
    replace(settings, "FEEDS", feeds | {str(path): {"format": "jsonlines", "mode": "append"}})


def protect_inputs(settings: BaseSettings, arguments: Options) -> None:
    names = file_names(arguments.urls) if isinstance(arguments.urls, str) else ()
    inputs = {Path(name): "list" for name in names} | ({arguments.db: "db"} if arguments.db else {})
    for uri in settings.getdict("FEEDS"):
        output = local_path(str(uri))
        for path, what in inputs.items():
            if output and same_file(output, path):
                raise UserError(f"The output {uri} is also the {what}; give it another name.")


def same_file(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return one.resolve() == other.resolve() or one.samefile(other)
    return False
