"""The process in which a call from Python runs: the usual spider, with its rows sent to a pipe."""

import asyncio
import logging
import os
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum
from functools import cached_property
from threading import Thread
from typing import IO, Any

import cloudpickle
from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import BaseSettings, Settings

from titlespider.api.messages import End, Found
from titlespider.api.process import SECONDS_TO_STOP
from titlespider.cli.checks import check_early
from titlespider.cli.logs import printable
from titlespider.crawl.abort import abort
from titlespider.errors import INTERRUPTED, UserError
from titlespider.extensions.summary import FROM_COMMAND
from titlespider.lists.several import ListOrder
from titlespider.options import Options
from titlespider.spiders.titles import TitlesSpider
from titlespider.stats import FAILURE_STAT
from titlespider.tuning import tune_process


class _Caller:
    """Takes over the standard pipes, so that no component or worker reads or prints into them."""

    def __init__(self) -> None:
        self._input: IO[bytes] = os.fdopen(os.dup(0), "rb")
        self._output: IO[bytes] = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._has_ended = False

    def receive(self) -> Any:
        return pickle.load(self._input)

    def send(self, message: list[Found] | End) -> None:
        self._has_ended = isinstance(message, End)
        data = cloudpickle.dumps(message)  # a pipeline may have added an object of the caller's
        with suppress(OSError):  # the caller has left
            self._output.write(data)
            self._output.flush()

    def stop_when_it_leaves(self) -> None:
        os.read(self._input.fileno(), 1)
        if not self._has_ended:
            signal.raise_signal(signal.SIGINT)
        time.sleep(SECONDS_TO_STOP)
        os._exit(1)


class _RowSender:
    def __init__(self, crawler: Crawler, caller: _Caller) -> None:
        self._crawler = crawler
        self._caller = caller
        # While a full pipe holds up a row, the downloads must go on, or they would time out.
        self.thread = ThreadPoolExecutor(1)
        self.has_sent = False
        self._waiting: list[Any] = []
        crawler.signals.connect(self._send, signals.item_scraped)

    async def _send(self, item: Any) -> None:
        """The rows of one turn of the loop go together, as a message costs more than a row."""
        self.has_sent = True
        if not self._waiting:
            self._sending = asyncio.create_task(self._send_waiting())
        self._waiting.append(item)
        await self._sending

    async def _send_waiting(self) -> None:
        items, self._waiting = self._waiting, []
        try:
            rows = list(map(self._found, items))
            await asyncio.wrap_future(self.thread.submit(self._caller.send, rows))
        except Exception as error:
            abort(self._crawler, f"A row could not be handed to the caller ({error!r:.200}).")

    @cached_property
    def _order(self) -> ListOrder:
        """Not before the first row, as the list's columns are known only once it is read."""
        columns = getattr(self._crawler.spider, "columns", ())
        return ListOrder(Options.of(self._crawler).urls, columns)

    def _found(self, item: Any) -> Found:
        whole = item if isinstance(item, dict) else ItemAdapter(item).asdict()
        values = ((name, whole.get(name)) for name in Options.of(self._crawler).fields or whole)
        row = {name: value.value if isinstance(value, Enum) else value for name, value in values}
        return Found(self._order.place(whole), row)


class _FirstError(logging.Handler):
    """Scrapy only logs some faults, and there is usually no log to look in."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and not self.cause:
            self.cause = f" The first error was {record.exc_info[1]!r:.200}."


def _settings(given: dict[str, Any]) -> Settings:
    check_early(BaseSettings(given))
    settings = Settings()
    settings.setmodule("titlespider.settings", "project")
    settings.setdict({"LOG_ENABLED": "LOG_LEVEL" in given, FROM_COMMAND: True}, "command")
    settings.setdict(given, "cmdline")
    return settings


def _crawl(caller: _Caller, arguments: dict[str, Any], given: dict[str, Any]) -> End:
    try:
        process = AsyncCrawlerProcess(_settings(given))
    except (OSError, ValueError, LookupError) as error:
        raise UserError(f"Cannot start; check the LOG_ settings ({error}).") from None
    crawler = process.create_crawler(TitlesSpider)
    sender = _RowSender(crawler, caller)
    task = process.crawl(crawler, _rows_go_to_caller=True, **arguments)
    logging.root.addHandler(first_error := _FirstError(logging.ERROR))
    tune_process()
    process.start()
    sender.thread.shutdown()
    if task.cancelled():
        return End(INTERRUPTED)
    task.result()
    failure = crawler.stats.get_value(FAILURE_STAT)
    if not failure and crawler.stats.get_value("finish_reason_error"):
        failure = f"The crawl was closed: {crawler.stats.get_value('finish_reason')}."
    if failure == INTERRUPTED:
        return End(printable(failure + first_error.cause))
    # A list or a column that is not there shows only once the spider has opened.
    has_begun = sender.has_sent or crawler.stats.get_value("downloader/request_count")
    return End(failure and printable(failure), is_refusal=not has_begun)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback, until Scrapy handles it
    caller = _Caller()
    try:
        arguments, settings = caller.receive(), caller.receive()
        Thread(target=caller.stop_when_it_leaves, daemon=True).start()
        end = _crawl(caller, arguments, settings)
    except UserError as error:
        end = End(printable(str(error)), is_refusal=True)
    except Exception as error:  # a user's component that cannot be built, or a fault of ours
        end = End(f"The crawl could not run ({error!r:.500}).")
    caller.send(end)


if __name__ == "__main__":
    main()
