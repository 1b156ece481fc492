"""A hand-written async script with titlespider's manners: python polite.py LIST OUTPUT AT_ONCE

It obeys robots.txt and Retry-After, sends a host four requests at a time, and waits for a dead
site only once. Only a request that is on the wire takes one of the AT_ONCE places.
"""

import asyncio
import json
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import aiohttp
import uvloop
from protego import Protego
from selectolax.lexbor import LexborHTMLParser
from yarl import URL

STEPS = 20  # redirects and retries together


class NoPage(Exception):
    pass


class Crawler:
    def __init__(self, session: aiohttp.ClientSession, at_once: int) -> None:
        self.session = session
        self.places = asyncio.Semaphore(at_once)
        self.places_at = defaultdict(lambda: asyncio.Semaphore(4))
        self.robots = cache(lambda origin: asyncio.create_task(self.read_robots(origin)))

    async def request(self, url: URL) -> tuple[aiohttp.ClientResponse, str]:
        async with self.places_at[url.host]:
            async with self.places, self.session.get(url, allow_redirects=False) as response:
                text = await response.text(errors="replace")
            if response.status == 429:  # keeping the host's place slows its other pages too
                await asyncio.sleep(int(response.headers.get("Retry-After", 1)))
        return response, text

    async def follow(self, url: URL, *, is_page: bool) -> tuple[int, str]:
        for _ in range(STEPS):
            if is_page and not (await self.robots(url.origin())).can_fetch(str(url), "polite"):
                raise NoPage("robots_denied")
            try:
                response, text = await self.request(url)
            except TimeoutError:
                raise NoPage("timeout") from None
            except aiohttp.ClientError:
                raise NoPage("connection_error") from None
            if "Location" in response.headers:
                url = url.join(URL(response.headers["Location"]))
            elif response.status != 429:
                return response.status, text
        raise NoPage("http_error")

    async def read_robots(self, origin: URL) -> Protego:
        status, text = await self.follow(origin / "robots.txt", is_page=False)
        return Protego.parse(text if status == 200 else "")

    async def row(self, url: str) -> dict[str, str]:
        try:
            status, text = await self.follow(URL(url), is_page=True)
        except NoPage as failure:
            return {"url": url, "outcome": str(failure)}
        if status != 200:
            return {"url": url, "outcome": "http_error"}
        tree = LexborHTMLParser(text)
        title = "".join(node.text(strip=True) for node in tree.css("head > title"))
        tree.strip_tags(["script", "style", "template", "svg"])
        words = tree.body.text(separator=" ", strip=True)
        return {"url": url, "outcome": "ok", "title": title, "text": words}


async def main(listing: Path, output: Path, at_once: int) -> None:
    urls = listing.read_text().split()
    sizes = Counter(URL(url).host for url in urls)
    urls.sort(key=lambda url: -sizes[URL(url).host])  # the longest hosts start first
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(total=30)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
        crawler = Crawler(session, at_once)
        with output.open("w") as file:
            for row in asyncio.as_completed([asyncio.create_task(crawler.row(u)) for u in urls]):
                file.write(json.dumps(await row) + "\n")


uvloop.run(main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])))
