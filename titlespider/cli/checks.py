"""Refuses a wrong setting before it can hang the crawl, spoil its rows or end in a traceback."""

from math import isfinite

from scrapy.settings import BaseSettings, default_settings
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
        (float, _ABOVE_ZERO, "DOWNLOAD_TIMEOUT DNS_TIMEOUT"),
        (float, 0, "CLOSESPIDER_TIMEOUT DOWNLOAD_DELAY LOGSTATS_INTERVAL METAREFRESH_MAXDELAY"),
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
    "SCHEDULER SCHEDULER_PRIORITY_QUEUE SCHEDULER_DISK_QUEUE SCHEDULER_MEMORY_QUEUE DOWNLOADER": (
        "titlespider schedules requests by host, and resumes with -a db=FILE"
    ),
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "DUPEFILTER_CLASS": "every entry gets its row, repeated or not",
    "HTTPERROR_ALLOWED_CODES HTTPERROR_ALLOW_ALL": (
        "every status gets a row already, and an error page's title never passes for the page's"
    ),
    "METAREFRESH_SCRIPTING METAREFRESH_IGNORE_TAGS": (
        "a refresh inside <noscript> is never followed, as in a browser"
    ),
    "DEPTH_LIMIT DEPTH_PRIORITY": "use -a depth=N with -a follow=site",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a page that is cut short is kept, and noted truncated",
    "COMPRESSION_MAX_ENCODINGS": "up to four layers are undone",
    "RETRY_EXCEPTIONS": "whatever may pass is retried, RETRY_TIMES times",
    "REFERRER_POLICY": "no Referer is sent unless DEFAULT_REQUEST_HEADERS has one",
}
_OF_SCRAPYS_HANDLERS = {
    "DOWNLOAD_TLS_MIN_VERSION DOWNLOAD_TLS_MAX_VERSION DOWNLOADER_CLIENT_TLS_CIPHERS "
    "DOWNLOADER_CLIENT_TLS_METHOD DOWNLOADER_CLIENTCONTEXTFACTORY": (
        "libcurl makes the secure connections"
    ),
    "CONCURRENT_CONNECTIONS_PER_HANDLER CONNECTION_KEEPALIVE_TIMEOUT": (
        "use TITLESPIDER_KEPT_CONNECTIONS"
    ),
    "DNS_RESOLVER TWISTED_DNS_RESOLVER": "names are looked up by the system",
}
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
    for name, (kind, least) in _NUMBERS.items():
        _check_number(settings, name, kind, least)
    for name in _SWITCHES:
        try:
            settings.getbool(name)
        except ValueError:
            raise UserError(
                f"{name} cannot be {settings[name]!r}; it takes True or False."
            ) from None
    for name in ("REDIRECT_HTTP_CODES", "RETRY_HTTP_CODES"):
        if not all(str(code).strip().isdecimal() for code in settings.getlist(name)):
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
    for name in paths:
        for path in paths[name]:
            try:
                load_object(path)
            except (ImportError, NameError, ValueError) as error:
                raise UserError(f"Cannot load {path}, of {name}: {error}.") from None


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
    usual = getattr(ours, name) if hasattr(ours, name) else vars(default_settings).get(name)
    if settings[name] == usual or not settings.getpriority(name):
        return False
    if isinstance(usual, bool):
        return str(settings[name]).lower() not in (str(usual).lower(), str(int(usual)))
    return str(settings[name]) != str(usual)
