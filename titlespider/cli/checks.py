"""Refuses a wrong setting before it can hang the crawl, spoil its rows or end in a traceback."""

import logging
from math import isfinite
from typing import Any

from scrapy.settings import BaseSettings, default_settings
from scrapy.statscollectors import DummyStatsCollector
from scrapy.utils.misc import load_object

from titlespider import settings as ours
from titlespider.errors import UserError

_ABOVE_ZERO = 1e-9
# The numbers that a crawl reads, each with its type and its least value.
_NUMBERS: dict[str, tuple[type, float]] = {
    name: (kind, least)
    for kind, least, names in (
        (int, 1, "CONCURRENT_REQUESTS_PER_DOMAIN"),
        (int, 0, "CONCURRENT_REQUESTS CONCURRENT_ITEMS DOWNLOAD_MAXSIZE URLLENGTH_LIMIT"),
        (int, 0, "REDIRECT_MAX_TIMES RETRY_TIMES TITLESPIDER_KEPT_CONNECTIONS"),
        (int, 0, "CLOSESPIDER_ERRORCOUNT CLOSESPIDER_ITEMCOUNT CLOSESPIDER_PAGECOUNT"),
        (int, 0, "CLOSESPIDER_PAGECOUNT_NO_ITEM CLOSESPIDER_TIMEOUT_NO_ITEM MEMUSAGE_LIMIT_MB"),
        (int, 0, "FEED_EXPORT_BATCH_ITEM_COUNT HTTPCACHE_EXPIRATION_SECS"),
        (int, 0, "MEMUSAGE_WARNING_MB RESPONSE_MAX_ACTIVE_SIZE"),
        (float, _ABOVE_ZERO, "DOWNLOAD_TIMEOUT DNS_TIMEOUT AUTOTHROTTLE_TARGET_CONCURRENCY"),
        (float, _ABOVE_ZERO, "MEMUSAGE_CHECK_INTERVAL_SECONDS"),
        (float, 0, "AUTOTHROTTLE_START_DELAY AUTOTHROTTLE_MAX_DELAY DOWNLOAD_DELAY_JITTER"),
        (float, 0, "CLOSESPIDER_TIMEOUT DOWNLOAD_DELAY LOGSTATS_INTERVAL METAREFRESH_MAXDELAY"),
        (float, 0, "TITLESPIDER_MAX_REMOVED"),
        (
            float,
            0,
            "TITLESPIDER_MAX_CRAWL_DELAY TITLESPIDER_MAX_OUTAGE TITLESPIDER_MAX_RETRY_AFTER",
        ),
    )
    for name in names.split()
}
_SWITCHES = [
    name for name, value in (vars(default_settings) | vars(ours)).items() if type(value) is bool
]
# Settings of Scrapy's components that ours replace, and why they would do nothing here.
_WITHOUT_EFFECT = {
    "DOWNLOADER SCHEDULER SCHEDULER_DEBUG SCHEDULER_PRIORITY_QUEUE SCHEDULER_DISK_QUEUE "
    "SCHEDULER_MEMORY_QUEUE SCHEDULER_START_DISK_QUEUE SCHEDULER_START_MEMORY_QUEUE "
    "REDIRECT_PRIORITY_ADJUST RETRY_PRIORITY_ADJUST JOBDIR_SYNC_EVERY": (
        "titlespider schedules requests by host, and resumes with -a db=FILE"
    ),
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "DUPEFILTER_CLASS DUPEFILTER_DEBUG": "every entry gets its row, repeated or not",
    "HTTPERROR_ALLOWED_CODES HTTPERROR_ALLOW_ALL": (
        "every status gets a row already, and an error page's title never passes for the page's"
    ),
    "METAREFRESH_SCRIPTING METAREFRESH_IGNORE_TAGS": (
        "a refresh inside <noscript> is never followed, as in a browser"
    ),
    "DEPTH_LIMIT DEPTH_PRIORITY DEPTH_STATS_VERBOSE": "use -a depth=N with -a follow=site",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a page that is cut short is kept, and noted truncated",
    "COMPRESSION_MAX_ENCODINGS": "up to four layers are undone",
    "RETRY_EXCEPTIONS": "whatever may pass is retried, RETRY_TIMES times",
    "RETRY_GIVE_UP_LOG_LEVEL": "a URL that keeps failing gets a row that says why",
    "REFERER_ENABLED REFERRER_POLICY REFERRER_POLICIES": (
        "no Referer is sent unless DEFAULT_REQUEST_HEADERS has one"
    ),
    "COOKIES_DEBUG": "cookies last for one URL's redirects, and are never logged",
    "DOWNLOADER_STATS": "downloads are always counted",
    "DNSCACHE_ENABLED DNSCACHE_SIZE REACTOR_THREADPOOL_MAXSIZE": (
        "titlespider looks names up itself, and keeps each answer for five minutes"
    ),
}
# Where Scrapy's default is not what happens here, the value that is, which may therefore be given.
_IN_EFFECT = {"DOWNLOAD_FAIL_ON_DATALOSS": False, "REFERER_ENABLED": False}
_OF_SCRAPYS_HANDLERS = {
    "DOWNLOAD_TLS_MIN_VERSION DOWNLOAD_TLS_MAX_VERSION DOWNLOADER_CLIENT_TLS_CIPHERS "
    "DOWNLOADER_CLIENT_TLS_METHOD DOWNLOADER_CLIENTCONTEXTFACTORY "
    "DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING HTTP2_MAX_FRAME_SIZE HTTPX_HTTP2_ENABLED "
    "HTTPPROXY_AUTH_ENCODING": "libcurl makes the connections",
    "DOWNLOAD_WARNSIZE": "a page over DOWNLOAD_MAXSIZE is noted truncated",
    "CONCURRENT_CONNECTIONS_PER_HANDLER CONNECTION_KEEPALIVE_TIMEOUT": (
        "use TITLESPIDER_KEPT_CONNECTIONS"
    ),
    "DNS_RESOLVER TWISTED_DNS_RESOLVER": "names are looked up by the system",
}
_CLASSES = ("LOG_FORMATTER", "REQUEST_FINGERPRINTER_CLASS", "ROBOTSTXT_PARSER", "STATS_CLASS")
_COMPONENTS = (
    "ADDONS",
    "DOWNLOADER_MIDDLEWARES",
    "EXTENSIONS",
    "ITEM_PIPELINES",
    "SPIDER_MIDDLEWARES",
)


