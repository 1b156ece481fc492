"""The hand-written async script: python script.py LIST OUTPUT"""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp
import uvloop
from selectolax.lexbor import LexborHTMLParser

AT_ONCE = 64


async def main(listing: Path, output: Path) -> None:
    urls = iter(listing.read_text().split())

    async def work() -> None:
        for url in urls:
            async with session.get(url) as response:
                tree = LexborHTMLParser(await response.text(errors="replace"))
            title = tree.css_first("title")
            row = {"url": url, "title": title and title.text(strip=True)}
            tree.strip_tags(["script", "style", "template", "svg"])
            row["text"] = tree.body.text(separator=" ", strip=True) if tree.body else ""
            file.write(json.dumps(row) + "\n")

    with output.open("w") as file:
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(work() for _ in range(AT_ONCE)))


uvloop.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
