"""The project's settings under the user's, and Scrapy's that must give way."""

from pathlib import Path

from scrapy.settings import BaseSettings

from titlespider import settings as defaults
from titlespider.component import replace

_TABLES = (
    "ADDONS",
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


def take_job_folder(settings: BaseSettings) -> Path | None:
    """The store that stands in for JOBDIR, whose own queues lose rows."""
    folder = settings["JOBDIR"]
    replace(settings, "JOBDIR", None)
    return Path(folder, "titlespider.sqlite") if folder else None
