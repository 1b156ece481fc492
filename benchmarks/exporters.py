"""CPU time and memory of each exporter at 10,000 and 100,000 rows.

    python -m benchmarks.exporters [--text CHARACTERS] [FORMAT ...]

Each measurement runs in a new process and writes a real file, from rows that arrive out of order.
The exit status is 1 if a row of the long run costs over 1.5 times one of the short run.
"""

import argparse
import asyncio
import random
import resource
import string
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from scrapy.utils.misc import load_object

from titlespider.feeds.formats import FORMATS
from titlespider.feeds.locks import OutputLock
from titlespider.feeds.rowfile import RowFile
from titlespider.items import FIELDS, Outcome, Row

SHORT, LONG = 10_000, 100_000
MAX_GROWTH = 1.5
IN_FLIGHT = 1000
NAMES = ["jsonl", "json", "bulk", "html", "parquet", "xml", "csv", "xlsx"]


@dataclass
class Cost:
    microseconds_a_row: float
    peak_megabytes: float


def make_rows(count: int, text_length: int) -> Iterator[Row]:
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(5000)]
    prose = " ".join(rng.choices([*words, *["é—\n", '"so",'] * 50], k=100_000 + text_length))
    usual = dict.fromkeys(FIELDS) | {
        "outcome": Outcome.OK,
        "status": 200,
        "notes": [],
        "redirects": [],
        "content_type": "text/html",
        "encoding": "UTF-8",
        "fetched_at": "2026-05-04T03:02:01Z",
    }
    for first in range(1, count + 1, IN_FLIGHT):
        for line in rng.sample(range(first, first + IN_FLIGHT), IN_FLIGHT):
            at = rng.randrange(len(prose) - text_length)
            url = f"https://example.org/{line}"
            title, text = prose[at : at + 50], prose[at : at + text_length]
            yield Row(usual, line=line, url=url, final_url=url, title=title, text=text)


def write(name: str, rows: Iterator[Row]) -> None:
    with TemporaryDirectory() as folder, (path := Path(folder, "out")).open("wb") as opened:
        file = RowFile(opened, path, lock := OutputLock(path))
        exporter = load_object(FORMATS[name])(file)
        exporter.start_exporting()
        for row in rows:
            exporter.export_item(row)
        if finishing := exporter.finish_exporting():
            asyncio.run(finishing)
        file.flush()
        lock.release()
        if file.error:
            raise file.error


def measure(name: str, count: int, text_length: int) -> Cost:
    write(name, make_rows(IN_FLIGHT, text_length))  # Imports are no cost of a row.
    start = time.process_time()
    for _ in make_rows(count, text_length):
        pass
    made = time.process_time()
    write(name, make_rows(count, text_length))
    seconds = time.process_time() - made - (made - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost(seconds / count * 1e6, peak / (2**20 if sys.platform == "darwin" else 2**10))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    installed = [name for name in NAMES if name != "parquet" or find_spec("pyarrow")]
    parser.add_argument("formats", nargs="*", default=installed)
    parser.add_argument("--text", type=int, default=1000, help="characters of text in a row")
    arguments = parser.parse_args()
    print(f"| Format | µs a row, {SHORT:,} | µs a row, {LONG:,} | Peak MB |\n|---|--:|--:|--:|")
    linear = True
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in arguments.formats:
            short, long = (
                pool.submit(measure, name, count, arguments.text).result()
                for count in (SHORT, LONG)
            )
            linear &= long.microseconds_a_row <= MAX_GROWTH * short.microseconds_a_row
            print(
                f"| `{name}` | {short.microseconds_a_row:.1f} | {long.microseconds_a_row:.1f} "
                f"| {short.peak_megabytes:.0f} → {long.peak_megabytes:.0f} |",
                flush=True,
            )
    return 0 if linear else 1


if __name__ == "__main__":
    sys.exit(main())
