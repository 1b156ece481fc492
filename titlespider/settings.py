"""Scrapy settings. docs/reference.md explains those that people change."""

import sys

from titlespider import __version__
from titlespider.feeds.formats import FORMATS

BOT_NAME = "titlespider"
SPIDER_MODULES = ["titlespider.spiders"]
COMMANDS_MODULE = "titlespider.cli.commands"

# Manners and safety. Some sites refuse a client whose name does not start like a browser's.
USER_AGENT = f"Mozilla/5.0 (compatible; titlespider/{__version__})"
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 4
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
TITLESPIDER_PUBLIC_ONLY = False
TITLESPIDER_MAX_RETRY_AFTER = 60
TITLESPIDER_MAX_CRAWL_DELAY = 30
TITLESPIDER_MAX_OUTAGE = 300

# Limits that suit a list of thousands of different sites.
CONCURRENT_REQUESTS = 2048  # a ceiling: crawl/policy/concurrency.py finds the level
TITLESPIDER_KEPT_CONNECTIONS = 256
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 10_000_000
METAREFRESH_MAXDELAY = 5
RESPONSE_MAX_ACTIVE_SIZE = 0  # our Traffic and MemoryLimit middlewares bound it
URLLENGTH_LIMIT = 0
# No Accept-Language: asking for English would get a translation instead of the listed page.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.8"}

TWISTED_REACTOR_ENABLED = False
# Windows' default loop cannot watch libcurl's sockets.
ASYNCIO_EVENT_LOOP = "asyncio.SelectorEventLoop" if sys.platform == "win32" else "uvloop.Loop"
ADDONS = {"titlespider.internals.signals.Signals": 0}
DOWNLOADER = "titlespider.internals.downloader.Downloader"
STATS_CLASS = "titlespider.internals.stats.Stats"
SCHEDULER = "titlespider.crawl.scheduler.HostScheduler"
DOWNLOAD_HANDLERS = {
    "http": "titlespider.downloads.handler.CurlHandler",
    "https": "titlespider.downloads.handler.CurlHandler",
    "file": "titlespider.downloads.saved.SavedPageHandler",
    **dict.fromkeys(["data", "ftp", "ftps", "s3"]),
}

# Requests go down this list and responses come up it.
DOWNLOADER_MIDDLEWARES = {
    "titlespider.middlewares.robots.Robots": 100,
    "titlespider.middlewares.retry.Retry": 550,
    "titlespider.middlewares.encoding.Encoding": 580,
    "titlespider.middlewares.html_filter.HtmlFilter": 585,
    "titlespider.middlewares.challenges.Challenges": 590,
    "titlespider.middlewares.redirects.Redirects": 600,
    "titlespider.middlewares.identity.Identity": 700,
    "titlespider.middlewares.cache.HttpCache": 900,
    "titlespider.middlewares.patience.SitePatience": 940,
    "titlespider.middlewares.pacing.Pacing": 950,
    "titlespider.middlewares.address_guard.AddressGuard": 960,
    "titlespider.middlewares.decompression.Decompression": 970,
    "titlespider.middlewares.memory_limit.MemoryLimit": 975,
    "titlespider.middlewares.outages.Outages": 980,
    "titlespider.middlewares.traffic.Traffic": 990,
    # Scrapy's own, whose work those above and the download handler do.
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": None,
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": None,
    "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": None,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
}
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
SPIDER_MIDDLEWARES = {
    "titlespider.spiders.handover.Handover": -3,
    "titlespider.spiders.own_code.NoteRequests": -1,
} | dict.fromkeys(
    # These serve crawls that follow links, or drop requests and responses without a row.
    [
        "scrapy.spidermiddlewares.depth.DepthMiddleware",
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware",
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware",
        "scrapy.spidermiddlewares.referer.RefererMiddleware",
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware",
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware",
    ]
)
WARN_ON_GENERATOR_RETURN_VALUE = False

ITEM_PROCESSOR = "titlespider.pipelines.manager.Pipelines"
# A user's pipeline, from 0 to 1000, sees every row clean, stored and with its `change`.
ITEM_PIPELINES = {
    "titlespider.pipelines.whitespace.Whitespace": -30,
    "titlespider.pipelines.store.StoreRows": -20,
    "titlespider.pipelines.tally.Tally": -10,
    "titlespider.pipelines.selection.Selection": 1001,
}

FEED_EXPORTERS = FORMATS
FEED_EXPORT_ENCODING = "utf-8"
TITLESPIDER_MAX_REMOVED = 0.5
TITLESPIDER_CSV_PLAIN = False
EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,
    "scrapy.extensions.logstats.LogStats": None,
    "titlespider.feeds.extension.Feeds": 0,
    "titlespider.extensions.progress.Progress": 0,
    "titlespider.extensions.summary.Summary": 0,
    "titlespider.extensions.watchdog.Watchdog": 0,
}

LOG_LEVEL = "INFO"
LOG_ROOT_FORMATTER = "titlespider.cli.logs.MaskingFormatter"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 10
