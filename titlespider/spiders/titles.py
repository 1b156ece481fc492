"""The spider: requests in, rows out."""

import inspect
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from titlespider.cli import configure
from titlespider.crawl import failures
from titlespider.crawl.abort import abort
from titlespider.crawl.failures import NoPage
from titlespider.crawl.frontier import Frontier
from titlespider.crawl.rows import Rows, note_links, served
from titlespider.crawl.visit import Kind, Visit
from titlespider.downloads.transfer import TRUNCATED
from titlespider.errors import UserError
from titlespider.items import Note, Outcome, Row
from titlespider.lists import OriginalTable
from titlespider.middlewares.encoding import decoded_page
from titlespider.middlewares.redirects import Redirects, came_from_public
from titlespider.options import Options, Render
from titlespider.page import Page, extract_page
from titlespider.spiders import revalidation

if TYPE_CHECKING:
    from titlespider.render.renderer import Renderer
    from titlespider.spiders.run import Run

_SCRIPTED = {Note.RENDERED, Note.NEEDS_JAVASCRIPT}


class TitlesSpider(Spider):
    name = "titles"
    options: Options
    frontier: Frontier
    run: "Run | None" = None  # a worker has none
    columns: tuple[str, ...] = ()  # a table's own, for the header of a feed without rows
    original_table: OriginalTable | None = None  # for a workbook that gives the table back
    _rows: Rows
    _renderer: "Renderer | None" = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        configure.apply_defaults(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        frontier = kwargs.pop("_frontier", None)  # a worker brings its own
        # A subclass may take arguments of its own.
        theirs = {*inspect.signature(cls).parameters, *dir(cls)} - {"kwargs", *dir(TitlesSpider)}
        options = configure.check_and_fit(crawler.settings, kwargs, besides=theirs)
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.options, spider._rows = options, Rows(options)
        if options.render is not Render.NEVER:
            from titlespider.render.renderer import Renderer  # a plain crawl does not pay for it

            spider._renderer = Renderer(crawler, options)
        if frontier is None:
            from titlespider.spiders.run import Run  # nor does a worker for the outputs and lists

            spider.run = Run(crawler, spider, options, kwargs)
            frontier = spider.run.frontier
        spider.frontier = frontier
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """A request for each visit. Rows from the store or from workers pass as they are."""
        try:
            async for each in self.run or self.frontier:
                if not isinstance(each, Visit):
                    yield each
                elif each.failure:
                    yield self._rows.of_failure(each, each.failure)
                    self.frontier.finish(each.id)
                else:
                    yield each.request(self.parse, self.failed)
        except UserError as error:
            abort(self.crawler, str(error))
        except Exception as error:
            self.logger.exception("The crawl cannot go on")
            abort(self.crawler, f"The crawl failed ({error!r:.200}).")

    async def parse(self, response: Response) -> AsyncIterator[Row | Request]:
        assert response.request
        visit = Visit.of(response.request)
        result: Row | Request
        try:
            result = await self._read(visit, response.request, response)
        except Exception as error:
            if not self.crawler.engine.running:  # it failed because we stopped
                return
            result = self._rows.of_failure(visit, failures.of_exception(error))
        yield result
        if isinstance(result, Row):
            self._finish(visit)

    def failed(self, failure: Failure) -> Iterator[Row]:
        visit = Visit.of(failure.request)  # type: ignore[attr-defined]  # Scrapy adds it
        assert failure.value
        if self.crawler.engine.running:  # or it failed because we stopped
            yield self._rows.of_failure(visit, failures.of_exception(failure.value))
            self._finish(visit)

    def visit_for(self, request: Request) -> Visit:
        """A user's own request that goes to `parse` gets a row as an entry does, failed or not."""
        if request.callback not in (None, self.parse):
            return Visit.attach(request, Kind.OWN_OTHER)
        request.errback = request.errback or self.failed
        return Visit.attach(request, Kind.OWN_PAGE)

    def _finish(self, visit: Visit) -> None:
        if visit.kind is Kind.ENTRY and self.frontier.in_flight.get(visit.id) is visit:
            self.frontier.finish(visit.id, visit.finds)

    async def _read(self, visit: Visit, request: Request, response: Response) -> Row | Request:
        if response.status == 304 and visit.validators:
            if revalidation.has_fields_in_headers(response):
                return revalidation.without_conditions(request)
            return self._row(visit, response, Page())  # the store fills it in
        if response.status >= 300:
            raise failures.of_status(response.status)
        if visit.entry.problem:
            raise NoPage(Outcome.UNREADABLE, visit.entry.problem)
        page = await self._extract(visit, response)
        if page.refresh and (onward := self._refresh(request, response, *page.refresh)):
            return onward
        if self._renderer:
            page = await self._renderer.read(visit, response, page)
        if TRUNCATED in response.flags:
            visit.notes.append(Note.TRUNCATED)
        row = self._row(visit, response, page)
        # A 304 for a shell would not prove that what its scripts show is unchanged.
        if self.options.db and not (self._renderer and _SCRIPTED.intersection(page.notes)):
            row.validators = revalidation.validators_of(response)
        return row

    def _row(self, visit: Visit, response: Response, page: Page) -> Row:
        row = self._rows.of_page(visit, page)
        if "links" in self.options.page.add:
            note_links(row, page, visit, from_public=came_from_public(response, visit))
        return row

    async def _extract(self, visit: Visit, response: Response) -> Page:
        decoded = decoded_page(response, self.options.page.encoding)
        how = served(response.url, response.headers, visit)
        if self.run:
            return await self.run.parsers.read(decoded, how, self.options.page)
        return extract_page(decoded, how, self.options.page)

    def _refresh(
        self, request: Request, response: Response, delay: float, url: str
    ) -> Request | None:
        redirects = self.crawler.get_downloader_middleware(Redirects)
        return redirects.refresh(request, response, delay, url) if redirects else None
