"""A cheaper chain of downloader middlewares."""

import weakref
from collections.abc import Awaitable
from types import CoroutineType
from typing import Any

from scrapy import Request
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import ensure_awaitable

# Each response that a chain has seen and that still lives, with its request.
LiveResponses = dict[weakref.ref[Response], Request]


def live_responses_of(chain: DownloaderMiddlewareManager) -> LiveResponses:
    """Have Scrapy's own chain keep them, as ours does."""
    live: LiveResponses = {}
    count = chain._count_response_size

    def count_and_keep(response: Response, request: Request) -> None:
        count(response, request)
        live[weakref.ref(response, lambda key: live.pop(key, None))] = request

    chain._count_response_size = count_and_keep  # type: ignore[method-assign]
    return live


def _awaitable(result: Any) -> Awaitable[Any]:
    return result if type(result) is CoroutineType else ensure_awaitable(result)


class Middlewares(DownloaderMiddlewareManager):
    """Scrapy's chain, less the checks and coroutines around each call that changes nothing."""

    def __init__(self, *middlewares: Any, crawler: Crawler) -> None:
        super().__init__(*middlewares, crawler=crawler)
        self._sizes: dict[weakref.ref[Response], int] = {}
        self.live_responses: LiveResponses = {}

    async def _process_request(self, request: Request, download_func: Any) -> Any:
        for method in self.methods["process_request"]:
            result = method and method(request=request)
            if result is not None and (result := await _awaitable(result)) is not None:
                return self._checked(result, method, request)
        return await download_func(request)  # which has counted it

    async def _process_response(self, response: Any, request: Request, index: int = 0) -> Any:
        methods = self.methods["process_response"]
        while index < len(methods) and isinstance(response, Response):
            method, index = methods[index], index + 1
            if method is None:
                continue
            try:
                result = method(request=request, response=response)
                if not isinstance(result, Response):
                    result = await _awaitable(result)
            except Exception as error:
                response, index = await self._process_exception(error, request, index)
            else:
                if result is not response:
                    response = self._checked(result, method, request)
        return response

    def _checked(self, result: object, source: object, request: Request) -> Response | Request:
        if isinstance(result, Response):
            self._count_response_size(result, request)
        elif not isinstance(result, Request):
            raise TypeError(f"{source} must return a Response or a Request, not {type(result)}")
        return result

    def _count_response_size(self, response: Response, request: Request) -> None:
        """Towards the engine's `response_active_size`, for as long as the response lives."""
        if (key := weakref.ref(response, self._discount)) not in self._sizes:
            self._sizes[key] = size = len(response.body)
            self._response_active_size += size
            self.live_responses[key] = request

    def _discount(self, key: weakref.ref[Response]) -> None:
        self._response_active_size -= self._sizes.pop(key, 0)
        self.live_responses.pop(key, None)
