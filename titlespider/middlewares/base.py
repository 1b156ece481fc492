"""What several middlewares need."""

from functools import cached_property
from typing import Any, TypeVar

from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl.scheduler import HostScheduler

_R = TypeVar("_R", bound=Response)


class Middleware(Component):
    @cached_property
    def scheduler(self) -> HostScheduler:
        """There is none until the spider opens."""
        return HostScheduler.of(self.crawler)


def recast(response: Response, kind: type[_R], body: bytes, **more: Any) -> _R:
    """As `response.replace`, which takes longer than a small page's decompression."""
    new = kind(
        response.url,
        response.status,
        body=body,
        flags=response.flags,
        request=response.request,
        certificate=response.certificate,
        ip_address=response.ip_address,
        protocol=response.protocol,
        **more,
    )
    new.headers = response.headers  # shared, as a copy is slow
    return new