def check_early(given: BaseSettings) -> None:
    """The user's own settings, for those that Scrapy reads before any spider is made."""
    _check_tables(given)
    _check_switches(given)
    level = given.get("LOG_LEVEL", logging.INFO)
    if not isinstance(level, int) and level not in logging.getLevelNamesMapping():
        raise UserError(f"There is no log level {level}; try DEBUG, INFO or WARNING.")
    reactor = given.get("TWISTED_REACTOR", default_settings.TWISTED_REACTOR)
    if reactor != default_settings.TWISTED_REACTOR:
        raise UserError("TWISTED_REACTOR cannot be changed; titlespider runs on asyncio.")
    if given.getbool("FORCE_CRAWLER_PROCESS"):
        raise UserError("FORCE_CRAWLER_PROCESS cannot be changed; titlespider runs on asyncio.")
    if loop := given["ASYNCIO_EVENT_LOOP"]:
        _check_loads("ASYNCIO_EVENT_LOOP", loop)


def _check_tables(settings: BaseSettings) -> None:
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
    for name, (kind, least) in _NUMBERS.items():
        _check_number(settings, name, kind, least)
    _check_switches(settings)
    for name in ("REDIRECT_HTTP_CODES", "RETRY_HTTP_CODES"):
        is_number = isinstance(settings[name], int | float)  # which Scrapy cannot make a list of
        if is_number or not all(str(code).strip().isdecimal() for code in settings.getlist(name)):
            raise UserError(
                f"{name} cannot be {settings[name]!r}; it takes statuses, as in 502,503."
            )
    has_other_handler = settings.getdict("DOWNLOAD_HANDLERS") != ours.DOWNLOAD_HANDLERS
    without_effect = _WITHOUT_EFFECT | ({} if has_other_handler else _OF_SCRAPYS_HANDLERS)
    for names, instead in without_effect.items():
        for name in names.split():
            if _was_changed(settings, name):
                raise UserError(f"{name} cannot be changed; {instead}.")
    paths = {name: list(settings.getdict(name)) for name in _COMPONENTS}
    for name in ("DOWNLOAD_HANDLERS", "DOWNLOAD_HANDLERS_BY_NAME"):
        paths[name] = list(filter(None, settings.getdict(name).values()))
    paths |= {name: [settings[name]] for name in _CLASSES}
    for name in paths:
        for path in paths[name]:
            _check_loads(name, path)
    if issubclass(load_object(settings["STATS_CLASS"]), DummyStatsCollector):
        raise UserError("STATS_CLASS must keep the stats, since they tell whether the run failed.")


def _check_loads(name: str, path: Any) -> None:
    try:
        load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        cause = str(error).rstrip(".")
        if isinstance(error, ModuleNotFoundError) and error.name == str(path).partition(".")[0]:
            cause += "; install it, or name its folder in PYTHONPATH"
        raise UserError(f"Cannot load {path}, of {name}: {cause}.") from None


def _check_switches(settings: BaseSettings) -> None:
    for name in _SWITCHES:
        try:
            settings.getbool(name)
        except ValueError:
            raise UserError(
                f"{name} cannot be {settings[name]!r}; it takes True or False."
            ) from None


def _check_number(settings: BaseSettings, name: str, kind: type, least: float) -> None:
    try:
        value = kind(settings[name] or 0)
    except (ValueError, TypeError):
        wanted = "a whole number" if kind is int else "a number"
    else:
        if isfinite(value) and value >= least:
            return
        wanted = "a number above 0" if least else "a number from 0 up"
    raise UserError(f"{name} cannot be {settings[name]!r}; it takes {wanted}.")


def _was_changed(settings: BaseSettings, name: str) -> bool:
    usual = (vars(default_settings) | vars(ours) | _IN_EFFECT).get(name)
    if settings[name] == usual or not settings.getpriority(name):
        return False
    if isinstance(usual, bool):
        return str(settings[name]).lower() not in (str(usual).lower(), str(int(usual)))
    return str(settings[name]) != str(usual)
