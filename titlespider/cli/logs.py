"""The log and the terminal: quiet unless asked, with no password and no escape sequence."""

import logging
import re
import sys

from scrapy import LogRootFormatter
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from titlespider.component import replace
from titlespider.lists.passwords import mask_passwords

# Control characters, and those that turn the rest of a line around. Joiners are part of words.
_STEERING = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# These log only when a setting asks them to.
_ON_REQUEST = {"scrapy.extensions.periodic_log": "INFO", "scrapy.extensions.throttle": "INFO"}


def _harmless(text: str) -> str:
    return _STEERING.sub(" ", mask_passwords(text))


def printable(text: str) -> str:
    """One line, in which text from a page or a list cannot steer the terminal."""
    return _harmless(text).replace("\n", " ")


def has_terminal(settings: BaseSettings) -> bool:
    return settings.getbool("LOG_ENABLED") and sys.stderr.isatty()


class MaskingFormatter(LogRootFormatter):
    def format(self, record: logging.LogRecord) -> str:
        return _harmless(super().format(record))


def quieten(settings: BaseSettings) -> None:
    """Keep Scrapy's own start-up and closing dumps for those who ask with -L or LOG_LEVEL."""
    asked = (settings.getpriority("LOG_LEVEL") or 0) >= SETTINGS_PRIORITIES["cmdline"]
    levels = {"scrapy": settings["LOG_LEVEL"]}  # or it would build each page's debug lines anyway
    if settings["LOG_LEVEL"] == "INFO" and not asked:
        levels = {"scrapy": "WARNING", **_ON_REQUEST}
    replace(settings, "LOG_LEVELS", levels | settings.getdict("LOG_LEVELS"))
