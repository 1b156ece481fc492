"""Each feature through the command, scrapyd and Python: python -m benchmarks.interfaces CORPUS

Prints the seconds from asking for a crawl to having its rows, for a short list and a long one.
"""

import argparse
import asyncio
import gzip
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import xlsxwriter

import titlespider
from benchmarks.daemon import Daemon, run_daemon
from benchmarks.nginx import HOSTS, Server, serve

SITE = Path("/usr/share/doc/apache2-doc/manual")
FACTS = "headline,author,published,modified,site_name,image,summary,price,structured_data,links"
SHELL = b"""<title>App</title><div id="app"></div><noscript>Please enable JavaScript.</noscript>
<script>app.innerHTML = "<h1>App</h1><p>" + "A script wrote this. ".repeat(50)</script>"""
# A corpus's refreshes lead to real sites.
SETTINGS = {"METAREFRESH_ENABLED": "0"}


@dataclass
class Job:
    arguments: dict[str, str]
    outputs: list[Path] = field(default_factory=list)  # besides the rows

    def settings(self, *rows: Path) -> dict[str, str]:
        feeds = {
            str(path): {"format": path.suffix[1:], "mode": "overwrite"}
            for path in (*rows, *self.outputs)
        }
        return SETTINGS | {"FEEDS": json.dumps(feeds)}


def jobs(server: Server, count: int, site: str) -> dict[str, Job]:
    """Each gives `count` rows."""
    folder, urls = server.folder, server.urls(count)
    (listing := folder / "urls.txt").write_text("\n".join(urls))
    with xlsxwriter.Workbook(workbook := folder / "urls.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["url", *urls])
    # Not the corpus, whose scripts would ask real sites.
    shells = server.urls(max(count // 100, 1), page="shell")
    tiny = server.urls(count - len(shells), page="tiny")
    (apps := folder / "apps.txt").write_text("\n".join([*shells, *tiny]))

    def listed(**arguments: str) -> Job:
        return Job({"urls": str(listing), **arguments})

    return {
        "plain": listed(),
        "none": listed(text="none"),
        "main": listed(text="main"),
        "markdown": listed(text="markdown"),
        "select": listed(select="article, main", drop="aside"),
        "facts": listed(add=FACTS),
        "field": listed(**{"field.heading": "h2"}),
        "db": listed(db=str(folder / "crawl.sqlite")),
        "db_again": listed(db=str(folder / "crawl.sqlite"), add="changed_fields"),
        "workbook": Job({"urls": str(workbook)}, [folder / "checked.xlsx"]),
        "report": Job({"urls": str(listing)}, [folder / "report.html"]),
        "follow": Job({"urls": site, "follow": "site", "max_pages": str(count - 1)}),
        "render": Job({"urls": str(apps), "render": "auto"}),
    }


Rows = Callable[[], list[dict[str, Any]]]  # so that reading a file back is not timed


def _read(path: Path) -> list[dict[str, Any]]:
    with path.open("rb") as lines:
        return list(map(json.loads, lines))


def by_command(rows: Path, job: Job) -> Rows:
    command = [sys.executable, "-m", "titlespider", "crawl", "titles", "--nolog"]
    command += [f"-a{name}={value}" for name, value in job.arguments.items()]
    command += [f"-s{name}={value}" for name, value in job.settings(rows).items()]
    subprocess.run(command, check=True)
    return partial(_read, rows)


def by_scrapyd(daemon: Daemon, rows: Path, job: Job) -> Rows:
    daemon.run_job(job.arguments, job.settings(rows))
    return partial(_read, rows)


def _keywords(job: Job) -> dict[str, Any]:
    urls = job.arguments["urls"]
    listed = urls if "://" in urls else Path(urls)
    return job.arguments | {"urls": listed, "settings": job.settings()}


def by_crawl(job: Job) -> Rows:
    return titlespider.crawl(**_keywords(job)).copy


def by_acrawl(job: Job) -> Rows:
    async def collect() -> list[dict[str, Any]]:
        return [row async for row in titlespider.acrawl(**_keywords(job))]

    return asyncio.run(collect()).copy


def seconds_for(name: str, job: Job, count: int, interface: Callable[[Job], Rows]) -> float:
    if db := job.arguments.get("db"):
        Path(db).unlink(missing_ok=True)
    if name == "db_again":
        interface(job)
    start = time.perf_counter()
    result = interface(job)
    seconds = time.perf_counter() - start
    rows = result()
    assert len(rows) == count, f"{name}: {len(rows)} rows for {count} URLs"
    assert sum(bool(row["title"]) for row in rows) >= 0.9 * count, f"{name}: too few titles"
    assert name != "render" or any("rendered" in row["notes"] for row in rows)
    assert name != "db_again" or all(row["change"] != "new" for row in rows)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of gzipped pages: 0000.gz, 0001.gz ...")
    parser.add_argument("features", nargs="*", help="all by default")
    parser.add_argument("--sizes", nargs="+", type=int, default=[20, 2000])
    parser.add_argument("--site", type=Path, default=SITE, help="a site's folder, to follow")
    options = parser.parse_args()
    with serve(options.corpus) as server, run_daemon() as daemon:
        pages, rows = server.folder / "pages", server.folder / "rows.jsonl"
        (pages / "shell.gz").write_bytes(gzip.compress(SHELL))
        (pages / "sites").symlink_to(options.site.absolute())
        site = f"http://{HOSTS[0]}:{server.port}/sites/en/index.html"
        interfaces = {
            "command": partial(by_command, rows),
            "scrapyd": partial(by_scrapyd, daemon, rows),
            "crawl": by_crawl,
            "acrawl": by_acrawl,
        }
        for count in options.sizes:
            print(f"{f'{count:,} URLs':12}" + "".join(f"{name:>9}" for name in interfaces))
            for name, job in jobs(server, count, site).items():
                if name in options.features or not options.features:
                    times = [seconds_for(name, job, count, each) for each in interfaces.values()]
                    print(f"{name:12}" + "".join(f"{each:9.2f}" for each in times), flush=True)


if __name__ == "__main__":
    main()
