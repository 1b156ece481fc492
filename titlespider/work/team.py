"""The parts that a crawl is split into: none for a short list, else workers or a cluster's."""

import asyncio
import logging
import os
import pickle
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from scrapy.crawler import Crawler

from titlespider.crawl.abort import abort
from titlespider.crawl.visit import Visit
from titlespider.errors import UserError
from titlespider.options import Options
from titlespider.work.backlog import Allowance
from titlespider.work.extractor import Extractor
from titlespider.work.messages import Report, Setup
from titlespider.work.process import ProcessPart
from titlespider.work.split import Split

if TYPE_CHECKING:
    from titlespider.work.cluster import Cluster

logger = logging.getLogger(__name__)

# A worker takes as long to start as this many pages take to read.
_ENTRIES_FOR_A_WORKER = 750
# With more than this share of a list on one host, splitting by host leaves cores idle.
_MOST = 0.7
# More would wait for the process that fetches.
_MAX_EXTRACTORS = 3
_HOSTS_FOR_A_PART = 1000
_ENTRIES_FOR_A_PART = 2000
_OF_THE_MAIN_PROCESS = ("FEEDS", "ITEM_PIPELINES", "LOG_FILE", "LOG_STDOUT")
_SECONDS_TO_CLOSE = 5
# Stats that describe a process, not its share of the crawl.
_OWN_STATS = ("elapsed_time", "memusage/", "log_count/", "event_loop", "finish_", "start_time")


class Part(Protocol):
    def send(self, visit: Visit) -> None: ...
    async def run(self) -> None: ...
    def finish(self) -> None: ...
    def close(self) -> None: ...


class Team:
    def __init__(
        self,
        crawler: Crawler,
        arguments: Options,
        given: dict[str, Any],
        on_rows: Callable[[Report], None],
    ) -> None:
        self._crawler = crawler
        self._arguments = arguments
        self._given = given
        self._on_rows = on_rows
        self._cluster: Cluster | None = None
        self._running: list[asyncio.Task[None]] = []
        self.parts: list[Part] = []
        self.extractors: list[Extractor] = []

    @property
    def _members(self) -> list[Part | Extractor]:
        return [*self.parts, *self.extractors]

    async def start(self, entries: int, sizes: list[tuple[str, int]]) -> None:
        """`sizes` has the biggest hosts, with their numbers of entries."""
        if self._arguments.cluster and entries:
            cluster = self._cluster = await _connect(self._arguments.cluster)
            count = self._arguments.workers or cluster.threads
            setups = self._setups(count, sizes, sharing=1)
            self.parts = [cluster.part(setup, self._on_report) for setup in setups]
        elif not self._arguments.workers and sizes and sizes[0][1] > _MOST * entries:
            # One process must do that host's fetching, to keep its limits; others can parse.
            spare = min(self._count_workers(entries) - 1, _MAX_EXTRACTORS)
            self.extractors = [Extractor() for _ in range(spare)]
        elif (count := self._count_workers(entries, len(sizes))) > 1:
            try:
                setups = self._setups(count, sizes, sharing=count)
            except UserError:
                if self._arguments.workers:
                    raise
            else:
                self.parts = [ProcessPart(setup, self._on_report) for setup in setups]
        self._running = [asyncio.create_task(self._run(part)) for part in self._members]
        self._crawler.stats.set_value("titlespider/workers", len(self.parts) or 1)
        size = max(len(self.parts), 1)
        least = 2 * self._crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        # A task on a cluster needs enough of one host to be worth its start.
        most = _ENTRIES_FOR_A_PART if self._cluster else 128
        self.allowance = Allowance(
            _HOSTS_FOR_A_PART * size, _ENTRIES_FOR_A_PART * size, least, most
        )

    def _count_workers(self, entries: int, hosts: int = sys.maxsize) -> int:
        settings = self._crawler.settings
        one_file = settings.getbool("HTTPCACHE_ENABLED") and "Dbm" in str(
            settings["HTTPCACHE_STORAGE"]
        )
        # A DBM cache takes one writer, and on Windows a socket cannot be handed to a child.
        if one_file or sys.platform == "win32":
            return 1
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        automatic = min(cores, hosts, entries // _ENTRIES_FOR_A_WORKER)
        return min(self._arguments.workers or automatic, entries)

    def _setups(self, count: int, sizes: list[tuple[str, int]], sharing: int) -> list[bytes]:
        """`sharing` parts have one machine's CONCURRENT_REQUESTS between them."""
        source = self._crawler.settings
        settings = {
            name: value
            for name, value in source.copy_to_dict().items()
            if source.getpriority(name)
            and name not in _OF_THE_MAIN_PROCESS
            and not name.endswith("_BASE")
        }
        settings["CONCURRENT_REQUESTS"] = -(-source.getint("CONCURRENT_REQUESTS") // sharing)
        given = {**self._given, "urls": "-", "urls_from": None}  # a worker reads no list
        given = {name: value for name, value in given.items() if value is not None}
        spider = self._crawler.spidercls
        split = self._split = Split.balanced(count, self._arguments.shard, sizes)
        try:
            setups = [pickle.dumps(Setup(spider, given, settings, n, split)) for n in range(count)]
        except (pickle.PickleError, TypeError, AttributeError):
            setups = []
        if not setups or b"__main__" in setups[0]:
            raise UserError("Workers need every component in a module that they can import.")
        return setups

    async def _run(self, part: Part | Extractor) -> None:
        try:
            await part.run()
        except Exception as error:
            if not isinstance(error, UserError):
                logger.exception("A part of the crawl failed")
            abort(self._crawler, str(error))

    def send(self, visit: Visit) -> None:
        self.parts[self._split.part_of(visit.host)].send(visit)

    def _on_report(self, report: Report) -> None:
        for fields in report.logs:
            logging.getLogger(fields["name"]).handle(logging.makeLogRecord(fields))
        for name, value in (report.stats or {}).items():
            if isinstance(value, int | float) and not name.startswith(_OWN_STATS):
                self._crawler.stats.inc_value(name, value)
        for visit in report.moved:
            self.send(visit)
        if report.items or report.done:
            self._on_rows(report)

    async def finish(self) -> None:
        """Let every member run dry and exit."""
        for part in self._members:
            part.finish()
        if self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        """Stop them now."""
        for part in self._members:
            part.close()
        if self._running:
            await asyncio.wait(self._running, timeout=_SECONDS_TO_CLOSE)
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
        if self._cluster:
            await self._cluster.close()


async def _connect(address: str) -> "Cluster":
    try:
        from titlespider.work.cluster import Cluster
    except ImportError:
        raise UserError("cluster= needs Dask; install titlespider's extra 'cluster'.") from None
    return await Cluster.connect(address)
