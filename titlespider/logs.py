"""The log: quiet unless asked, and never with a password."""

from logging import LogRecord

from scrapy import LogRootFormatter
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from titlespider.configure import replace
from titlespider.lists.urls import mask_passwords


class MaskingFormatter(LogRootFormatter):
    def format(self, record: LogRecord) -> str:
        return mask_passwords(super().format(record))


def quieten(settings: BaseSettings) -> None:
    """Keep Scrapy's own start-up and closing dumps for those who ask with -L or LOG_LEVEL."""
    asked = (settings.getpriority("LOG_LEVEL") or 0) >= SETTINGS_PRIORITIES["cmdline"]
    if settings["LOG_LEVEL"] == "INFO" and not asked:
        levels = {"scrapy": "WARNING", **settings.getdict("LOG_LEVELS")}
        replace(settings, "LOG_LEVELS", levels)
