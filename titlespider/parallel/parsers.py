"""Processes that only parse pages, for a crawl that one process fetches but cannot keep up with.

One site cannot be split among workers, and a short list of costly pages does not look worth it.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from titlespider.page import Page, PageOptions, Served, extract_page
from titlespider.page.encoding import Decoded
from titlespider.parallel.child import Channel, child
from titlespider.tuning import tune_process

_MAX_WAITING = 8
_MAX_CHARS = 2_000_000  # sending a longer page saves no time, and takes much memory
# A parser is started once this many seconds of reading have taken this share of the time.
_SECONDS_OF_READING = 0.3
_BUSY = 0.3


class Parsers:
    """Starts none until this process is busy reading pages, and then up to `most`."""

    def __init__(self, most: int, pages_left: Callable[[], int]) -> None:
        self._most = most
        self._pages_left = pages_left
        self._running: dict[_Parser, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()
        self._since, self._seconds, self._pages = 0.0, 0.0, 0  # of the pages read here lately

    async def read(self, decoded: Decoded, served: Served, options: PageOptions) -> Page:
        if len(decoded.text) > _MAX_CHARS:
            return extract_page(decoded, served, options)
        if self._running:
            # One page for each turn of the loop, which must keep the parsers fed between them.
            async with self._turn:
                await asyncio.sleep(0)
        free = (each for each in self._running if each.has_room)
        parser = min(free, key=lambda each: len(each.waiting), default=None)
        if parser and (page := await parser.parse(decoded, served, options)):
            return page
        started = monotonic()
        page = extract_page(decoded, served, options)
        if len(self._running) < self._most and self._is_behind(started, monotonic()):
            parser = _Parser()
            self._running[parser] = asyncio.create_task(parser.run())
        return page

    def _is_behind(self, started: float, now: float) -> bool:
        """Call after each page. It is not, if the crawl would end before a parser has started."""
        if not self._pages:
            self._since = started
        self._seconds += now - started
        self._pages += 1
        if self._seconds < _SECONDS_OF_READING:
            return False
        is_busy, pages = self._seconds > _BUSY * (now - self._since), self._pages
        self._seconds = self._pages = 0
        return is_busy and self._pages_left() > 2 * pages

    async def close(self) -> None:
        self._most = 0
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)


class _Parser:
    def __init__(self) -> None:
        self._channel: Channel | None = None
        self.waiting: deque[asyncio.Future[Page | None]] = deque()

    @property
    def has_room(self) -> bool:
        return self._channel is not None and len(self.waiting) < _MAX_WAITING

    async def parse(self, decoded: Decoded, served: Served, options: PageOptions) -> Page | None:
        """None if the process dies or fails. Then the caller parses."""
        assert self._channel
        self.waiting.append(answer := asyncio.Future[Page | None]())
        self._channel.send((decoded, served, options))
        return await answer

    async def run(self) -> None:
        try:
            async with child(__name__) as self._channel:
                while reply := await self._channel.receive():
                    self._answer(*reply)
        finally:
            self._channel = None
            while self.waiting:
                self._answer(None)

    def _answer(self, page: Page | None) -> None:
        if not (answer := self.waiting.popleft()).cancelled():
            answer.set_result(page)


async def _serve() -> None:
    channel = await Channel.to_parent()
    while message := await channel.receive():
        decoded, served, options = message
        page = None
        with suppress(Exception):  # the main process will meet it again, and make its row
            page = extract_page(decoded, served, options)
        channel.send([page])
    await channel.close()


if __name__ == "__main__":
    tune_process()
    asyncio.run(_serve())
