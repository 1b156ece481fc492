"""Processes that only parse pages, for a list that is mostly one host and so cannot be split."""

import asyncio
from collections import deque
from contextlib import suppress

from titlespider.page import Page, PageOptions, Served, extract_page
from titlespider.page.encoding import Decoded
from titlespider.parallel.child import Channel, child
from titlespider.tuning import tune_process

_MAX_WAITING = 8


class Parser:
    def __init__(self) -> None:
        self._channel: Channel | None = None
        self._closing = False
        self.waiting: deque[asyncio.Future[Page | None]] = deque()

    async def parse(self, decoded: Decoded, served: Served, options: PageOptions) -> Page | None:
        """None if the process is behind, has died or has failed. Then the caller parses."""
        if not self._channel or len(self.waiting) >= _MAX_WAITING:
            return None
        self.waiting.append(answer := asyncio.Future[Page | None]())
        self._channel.send((decoded, served, options))
        return await answer

    async def run(self) -> None:
        async with child(__name__) as channel:
            self._channel = channel
            if self._closing:
                self.close()
            while reply := await channel.receive():
                self._answer(*reply)
            self._channel = None
            while self.waiting:
                self._answer(None)

    def _answer(self, page: Page | None) -> None:
        if not (answer := self.waiting.popleft()).cancelled():
            answer.set_result(page)

    def close(self) -> None:
        self._closing = True
        if self._channel:
            self._channel.stop_sending()

    finish = close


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
