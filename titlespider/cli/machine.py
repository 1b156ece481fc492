"""Settings that depend on where the crawl runs."""

import sys
from contextlib import suppress
from pathlib import Path

from scrapy.settings import BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg

from titlespider.component import replace

_SPARE_FILES = 100


def fit_open_files(settings: BaseSettings) -> None:
    """Stay within the limit on open files, or connections would fail as if sites were down."""
    if sys.platform == "win32":
        limit = 512  # what select() can watch
    else:
        import resource

        limit, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 20_000 if hard == resource.RLIM_INFINITY else min(hard, 20_000)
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
