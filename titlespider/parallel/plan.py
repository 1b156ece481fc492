"""How many processes a crawl gets, and what a worker is started with."""

import pickle
import sys
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from titlespider.errors import UserError
from titlespider.middlewares.traffic import SHARES
from titlespider.options import Options
from titlespider.parallel.cores import usable_cores
from titlespider.parallel.messages import Setup
from titlespider.parallel.split import Split

# A worker takes as long to start as this many pages take to read.
_ENTRIES_FOR_A_WORKER = 500
# With more than this share of a list on one host, splitting by host leaves cores idle.
_MOST = 0.7
# More would wait for the process that fetches.
_MAX_PARSERS = 3
_CAN_HAVE_CHILDREN = sys.platform != "win32"  # where a socket cannot be handed to one
CLEANS = "TITLESPIDER_WORKER_CLEANS"  # a worker's setting
_WHITESPACE = "titlespider.pipelines.whitespace.Whitespace"
_OF_THE_MAIN_PROCESS = ("FEEDS", "ITEM_PIPELINES", "LOG_FILE", "LOG_STDOUT")
# Scrapy counts these in each process, so they are right only when there is one.
_COUNTED_IN_ONE_PROCESS = (
    "CLOSESPIDER_ERRORCOUNT",
    "CLOSESPIDER_PAGECOUNT",
    "CLOSESPIDER_PAGECOUNT_NO_ITEM",
)


def check_splittable(settings: BaseSettings, options: Options) -> None:
    if (options.cluster or (options.workers or 1) > 1) and (name := _one_process_setting(settings)):
        raise UserError(f"{name} counts in one process only; leave out workers= and cluster=.")


def _one_process_setting(settings: BaseSettings) -> str | None:
    return next(filter(settings.getint, _COUNTED_IN_ONE_PROCESS), None)


def count_workers(settings: BaseSettings, asked: int | None, entries: int, sizes: list[int]) -> int:
    """With none, the main process fetches. `sizes` has the biggest hosts' entries, in order."""
    # A DBM cache takes one writer.
    dbm = settings.getbool("HTTPCACHE_ENABLED") and "Dbm" in str(settings["HTTPCACHE_STORAGE"])
    if dbm or not _CAN_HAVE_CHILDREN or _one_process_setting(settings):
        return 0
    if asked:
        count = min(asked, entries)
    elif sizes and sizes[0] > _MOST * entries:
        return 0
    else:
        count = min(entries // _ENTRIES_FOR_A_WORKER, usable_cores(), len(sizes))
    return count if count > 1 else 0


def most_parsers(options: Options) -> int:
    """For when the main process fetches."""
    may_have = _CAN_HAVE_CHILDREN and not options.workers
    return min(usable_cores() - 1, _MAX_PARSERS) if may_have else 0


def worker_setups(
    crawler: Crawler, arguments: dict[str, Any], split: Split, shares: int
) -> list[bytes]:
    """One for each part. `shares` of them have one machine's link and memory between them."""
    source = crawler.settings
    settings = {
        name: value
        for name, value in source.copy_to_dict().items()
        if source.getpriority(name)
        and name not in _OF_THE_MAIN_PROCESS
        and not name.endswith("_BASE")
    }
    settings["CONCURRENT_REQUESTS"] = max(source.getint("CONCURRENT_REQUESTS") // shares, 1)
    settings[CLEANS] = _cleaning_comes_first(source)
    settings[SHARES] = shares
    # A worker reads no list.
    given = {name: value for name, value in arguments.items() if name != "urls_from"}
    given["urls"] = "-"
    if db := Options.of(crawler).db:
        given["db"] = db  # which JOBDIR may have named
    try:
        setups = [
            pickle.dumps(Setup(crawler.spidercls, given, settings, part, split))
            for part in range(split.parts)
        ]
    except (pickle.PickleError, TypeError, AttributeError):
        setups = []
    if not setups or b"__main__" in setups[0]:
        raise UserError("Workers need every component in a module that they can import.")
    return setups


def _cleaning_comes_first(settings: BaseSettings) -> bool:
    """Then workers can do it, which spares the main process its costliest step."""
    order = {path: n for path, n in settings.getdict("ITEM_PIPELINES").items() if n is not None}
    return min(order, key=order.__getitem__, default=None) == _WHITESPACE
