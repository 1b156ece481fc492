"""Entries in, rows out."""

import inspect
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from titlespider.cli import checks, defaults, logs, machine
from titlespider.cli.arguments import parse_arguments
from titlespider.crawl import failures
from titlespider.crawl.visit import Visit, content_type_of, header
from titlespider.downloads.transfer import TRUNCATED
from titlespider.items import Note, Row, Validators
from titlespider.middlewares.encoding import decoded_page
from titlespider.middlewares.redirects import Redirects
from titlespider.options import Options
from titlespider.page import Page, Served
from titlespider.work.desk import Desk
from titlespider.work.job import Job


class TitlesSpider(Spider):
    name = "titles"
    options: Options
    desk: Desk
    columns: tuple[str, ...] = ()  # a table's own, for the header of a feed without rows

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        defaults.restore_defaults(settings)
        logs.quieten(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # A worker brings its own desk, to which the main process sends visits.
        desk = kwargs.pop("_desk", None)
        # A subclass may take arguments of its own.
        theirs = {*inspect.signature(cls).parameters, *dir(cls)} - {"kwargs", *dir(TitlesSpider)}
        arguments = parse_arguments(kwargs, theirs, defaults.take_job_folder(crawler.settings))
        defaults.skip_unused_imports(crawler.settings)
        checks.check_settings(crawler.settings)
        machine.fit_open_files(crawler.settings)
        machine.place_cache(crawler.settings)
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.options = arguments
        spider.desk = desk or Job(crawler, spider, arguments, kwargs)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """A request for each visit; rows that need none, or that workers made, pass as they are."""
        async for task in self.desk.tasks():
            yield task.request(self.parse, self.failed) if isinstance(task, Visit) else task

    async def parse(self, response: Response) -> AsyncIterator[Row | Request]:
        assert response.request
        visit = Visit.of(response.request)
        if visit.given_up:
            return
        result: Row | Request
        try:
            result = await self._read(visit, response.request, response)
        except Exception as error:
            result = visit.row_without_page(failures.of_exception(error))
        yield result
        if isinstance(result, Row):
            self.desk.done(visit)

    def failed(self, failure: Failure) -> Iterator[Row]:
        visit = Visit.of(failure.request)  # type: ignore[attr-defined]  # Scrapy adds it
        assert failure.value
        if visit.given_up:
            return
        yield visit.row_without_page(failures.of_exception(failure.value))
        self.desk.done(visit)

    async def _read(self, visit: Visit, request: Request, response: Response) -> Row | Request:
        if response.status == 304 and visit.validators:
            return visit.row_of(Page())  # the store fills it in
        if response.status >= 300:
            raise failures.of_status(response.status)
        decoded = decoded_page(response, self.options.page.encoding)
        page = await self.desk.extract(
            decoded, Served(response.url, content_type_of(response.headers)), self.options.page
        )
        if page.refresh and (onward := self._refresh(request, response, *page.refresh)):
            return onward
        if TRUNCATED in response.flags:
            visit.notes.append(Note.TRUNCATED)
        row = visit.row_of(page)
        if visit.remembered:
            etag, modified = header(response, "ETag"), header(response, "Last-Modified")
            row.validators = Validators(response.url, etag, modified)
        return row

    def _refresh(
        self, request: Request, response: Response, delay: float, url: str
    ) -> Request | None:
        redirects = self.crawler.get_downloader_middleware(Redirects)
        return redirects.refresh(request, response, delay, url) if redirects else None
