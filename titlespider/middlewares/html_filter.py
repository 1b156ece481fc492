"""Lets only HTML through, and stops a download as soon as the rest cannot change its row.

It works in any Scrapy project; docs/components.md says how.
"""

import re
from typing import NamedTuple

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, JsonRequest, Response
from scrapy.http.request import NO_CALLBACK

from titlespider.component import Component
from titlespider.crawl.failures import NoPage
from titlespider.crawl.rows import served
from titlespider.crawl.visit import content_type_of
from titlespider.downloads.transfer import JUDGE, Decision
from titlespider.items import Outcome, TextMode
from titlespider.middlewares.elsewhere import check_sees_plain_bodies, is_our_spider, our_visit
from titlespider.options import Options, Render
from titlespider.page import PageOptions, title_is_certain
from titlespider.page.sniff import SNIFF_BYTES, may_be_html, why_not_html

_SITEMAP = re.compile(rb"<(?:urlset|sitemapindex)\b")


class NotHtml(NoPage, IgnoreRequest):
    """What an errback gets. Without one, Scrapy drops the request quietly."""


def asks_for_a_page(request: Request) -> bool:
    if visit := our_visit(request):
        return visit.is_page
    return not (  # in another project
        request.callback is NO_CALLBACK  # robots.txt, or a pipeline's media
        or "sitemap" in getattr(request.callback, "__name__", "")
        or isinstance(request, JsonRequest)
        or request.meta.get("allow_non_html")
    )


class _Judge(NamedTuple):
    """Our own download handler shows it the start of a body, to hear whether the rest is needed."""

    options: PageOptions
    title_is_enough: bool

    def __call__(self, request: Request, headers: Headers, start: bytes) -> Decision:
        content_type = content_type_of(headers)
        if len(start) < SNIFF_BYTES:
            return Decision.ASK_AGAIN if may_be_html(content_type) else Decision.STOP
        if why_not_html(content_type, start):
            return Decision.STOP
        if not self.title_is_enough:
            return Decision.READ_ALL
        page = served(request.url, headers, our_visit(request))
        return Decision.STOP if title_is_certain(start, page, self.options) else Decision.ASK_AGAIN


class HtmlFilter(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        check_sees_plain_bodies(type(self), crawler.settings)
        options = Options.of(crawler)
        # A cached page should be whole, to serve any later crawl.
        caching = crawler.settings.getbool("HTTPCACHE_ENABLED")
        needs_text = options.page.text is not TextMode.NONE and "text" in options.page.needed
        renders = options.render is not Render.NEVER
        self._judge = _Judge(options.page, title_is_enough=not (needs_text or caching or renders))
        if not (caching or is_our_spider(crawler.spider)):
            crawler.signals.connect(self._judge_by_headers, signals.headers_received)

    def process_request(self, request: Request) -> None:
        if (visit := our_visit(request)) and visit.is_page:
            request.meta[JUDGE] = self._judge

    def _judge_by_headers(self, headers: Headers, request: Request) -> None:
        may_lead_to_a_page = b"Location" in headers or may_be_html(content_type_of(headers))
        if asks_for_a_page(request) and not may_lead_to_a_page:
            raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        is_page = response.status < 300 and asks_for_a_page(request)
        if is_page and (detail := why_not_html(content_type_of(response.headers), response.body)):
            is_sitemap = "sitemap" in request.url or _SITEMAP.search(response.body, 0, SNIFF_BYTES)
            if is_sitemap and our_visit(request):
                detail += " To fetch the pages that a sitemap lists, use -a urls_from=URL."
            self.crawler.stats.inc_value("titlespider/not_html")
            raise NotHtml(Outcome.NOT_HTML, detail)
        return response
