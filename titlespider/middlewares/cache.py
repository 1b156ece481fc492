"""The HTTP cache."""

from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware


class HttpCache(HttpCacheMiddleware):
    pass
