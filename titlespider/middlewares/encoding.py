"""Settles each page's encoding, so that later middlewares and the callback see the right text.

It works in any Scrapy project; docs/components.md says how.
"""

from codecs import BOM_UTF8

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.responsetypes import responsetypes
from w3lib.encoding import resolve_encoding

from titlespider.component import Component
from titlespider.crawl.visit import content_type_of
from titlespider.middlewares.base import recast
from titlespider.middlewares.elsewhere import check_sees_plain_bodies, our_visit
from titlespider.options import Options
from titlespider.page.encoding import Decoded, decode_page
from titlespider.page.sniff import why_not_html


class DecodedResponse(HtmlResponse):
    decoded: Decoded | None = None  # None again after replace(), which may change the body

    @property
    def text(self) -> str:
        return self.decoded.text if self.decoded else super().text


def decoded_page(response: Response, forced: str | None) -> Decoded:
    if isinstance(response, DecodedResponse) and response.decoded:
        return response.decoded
    return decode_page(response.body, content_type_of(response.headers), response.url, forced)


def _is_page(request: Request, response: Response) -> bool:
    if visit := our_visit(request):  # then HtmlFilter has looked at it
        return visit.is_page and response.status < 300
    if request.callback is NO_CALLBACK:  # robots.txt, or a pipeline's media
        return False
    return bool(response.body) and not why_not_html(
        content_type_of(response.headers), response.body
    )


class Encoding(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        check_sees_plain_bodies(type(self), crawler.settings)
        self._forced = Options.of(crawler).page.encoding

    def process_response(self, request: Request, response: Response) -> Response:
        if not _is_page(request, response):
            if type(response) is not Response:
                return response
            # No page, but a user's code expects the class that Scrapy would give.
            kind = responsetypes.from_args(response.headers, response.url, body=response.body)
            return recast(response, kind, response.body)
        decoded = decoded_page(response, self._forced)
        codec = resolve_encoding(decoded.encoding)
        body = response.body
        # Scrapy's selectors read a UTF-8 page from its body, so that must be mended too.
        if codec == "utf-8" and (decoded.notes or not our_visit(request)):
            mended = decoded.text.encode(errors="replace")
            body = body if mended == body.removeprefix(BOM_UTF8) else mended
        codec = None if codec == "replacement" else codec
        page = recast(response, DecodedResponse, body, encoding=codec)
        page.decoded = decoded
        return page
