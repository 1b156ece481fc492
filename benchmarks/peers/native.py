"""The fastest script that we know, with a process for each core: python native.py LIST OUTPUT

It reads no robots.txt, limits no host, and ends at the first error.
"""

import asyncio
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import orjson
import uvloop
from pyreqwest.client import ClientBuilder
from selectolax.lexbor import LexborHTMLParser

AT_ONCE = 64  # in each process


def row_of(url: str, html: str) -> bytes:
    tree = LexborHTMLParser(html)
    title = tree.css_first("title")
    row = {"url": url, "title": title and title.text(strip=True)}
    tree.strip_tags(["script", "style"])
    row["text"] = " ".join(tree.body.text(separator=" ").split()) if tree.body else ""
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)


async def fetch_all(share: list[str]) -> None:
    async def work() -> None:
        for url in urls:
            response = await client.get(url).build().send()
            file.write(row_of(url, await response.text()))

    urls, authority = iter(share), Path(os.environ["SSL_CERT_FILE"]).read_bytes()
    # Each row is one write to the end of the file, so the processes can share it.
    with Path(sys.argv[2]).open("ab", buffering=0) as file:
        async with ClientBuilder().add_root_certificate_pem(authority).build() as client:
            await asyncio.gather(*(work() for _ in range(AT_ONCE)))


def run(share: list[str]) -> None:
    uvloop.run(fetch_all(share))


if __name__ == "__main__":
    listed, cores = Path(sys.argv[1]).read_text().split(), len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(cores) as pool:
        list(pool.map(run, [listed[core::cores] for core in range(cores)]))
