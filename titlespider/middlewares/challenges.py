"""Reports a bot challenge, before anything retries it or takes it for an ordinary error."""

from functools import partial

from scrapy import Request
from scrapy.http import Response

from titlespider.component import Component
from titlespider.crawl.failures import NoPage
from titlespider.crawl.visit import header
from titlespider.items import Outcome
from titlespider.page import challenge_detail


class Challenges(Component):
    def process_response(self, request: Request, response: Response) -> Response:
        if detail := challenge_detail(response.status, partial(header, response), response.body):
            raise NoPage(Outcome.BLOCKED, detail)
        return response
