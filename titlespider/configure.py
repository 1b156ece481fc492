"""Fits the settings to the arguments and the machine, before Scrapy freezes them."""

import sys
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg

from titlespider import settings as defaults
from titlespider.arguments import Arguments
from titlespider.errors import UserError
from titlespider.extensions.feed_checks import local_path

DEFAULT_FEED = "TITLESPIDER_DEFAULT_FEED"  # whether the user named no output
_TABLES = (
    "DOWNLOAD_HANDLERS",
    "DOWNLOADER_MIDDLEWARES",
    "EXTENSIONS",
    "FEED_EXPORTERS",
    "ITEM_PIPELINES",
    "SPIDER_MIDDLEWARES",
)
_OF_THE_PROCESS = ("ASYNCIO_EVENT_LOOP", "TWISTED_REACTOR_ENABLED")  # too late for a spider to set
_SLOW_EXTENSIONS = {
    "scrapy.extensions.remote_control.RemoteControl": "REMOTE_CONTROL_ENABLED",
    "scrapy.extensions.telnet.TelnetConsole": "TELNETCONSOLE_ENABLED",
}
_SPARE_FILES = 100


def replace(settings: BaseSettings, name: str, value: Any) -> None:
    """Just above whoever set it, since the crawler process applies its own settings again."""
    settings.set(name, value, (settings.getpriority(name) or 0) + 1)


def restore_defaults(settings: BaseSettings) -> None:
    """Ours hold without the settings module too, and a user's table adds to the project's."""
    for name, value in vars(defaults).items():
        if name in _TABLES:
            replace(settings, name, value | settings.getdict(name))
        elif name.isupper() and name not in _OF_THE_PROCESS and not settings.getpriority(name):
            replace(settings, name, value)


def skip_unused_imports(settings: BaseSettings) -> None:
    """Scrapy imports even the components that are switched off, which takes a quarter second."""
    off = {path for path, switch in _SLOW_EXTENSIONS.items() if not settings.getbool(switch)}
    for name in ("DOWNLOADER_MIDDLEWARES", "EXTENSIONS", "SPIDER_MIDDLEWARES"):
        base, table = settings.getdict(f"{name}_BASE"), settings.getdict(name)
        unused = off | {path for path in base if table.get(path, 0) is None}
        for key, paths in ((f"{name}_BASE", base), (name, table)):
            replace(settings, key, {path: n for path, n in paths.items() if path not in unused})


def fit_open_files(settings: BaseSettings) -> None:
    """Stay within the limit on open files, or connections would fail as if sites were down."""
    if sys.platform == "win32":
        limit = 512  # what select() can watch
    else:
        import resource

        limit, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
        with suppress(ValueError, OSError):
            if 0 <= limit < wanted:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                limit = wanted
    # A download may try two addresses at once, and http and https each keep idle connections.
    share = max(1, (limit - _SPARE_FILES) // 4) if limit > 0 else sys.maxsize
    for name in ("CONCURRENT_REQUESTS", "TITLESPIDER_KEPT_CONNECTIONS"):
        replace(settings, name, min(settings.getint(name) or share, share))


def place_cache(settings: BaseSettings) -> None:
    """Without a scrapy.cfg to put it beside, Scrapy would switch the HTTP cache off."""
    if settings.getbool("HTTPCACHE_ENABLED") and not closest_scrapy_cfg():
        replace(
            settings, "HTTPCACHE_DIR", str(Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute())
        )


def take_job_folder(settings: BaseSettings) -> Path | None:
    """The store that stands in for JOBDIR, whose own queues lose rows."""
    folder = settings["JOBDIR"]
    replace(settings, "JOBDIR", None)
    return Path(folder, "titlespider.sqlite") if folder else None


def add_default_feed(settings: BaseSettings, arguments: Arguments, job: str | None) -> None:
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
    path = next(path for name in names if not (path := Path(name).absolute()).exists())
    replace(settings, "FEEDS", feeds | {str(path): {"format": "jsonlines", "mode": "append"}})


def protect_inputs(settings: BaseSettings, arguments: Arguments) -> None:
    for uri in settings.getdict("FEEDS"):
        output = local_path(str(uri))
        for what, given in (("list", arguments.urls), ("db", arguments.db)):
            if output and given and _same_file(output, Path(given)):
                raise UserError(f"The output {uri} is also the {what}; give it another name.")


def _same_file(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return one.resolve() == other.resolve() or one.samefile(other)
    return False
