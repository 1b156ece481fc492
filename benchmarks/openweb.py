"""titlespider beside a polite script on an imitated open web: python -m benchmarks.openweb"""

import argparse
import asyncio
import json
import os
import resource
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.runs import Contender
from benchmarks.slow_web import ENDING, Web


def faults(web: Web, output: Path) -> Counter[str]:
    """How many rows are wrong, in each way."""
    unseen = {web.url_of(page): page for page in web.pages}
    found = Counter[str]()
    for row in map(json.loads, output.read_bytes().splitlines()):
        if not (page := unseen.pop(row["url"], None)):
            found["repeated or unknown"] += 1
        elif row["outcome"] != page.outcome:
            found[f"{row['outcome']} for {page.outcome}"] += 1
        elif page.outcome == "ok":
            found["wrong title"] += row["title"] != page.path
            found["cut text"] += not row["text"].endswith(ENDING)
    return found + Counter(missing=len(unseen))


def _cpu_seconds() -> tuple[float, float]:
    """The finished contenders', and the web's own."""
    times = os.times()
    return times.children_user + times.children_system, times.user + times.system


async def race(web: Web, folder: Path, slots: list[int]) -> bool:
    """Whether all of titlespider's rows were right."""
    urls = [web.url_of(page) for page in web.pages]
    listing, output, authority = folder / "urls.txt", folder / "rows.jsonl", folder / "ca.pem"
    listing.write_text("\n".join(urls))
    web.authority.cert_pem.write_to_path(authority)
    commands = {"titlespider": Contender(urls).command(listing, output)}
    for number in slots:
        script = Contender(urls, "polite").command(listing, output)
        commands[f"script, {number} at a time"] = [*script, str(number)]
    environment = os.environ | {"SSL_CERT_FILE": str(authority), "no_proxy": "*"}
    print(f"{'':26}{'seconds':>9}{'CPU s':>8}{'web CPU s':>11}{'to a host':>11}  wrong rows")
    wrong = {}
    for name, command in commands.items():
        web.most_at_once, started, cpu_before = 0, time.perf_counter(), _cpu_seconds()
        process = await asyncio.create_subprocess_exec(
            *command, env=environment, stderr=asyncio.subprocess.PIPE
        )
        _, log = await process.communicate()
        seconds = time.perf_counter() - started
        if process.returncode:
            sys.exit(f"{name} failed: {log.decode()[-2000:]}")
        cpu, web_cpu = (now - then for now, then in zip(_cpu_seconds(), cpu_before, strict=True))
        wrong[name] = faults(web, output)
        figures = f"{seconds:9.1f}{cpu:8.1f}{web_cpu:11.1f}{web.most_at_once:11}"
        print(f"{name:26}{figures}  {dict(wrong[name]) or 0}", flush=True)
        output.unlink()
    return not wrong["titlespider"]


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=6000)
    parser.add_argument("--hosts", type=int, default=5600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--slots", type=int, nargs="*", default=[256, 1024], help="a run of the script for each"
    )
    options = parser.parse_args()
    if not 0 < options.hosts <= options.urls:
        parser.error("--hosts must be from 1 to --urls, since each host has a URL.")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    web = Web(options.urls, options.hosts, options.seed)
    outcomes = Counter(page.outcome for page in web.pages)
    biggest = max(Counter(page.site for page in web.pages).values())
    print(f"{dict(outcomes)} on {options.hosts} hosts, of which the biggest has {biggest} URLs")
    try:
        await web.open()
        with TemporaryDirectory() as folder:
            return await race(web, Path(folder), options.slots)
    finally:
        web.close()


if __name__ == "__main__":
    sys.exit(0 if uvloop.run(main()) else 1)
