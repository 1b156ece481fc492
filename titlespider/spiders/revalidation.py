"""When a server's "not modified" can stand for a page."""

from scrapy import Request
from scrapy.http import Response

from titlespider.crawl.visit import Visit, header, header_values
from titlespider.items import Validators
from titlespider.middlewares.identity import CONDITIONS


def has_fields_in_headers(response: Response) -> bool:
    """Robots directives or a canonical, which a server can change without a new ETag."""
    links = header_values(response.headers, "Link")
    return bool(header(response, "X-Robots-Tag")) or any("canonical" in each for each in links)


def validators_of(response: Response) -> Validators | None:
    if has_fields_in_headers(response):
        return None
    return Validators(response.url, header(response, "ETag"), header(response, "Last-Modified"))


def without_conditions(request: Request) -> Request:
    """The same request, for the whole page."""
    Visit.of(request).validators = None
    again = request.replace()
    for name in CONDITIONS:
        again.headers.pop(name, None)
    return again
