"""Crawlee's ParselCrawler: python parsel_crawler.py LIST OUTPUT [follow]"""

import asyncio
import json
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

TEXT = "//body//text()[not(ancestor::script or ancestor::style)]"


async def main(listing: Path, output: Path) -> None:
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(desired_concurrency=64, max_concurrency=64),
        retry_on_blocked=False,
    )

    @crawler.router.default_handler
    async def handle(context) -> None:
        page = context.selector
        text = " ".join(" ".join(page.xpath(TEXT).getall()).split())
        row = {"url": context.request.url, "title": page.css("title::text").get(), "text": text}
        file.write(json.dumps(row) + "\n")
        if "follow" in sys.argv[3:]:
            # Not same-domain, for which it would download the public suffix list.
            await context.enqueue_links(strategy="same-origin")

    with output.open("w") as file:
        await crawler.run(listing.read_text().split())


asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
