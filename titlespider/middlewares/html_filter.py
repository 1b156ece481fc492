"""Lets only HTML through, and stops a download as soon as the rest cannot change its row."""

from functools import partial

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from titlespider.component import Component
from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import Visit, content_type_of
from titlespider.downloads.transfer import JUDGE, Verdict
from titlespider.items import Outcome, TextMode
from titlespider.options import Options
from titlespider.page import Served, title_is_certain
from titlespider.page.sniff import SNIFF_BYTES, may_be_html, why_not_html


class HtmlFilter(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._arguments = Options.of(crawler)
        # A cached page should be whole, to serve any later crawl.
        caching = crawler.settings.getbool("HTTPCACHE_ENABLED")
        self._title_is_enough = self._arguments.page.text is TextMode.NONE and not caching
        crawler.signals.connect(self._on_headers, signals.headers_received)

    def _on_headers(self, headers: Headers, request: Request) -> None:
        if Visit.of(request).entry.line:
            request.meta[JUDGE] = partial(self._judge, content_type_of(headers), request.url)

    def _judge(self, content_type: str | None, url: str, start: bytes) -> Verdict:
        if len(start) < SNIFF_BYTES:
            return Verdict.ASK_AGAIN if may_be_html(content_type) else Verdict.STOP
        if why_not_html(content_type, start):
            return Verdict.STOP
        if not self._title_is_enough:
            return Verdict.READ_ALL
        certain = title_is_certain(start, Served(url, content_type), self._arguments.page)
        return Verdict.STOP if certain else Verdict.ASK_AGAIN

    def process_response(self, request: Request, response: Response) -> Response:
        is_page = response.status < 300 and Visit.of(request).entry.line
        if is_page and (detail := why_not_html(content_type_of(response.headers), response.body)):
            if "sitemap" in detail or "sitemap" in request.url:
                detail += " To fetch the pages that a sitemap lists, use -a urls_from=URL."
            raise NoPage(Outcome.NOT_HTML, detail)
        return response
