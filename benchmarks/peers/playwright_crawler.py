"""Crawlee's PlaywrightCrawler: python playwright_crawler.py LIST OUTPUT BROWSER [FLAG...]"""

import asyncio
import json
import os
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import PlaywrightCrawler
from crawlee.storage_clients import MemoryStorageClient

ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


async def main(listing: Path, output: Path, browser: str, flags: list[str]) -> None:
    crawler = PlaywrightCrawler(
        storage_client=MemoryStorageClient(),
        # Left to itself, it takes fewer at a time once the cores are busy.
        concurrency_settings=ConcurrencySettings(
            min_concurrency=6, desired_concurrency=6, max_concurrency=6
        ),
        browser_launch_options={
            "executable_path": browser,
            "args": [*ONLY_LOOPBACK, *flags],
            "chromium_sandbox": os.geteuid() != 0,
        },
        fingerprint_generator=None,
        retry_on_blocked=False,
    )

    @crawler.router.default_handler
    async def handle(context) -> None:
        page = context.page
        if await page.evaluate("document.scripts.length"):  # the plain pages have none
            await page.wait_for_load_state("networkidle")
        title, text = await page.evaluate("[document.title, document.body.innerText]")
        file.write(json.dumps({"url": context.request.url, "title": title, "text": text}) + "\n")

    with output.open("w") as file:
        await crawler.run(listing.read_text().split())


asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))
