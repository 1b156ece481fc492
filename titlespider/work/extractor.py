"""A process that only parses pages, for a list that is mostly one host and so cannot be split."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from titlespider.page import Page, extract_page
from titlespider.tuning import tune_process
from titlespider.work.link import Link, child

_MAX_WAITING = 8


class Extractor:
    def __init__(self) -> None:
        self._link: Link | None = None
        self._closing = False
        self.waiting: deque[asyncio.Future[Page | None]] = deque()

    async def extract(self, *arguments: Any) -> Page:
        """As `extract_page`, which is called here when the process is behind or gives no page."""
        page = None
        if self._link and len(self.waiting) < _MAX_WAITING:
            self.waiting.append(answer := asyncio.Future[Page | None]())
            self._link.send(arguments)
            page = await answer
        return page or extract_page(*arguments)

    async def run(self) -> None:
        async with child(__name__) as link:
            self._link = link
            if self._closing:
                self.close()
            while reply := await link.receive():
                self._answer(*reply)
            self._link = None
            while self.waiting:
                self._answer(None)

    def _answer(self, page: Page | None) -> None:
        if not (answer := self.waiting.popleft()).cancelled():
            answer.set_result(page)

    def close(self) -> None:
        self._closing = True
        if self._link:
            self._link.stop_sending()

    finish = close


async def _serve() -> None:
    link = await Link.to_parent()
    while arguments := await link.receive():
        page = None
        with suppress(Exception):  # the main process will meet it again, and make its row
            page = extract_page(*arguments)
        link.send([page])
    await link.close()


if __name__ == "__main__":
    tune_process()
    asyncio.run(_serve())
