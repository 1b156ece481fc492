"""CPU time of HTTP clients for one page: python -m benchmarks.clients CORPUS"""

import asyncio
import ssl
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import curl_cffi
import pycurl
import uvloop
from pyreqwest.client import ClientBuilder

from benchmarks.nginx import serve

Get = Callable[[str], Awaitable[bytes]]
AT_ONCE = 64


@asynccontextmanager
async def with_aiohttp(authority: Path) -> AsyncIterator[Get]:
    connector = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=authority))
    async with aiohttp.ClientSession(connector=connector, auto_decompress=False) as session:

        async def get(url: str) -> bytes:
            async with session.get(url) as response:
                return await response.read()

        yield get


@asynccontextmanager
async def with_curl_cffi(authority: Path) -> AsyncIterator[Get]:
    options = {curl_cffi.CurlOpt.HTTP_CONTENT_DECODING: 0}
    async with curl_cffi.AsyncSession(
        verify=str(authority), max_clients=AT_ONCE, curl_options=options
    ) as session:

        async def get(url: str) -> bytes:
            return (await session.get(url)).content

        yield get


@asynccontextmanager
async def with_pycurl(authority: Path) -> AsyncIterator[Get]:
    async with pycurl.AsyncCurlMulti() as multi:
        multi.setopt(pycurl.M_MAXCONNECTS, 256)

        async def get(url: str) -> bytes:
            chunks: list[bytes] = []
            with pycurl.Curl() as curl:
                curl.setopt(pycurl.URL, url)
                curl.setopt(pycurl.CAINFO, str(authority))
                curl.setopt(pycurl.WRITEFUNCTION, chunks.append)
                await multi.perform(curl)
            return b"".join(chunks)

        yield get


@asynccontextmanager
async def with_pyreqwest(authority: Path) -> AsyncIterator[Get]:
    builder = ClientBuilder().gzip(False).add_root_certificate_pem(authority.read_bytes())
    async with builder.build() as client:

        async def get(url: str) -> bytes:
            return bytes(await (await client.get(url).build().send()).bytes())

        yield get


async def milliseconds(client: Callable, authority: Path, urls: list[str]) -> float:
    async def work(get: Get) -> None:
        for url in waiting:
            assert (await get(url)).startswith(b"\x1f\x8b")

    waiting = iter(urls)
    async with client(authority) as get:
        start = time.process_time()
        await asyncio.gather(*(work(get) for _ in range(AT_ONCE)))
        return (time.process_time() - start) * 1000 / len(urls)


if __name__ == "__main__":
    with serve(Path(sys.argv[1])) as server:
        print(f"{'ms of CPU a page':20}{'kept alive':>12}{'new TLS':>12}")
        for client in (with_aiohttp, with_curl_cffi, with_pycurl, with_pyreqwest):
            lists = server.urls(6000), server.urls(2000, tls=True)
            plain, tls = (uvloop.run(milliseconds(client, server.authority, u)) for u in lists)
            print(f"{client.__name__.removeprefix('with_'):20}{plain:12.2f}{tls:12.2f}")
