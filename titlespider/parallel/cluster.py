"""Parts of the list as Dask tasks. Dask places them, and runs one again if its worker is lost."""

import asyncio
import logging
import pickle
from collections import deque
from typing import Self

from distributed import Client, Future

from titlespider.crawl.visit import Visit
from titlespider.errors import UserError
from titlespider.internals import dask_task_is_cancelled
from titlespider.parallel.messages import OnReport, Report
from titlespider.parallel.process import ProcessPart

_SECONDS_TO_CONNECT = 5
_WATCH_INTERVAL = 0.2
_SECONDS_FOR_A_WORKER = 60
# A task's rows come back in one piece, so this bounds memory at both ends.
_VISITS_IN_A_TASK = 1000


def run_task(setup: bytes, pickled_visits: bytes) -> bytes:
    """On a Dask worker: the same worker process as on one machine.

    Bytes go in and out, or Dask would search and measure every visit and row.
    """

    visits: list[Visit] = pickle.loads(pickled_visits)
    reports: list[Report] = []
    left = len(visits)

    async def on_report(report: Report) -> None:
        nonlocal left
        reports.append(report)
        left -= len(report.handed_back)
        if not left and report.stats is None:
            part.finish()

    async def run() -> None:
        for visit in visits:
            part.send(visit)
        running = asyncio.create_task(part.run())
        while not (await asyncio.wait([running], timeout=_WATCH_INTERVAL))[0]:
            # Dask cannot stop a running task, so this one looks whether its client has gone.
            if is_cancelled():
                part.close()
        running.result()

    is_cancelled = dask_task_is_cancelled()
    part = ProcessPart(setup, on_report)
    asyncio.run(run())
    return pickle.dumps(reports)


def _cause(error: Exception) -> str:
    lines = str(error.__cause__ or error).splitlines() or [type(error).__name__]
    return lines[0].rpartition(">: ")[2][-300:].rstrip(".")  # past "in <a connector>: "


class ClusterPart:
    """One task at a time, so that its hosts' limits hold across the cluster."""

    def __init__(self, client: Client, setup: bytes, on_report: OnReport) -> None:
        self._client = client
        self._setup = setup
        self._on_report = on_report
        self._waiting: deque[Visit] = deque()
        self._has_work = asyncio.Event()
        self._runner: asyncio.Task[None] | None = None

    def send(self, visit: Visit) -> None:
        self._waiting.append(visit)
        self._has_work.set()

    async def run(self) -> None:
        self._runner = asyncio.current_task()
        while await self._has_work.wait():
            count = min(len(self._waiting), _VISITS_IN_A_TASK)
            visits = [self._waiting.popleft() for _ in range(count)]
            if not self._waiting:
                self._has_work.clear()
            reports = await self._result(visits)
            for report in reports:
                await self._on_report(report)
            await asyncio.sleep(reports[-1].owed)  # the next task knows no Crawl-delay yet

    async def _result(self, visits: list[Visit]) -> list[Report]:
        try:
            task: Future[bytes] = self._client.submit(
                run_task, self._setup, pickle.dumps(visits), pure=False, retries=2
            )
            return list(pickle.loads(await task))
        except UserError:
            raise
        except Exception as error:
            if self._client.status != "running":
                raise UserError("The connection to the Dask scheduler was lost.") from None
            raise UserError(f"The cluster could not finish a task: {_cause(error)}.") from None

    def close(self) -> None:
        if self._runner:
            self._runner.cancel()

    finish = close  # every task has returned by then


class Cluster:
    def __init__(self, client: Client, threads: int) -> None:
        self._client = client
        self.threads = threads

    @classmethod
    async def connect(cls, address: str) -> Self:
        # It logs a lost connection with a traceback, and each failure reaches us as an exception.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            client = await Client(
                address, asynchronous=True, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except Exception as error:
            raise UserError(f"Cannot use a Dask scheduler at {address}: {_cause(error)}.") from None
        try:
            await client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            await client.close()
            raise UserError(f"The Dask scheduler at {address} has no workers.") from None
        return cls(client, sum((await client.nthreads()).values()))

    def part(self, setup: bytes, on_report: OnReport) -> ClusterPart:
        return ClusterPart(self._client, setup, on_report)

    async def close(self) -> None:
        await self._client.close()
