"""Refuses a wrong setting before it can hang the crawl, spoil its rows or end in a traceback."""

from math import isfinite

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from titlespider import settings as ours
from titlespider.errors import UserError

_FRACTIONS = ("TIMEOUT", "DELAY", "AFTER", "INTERVAL")
_NEVER_ZERO = ("CONCURRENT_REQUESTS_PER_DOMAIN", "DOWNLOAD_TIMEOUT")
_COMPONENTS = (
    "ADDONS",
    "DOWNLOADER_MIDDLEWARES",
    "EXTENSIONS",
    "ITEM_PIPELINES",
    "SPIDER_MIDDLEWARES",
)


def check_tables(settings: BaseSettings) -> None:
    """For the command line, whose tables Scrapy reads before any spider is made."""
    for name, usual in vars(default_settings).items():
        if name.isupper() and isinstance(usual, dict):
            try:
                table = settings.getdict(name)
            except (ValueError, TypeError):
                raise UserError(f"""{name} takes JSON, as in -s {name}='{{"…": …}}'.""") from None
            for key, value in table.items():
                if name == "FEEDS" and not isinstance(value, dict):
                    raise UserError(f'FEEDS takes options for {key}, such as {{"format": "csv"}}.')
                if name in _COMPONENTS and not isinstance(value, int | float | None):
                    raise UserError(f"{name} takes a number for {key}, such as 300, or null.")


def check_settings(settings: BaseSettings) -> None:
    for name, usual in (vars(default_settings) | vars(ours)).items():
        if name.isupper() and (wanted := _wanted_instead(settings, name, usual)):
            raise UserError(f"{name} cannot be {settings[name]!r}; it takes {wanted}.")
    if settings["SCHEDULER"] != ours.SCHEDULER:
        raise UserError("SCHEDULER cannot be changed; for a crawl that resumes, use -a db=FILE.")
    for name in _COMPONENTS:
        for path in settings.getdict(name):
            try:
                load_object(path)
            except (ImportError, NameError, ValueError) as error:
                raise UserError(f"Cannot load {path}, of {name}: {error}.") from None


def _wanted_instead(settings: BaseSettings, name: str, usual: object) -> str | None:
    if not isinstance(usual, int | float) or settings[name] in (usual, None):
        return None
    whole = isinstance(usual, int) and not any(word in name for word in _FRACTIONS)
    try:
        if isinstance(usual, bool) or name.endswith("_ENABLED"):
            settings.getbool(name)
            return None
        value = settings.getint(name) if whole else settings.getfloat(name)
    except (ValueError, TypeError):
        return "True or False" if isinstance(usual, bool) else f"a {'whole ' * whole}number"
    may_be_negative = usual < 0 or "PRIORITY" in name or name == "FEED_EXPORT_INDENT"
    if not isfinite(value):
        return "a number"
    if name in _NEVER_ZERO and value <= 0:
        return "a number above 0"
    return "a number from 0 up" if value < 0 and not may_be_negative else None
