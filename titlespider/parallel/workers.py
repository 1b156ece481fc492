"""The main process's side of a split crawl: the frontier's visits go out, and rows come back."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from scrapy.crawler import Crawler

from titlespider.crawl.abort import abort
from titlespider.crawl.failures import NoPage
from titlespider.crawl.frontier import ListFrontier, Room
from titlespider.crawl.visit import Visit
from titlespider.errors import UserError
from titlespider.items import Outcome
from titlespider.options import Options, Render
from titlespider.parallel.messages import Report
from titlespider.parallel.plan import count_workers, worker_setups
from titlespider.parallel.process import ProcessPart
from titlespider.parallel.split import Split

if TYPE_CHECKING:
    from titlespider.parallel.cluster import Cluster, ClusterPart

logger = logging.getLogger(__name__)

_BIGGEST_HOSTS = 1000
_ENTRIES_FOR_A_PART = 2000
_FOUND_FOR_AN_ENTRY = 100
_SECONDS_TO_CLOSE = 5
# Stats that describe a process, not its share of the crawl.
_OWN_STATS = ("elapsed_time", "memusage/", "log_count/", "event_loop", "finish_", "start_time")
_CRASHED = NoPage(Outcome.UNREADABLE, "Reading this page crashed the program.")


class Workers:
    """For a short list, or one that is mostly one host, there are none: `parts` stays empty."""

    def __init__(self, crawler: Crawler, frontier: ListFrontier, arguments: dict[str, Any]) -> None:
        self._crawler = crawler
        self._frontier = frontier
        self._arguments = arguments
        self._cluster: Cluster | None = None
        self._running: list[asyncio.Task[None]] = []
        # Short, so that workers wait when the pipelines and feeds are behind.
        self._arrived = asyncio.Queue[Report | Visit | None](2)
        self._closing = False
        self.parts: list[ProcessPart | ClusterPart] = []

    async def start(self, options: Options, entries: int) -> None:
        settings = self._crawler.settings
        sizes = [each[:2] for each in self._frontier.backlog.biggest_hosts(_BIGGEST_HOSTS)]
        if options.follow:  # a guess
            entries = max(entries, 1) * _FOUND_FOR_AN_ENTRY
            sizes = [(host, size * _FOUND_FOR_AN_ENTRY) for host, size in sizes]
        if options.cluster and entries:
            cluster = self._cluster = await _connect(options.cluster)
            self._split = Split.balanced(options.workers or cluster.threads, options.shard, sizes)
            setups = worker_setups(self._crawler, self._arguments, self._split, shares=1)
            self.parts = [cluster.part(setup, self._on_report) for setup in setups]
        else:
            # A page's scripts ask any host, whose limits only a single process can keep.
            asked = options.workers or (None if options.render is Render.NEVER else 1)
            if count := count_workers(settings, asked, entries, [size for _, size in sizes]):
                self._start_processes(count, options, sizes)
        self._running = [asyncio.create_task(self._run(each)) for each in self.parts]
        self._crawler.stats.set_value("titlespider/workers", len(self.parts) or 1)
        self._frontier.room, self._frontier.feeds_workers = self._room(), bool(self.parts)

    def _start_processes(self, count: int, options: Options, sizes: list[tuple[str, int]]) -> None:
        self._split = Split.balanced(count, options.shard, sizes)
        try:
            setups = worker_setups(self._crawler, self._arguments, self._split, shares=count)
        except UserError:
            if options.workers:
                raise
        else:
            self.parts = [ProcessPart(setup, self._on_report) for setup in setups]

    def _room(self) -> Room:
        settings, parts = self._crawler.settings, len(self.parts) or 1
        in_flight = settings.getint("CONCURRENT_REQUESTS")
        return Room(
            # Some hosts wait for their pace or a retry, and the parts are never quite even.
            hosts=max(1000 * parts, in_flight * 3 // 2),
            entries=_ENTRIES_FOR_A_PART * parts,
            least_for_a_host=2 * settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            # A task on a cluster needs enough of one host to be worth its start.
            most_for_a_host=_ENTRIES_FOR_A_PART if self._cluster else 128,
        )

    async def _run(self, part: "ProcessPart | ClusterPart") -> None:
        try:
            await part.run()
        except Exception as error:
            if not isinstance(error, UserError):
                logger.exception("A part of the crawl failed")
            abort(self._crawler, str(error))

    async def results(self) -> AsyncIterator[Any]:
        """The workers' items, and the visits that have failed without a worker's row."""
        self._sending = asyncio.create_task(self._send_all())
        while (arrived := await self._arrived.get()) is not None:
            if isinstance(arrived, Visit):
                yield arrived
                continue
            for item in arrived.items:
                yield item
            self._tell_frontier(arrived)
        await self._sending

    async def _send_all(self) -> None:
        try:
            async for visit in self._frontier:
                if visit.failure:
                    await self._arrived.put(visit)
                else:
                    self._send(visit)
            await self.finish()  # a worker may still be on a subclass's own requests
        finally:
            if not self._closing:
                await self._arrived.put(None)

    def _send(self, visit: Visit) -> None:
        self.parts[self._split.part_of(visit.host)].send(visit)

    async def _on_report(self, report: Report) -> None:
        for fields in report.logs:
            logging.getLogger(fields["name"]).handle(logging.makeLogRecord(fields))
        for name, value in (report.stats or {}).items():
            if isinstance(value, int | float) and not name.startswith(_OWN_STATS):
                self._crawler.stats.inc_value(name, value)
        if not self._closing:
            await self._arrived.put(report)

    def _tell_frontier(self, report: Report) -> None:
        for number in report.left_host:
            self._frontier.leave_host(number)
        for number in report.finished:
            self._frontier.finish(number, report.finds.get(number))
        for visit in report.moved:
            self._frontier.leave_host(visit.id)
            self._send(visit)
        for visit in report.crashed:
            self._frontier.fail(visit, _CRASHED)

    async def finish(self) -> None:
        """Let each process end when it has nothing left to do."""
        for part in self.parts:
            part.finish()
        if self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        """Stop them now."""
        self._closing = True
        for part in self.parts:
            part.close()
        while not self._arrived.empty():  # a part may be waiting to add its report
            self._arrived.get_nowait()
            await asyncio.sleep(0)
        if self._running:
            await asyncio.wait(self._running, timeout=_SECONDS_TO_CLOSE)
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
        if self._cluster:
            await self._cluster.close()


async def _connect(address: str) -> "Cluster":
    try:
        from titlespider.parallel.cluster import Cluster
    except ImportError:
        raise UserError("cluster= needs Dask; install titlespider's extra 'cluster'.") from None
    return await Cluster.connect(address)
