"""Reports a bot challenge, before anything retries it or takes it for an ordinary error."""

from scrapy import Request
from scrapy.http import Response

from titlespider.component import Component
from titlespider.failures import NoPage
from titlespider.items import Outcome
from titlespider.page import challenge_detail
from titlespider.visit import header


class Challenges(Component):
    def process_response(self, request: Request, response: Response) -> Response:
        present = {name.decode("latin-1").lower(): name for name in response.headers}

        def value_of(name: str) -> str | None:
            return header(response, key) if (key := present.get(name.lower())) else None

        if detail := challenge_detail(response.status, value_of, response.body):
            raise NoPage(Outcome.BLOCKED, detail)
        return response
