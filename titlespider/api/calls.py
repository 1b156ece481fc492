"""The two functions that Python programs call. docs/python.md shows them at work."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import closing
from typing import Any

from titlespider.api.advice import for_python
from titlespider.api.arguments import Urls, call_of
from titlespider.api.messages import End, Found
from titlespider.api.process import CrawlProcess


class CrawlError(RuntimeError):
    """The crawl began and did not finish. From `crawl`, `rows` has those that it gave."""

    def __init__(self, sentence: str, rows: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(sentence)
        self.rows = list(rows)


def crawl(
    urls: Urls = None, *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> list[dict[str, Any]]:
    """One row for each URL, in their order.

    `urls` is a URL, any iterable of them, or the Path of a list. `settings` are Scrapy's, and the
    other keywords are the command's `-a` arguments, such as `text="main"`. A URL that fails is a
    row. A wrong argument raises ValueError or TypeError, and an unfinished crawl CrawlError.
    """
    found: list[Found] = []
    with closing(CrawlProcess(call_of(urls, settings, arguments))) as process:
        while isinstance(message := process.receive(), list):
            found += message
    rows = [each.row for each in sorted(found, key=lambda each: each.place)]
    _check(message, rows)
    return rows


async def acrawl(
    urls: Urls = None, *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> AsyncGenerator[dict[str, Any], None]:
    """Like `crawl`, but gives each row as it finishes. Leaving the loop stops the crawl."""
    import asyncio  # slow to import, and whoever calls this has it already

    from titlespider.threads import in_own_thread

    process = CrawlProcess(call_of(urls, settings, arguments))
    try:
        # The loop's own threads are few, and a crawl would keep one for as long as it runs.
        while isinstance(
            message := await asyncio.wrap_future(in_own_thread(process.receive)), list
        ):
            for each in message:
                yield each.row
    finally:
        await asyncio.wrap_future(in_own_thread(process.close))
    _check(message)


def _check(end: End, rows: Iterable[dict[str, Any]] = ()) -> None:
    if end.failure:
        sentence = for_python(end.failure)
        raise ValueError(sentence) if end.is_refusal else CrawlError(sentence, rows)
