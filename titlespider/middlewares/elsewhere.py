"""What HtmlFilter and Encoding need in order to work in any Scrapy project."""

from scrapy import Request, Spider
from scrapy.settings import BaseSettings

from titlespider.crawl.frontier import Frontier
from titlespider.crawl.visit import VISIT, Visit
from titlespider.errors import UserError

_COMPRESSION = "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware"


def is_our_spider(spider: Spider | None) -> bool:
    return isinstance(getattr(spider, "frontier", None), Frontier)


def our_visit(request: Request) -> Visit | None:
    """None in another project, whose meta may have a key of the same name."""
    visit = request.meta.get(VISIT)
    return visit if isinstance(visit, Visit) else None


def check_sees_plain_bodies(cls: type, settings: BaseSettings) -> None:
    """Ahead of Scrapy's decompression, every compressed page would pass for a binary file."""
    order: dict[object, int] = dict(settings.getwithbase("DOWNLOADER_MIDDLEWARES").items())
    ours = order.get(cls, order.get(f"{cls.__module__}.{cls.__name__}"))
    theirs = order.get(_COMPRESSION)
    if ours is not None and theirs is not None and ours >= theirs:
        raise UserError(
            f"Give {cls.__name__} a number below {theirs} in DOWNLOADER_MIDDLEWARES, "
            "so that it sees pages after they are decompressed."
        )
