"""Whole processes, timed in turn on one list, with their rows checked."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median
from threading import Event, Thread

import psutil

from benchmarks.nginx import Server

LONG_RUN = 60  # seconds; such a run is not repeated
PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    main_cpu_seconds: float  # of the first process alone
    megabytes: float  # the peak of all its processes together


@dataclass(frozen=True)
class Contender:
    """titlespider, or else the peer of this name, with these options."""

    urls: list[str]
    peer: str | None = None
    options: tuple[str, ...] = ()
    once: bool = False  # it is so far behind that one run tells enough
    checkout: Path = PEERS.parents[1]  # where titlespider is run from
    check: Callable[[Path], None] | None = None  # of the output, if it is not a row for each URL

    def command(self, listing: Path, output: Path) -> list[str]:
        if self.peer:
            script = str(PEERS / f"{self.peer}.py")
            return [sys.executable, script, str(listing), str(output), *self.options]
        crawl = [sys.executable, "-m", "scrapy", "crawl", "titles"]
        return [*crawl, "-a", f"urls={listing}", "-O", str(output), *self.options]


def _watch_memory(pid: int, peaks: dict[int, int], over: Event) -> None:
    while not over.wait(0.25):
        with suppress(psutil.Error):
            main = psutil.Process(pid)
            for process in [main, *main.children()]:
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)


def _check_rows(output: Path, urls: list[str]) -> None:
    found, titled = Counter(), 0
    with output.open("rb") as lines:
        for row in map(json.loads, lines):
            assert row.get("outcome", "ok") in ("ok", "blocked"), row  # a corpus has some
            found[row["url"]] += 1
            titled += bool(row["title"])
    assert found == Counter(urls), f"{found.total()} rows for {len(urls)} URLs"
    assert titled >= 0.95 * len(urls), f"only {titled} titles"


def run(contender: Contender, server: Server) -> Cost:
    listing, output, log = (server.folder / name for name in ("urls.txt", "out.jsonl", "run.log"))
    listing.write_text("\n".join(contender.urls))
    for stale in [output, *server.folder.glob("*.sqlite*")]:
        stale.unlink(missing_ok=True)
    environment = {**os.environ, "SSL_CERT_FILE": str(server.authority)}
    environment["PYTHONPATH"] = str(contender.checkout)
    peaks: dict[int, int] = {}
    over = Event()
    with log.open("w") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            contender.command(listing, output),
            cwd=contender.checkout,
            env=environment,
            stderr=errors,
        )
        Thread(target=_watch_memory, args=(process.pid, peaks, over)).start()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its own times can still be read
        seconds = time.perf_counter() - start
    own = psutil.Process(process.pid).cpu_times()
    _, status, usage = os.wait4(process.pid, 0)
    over.set()
    assert status == 0, log.read_text()[-2000:]
    if contender.check:
        contender.check(output)
    else:
        _check_rows(output, contender.urls)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(seconds, cpu_seconds, own.user + own.system, sum(peaks.values()) / 1e6)


def race(contenders: dict[str, Contender], server: Server, rounds: int) -> dict[str, Cost]:
    """Print and return the medians of alternating runs; the first contender is the yardstick."""
    runs: dict[str, list[Cost]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            if not any(contender.once or cost.seconds > LONG_RUN for cost in runs[name]):
                runs[name].append(run(contender, server))
    costs = {
        name: Cost(*map(median, zip(*map(astuple, each), strict=True)))
        for name, each in runs.items()
    }
    first = next(iter(costs.values()))
    print(f"  {'':24}{'seconds':>9}{'CPU s':>9}{'peak MB':>9}{'x first':>9}")
    for name, cost in costs.items():
        figures = f"{cost.seconds:9.2f}{cost.cpu_seconds:9.2f}{cost.megabytes:9.0f}"
        print(f"  {name:24}{figures}{cost.seconds / first.seconds:9.2f}", flush=True)
    return costs
