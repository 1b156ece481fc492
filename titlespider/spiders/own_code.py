"""What a `db` needs to know of the user's own subclass and spider middlewares."""

import inspect
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from hashlib import sha256
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.misc import load_object

from titlespider.component import Component
from titlespider.crawl.visit import Visit
from titlespider.items import FIELD_NAMES, Row
from titlespider.lists.passwords import mask_passwords
from titlespider.options import Options

_OUR_SPIDER = "titlespider.spiders.titles"
_LIBRARIES = ("scrapy", "builtins")


def own_classes(crawler: Crawler, table: str = "SPIDER_MIDDLEWARES") -> list[type]:
    """The spider's classes and the table's components, as far as they are the user's."""
    paths = [path for path, order in crawler.settings.getdict(table).items() if order is not None]
    components = [each for each in map(load_object, paths) if _package(each) != "titlespider"]
    # A subclass may well stand in our own spiders folder.
    spiders = [each for each in crawler.spidercls.__mro__ if each.__module__ != _OUR_SPIDER]
    return [each for each in (*spiders, *components) if _package(each) not in _LIBRARIES]


def _package(component: type) -> str:
    return component.__module__.partition(".")[0]


def digest_of_own_code(crawler: Crawler) -> str:
    """It changes when the user edits the code that sees pages, and is empty if there is none."""
    if not (classes := own_classes(crawler)):
        return ""
    digest = sha256()
    for each in classes:
        digest.update(each.__qualname__.encode())
        with suppress(OSError, TypeError, KeyError):  # as for a class made in a notebook
            digest.update(inspect.getsource(sys.modules[each.__module__]).encode())
    return digest.hexdigest()[:16]


class NoteRequests(Component):
    """A spider middleware past the user's, which notes on a row what else came of its page."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (Options.of(crawler).db and own_classes(crawler)):
            raise NotConfigured

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        rows: list[Row] = []
        led_to: list[str] = []
        failure = None
        try:
            async for each in result:
                if isinstance(each, dict) and each.keys() >= FIELD_NAMES:
                    rows.append(each if isinstance(each, Row) else _as_row(each, response))
                    continue
                if each is not None:  # an item that is no row has no URL, and is never stored
                    led_to.append(mask_passwords(each.url) if isinstance(each, Request) else "")
                yield each
        except Exception as error:
            failure = error
        for row in rows:
            row.led_to = (*led_to, *[""] * (len(rows) > 1))
            yield row
        if failure:
            raise failure


def _as_row(copy: dict[str, Any], response: Response | None) -> Row:
    """A middleware's copy of a row has lost the links that a resumed run will follow."""
    row = Row(copy)
    if response and response.request and (finds := Visit.of(response.request).finds):
        row.from_public = finds.from_public
        row.unasked = {"links": finds.links}
    return row
