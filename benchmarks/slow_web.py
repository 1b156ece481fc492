"""Thousands of sites on loopback that are as slow, dead and restless as real ones (Linux)."""

import asyncio
import socket
import ssl
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, unique
from itertools import count
from random import Random

import trustme

ENDING = "That is all."
_FILLER = b"<div class=item><a href=/more>More</a><p>" + b"Words of a page. " * 55 + b"</p></div>"
_RULES = b"User-agent: *\nDisallow: /members/\n"
_SECONDS_A_PAGE = 0.5  # at a site with a rate limit, which allows _BURST pages at once
_BURST = 3
_NAMES_IN_A_CERTIFICATE = 25
_TLS_HELLO = 0x16


@unique
class Habit(Enum):
    """With the number of sites in a hundred that have it."""

    ORDINARY = 63
    WANTS_HTTPS = 19
    HAS_MOVED = 6
    SILENT = 5
    REFUSING = 4
    RATE_LIMITED = 3
    SHORTENS_LINKS = 0


@dataclass(eq=False)
class Site:
    address: str
    habit: Habit
    seconds: float  # to answer
    scheme: str
    successor: "Site | None" = None
    origin: str = ""  # known once it has a port
    next_page_at: float = 0
    busy: int = 0


@dataclass(frozen=True)
class Page:
    site: Site
    path: str  # ends in its number
    kilobytes: int
    is_shortened: bool

    @property
    def outcome(self) -> str:
        dead = {Habit.SILENT: "timeout", Habit.REFUSING: "connection_error"}
        return dead.get(self.site.habit, "robots_denied" if "/members/" in self.path else "ok")


class Web:
    def __init__(self, urls: int, hosts: int, seed: int) -> None:
        chance, addresses = Random(seed), _addresses()
        self.sites = [_some_site(chance, next(addresses)) for _ in range(hosts)]
        ordinary = [site for site in self.sites if site.habit is Habit.ORDINARY]
        for site in self.sites:
            if site.habit is Habit.HAS_MOVED and ordinary:
                site.successor = chance.choice(ordinary)
        # Each site has a page, and the more pages a site has, the likelier it is to get another.
        homes = list(self.sites)
        for _ in range(urls - hosts):
            homes.append(chance.choice(homes[hosts:] or homes if chance.random() < 0.7 else homes))
        chance.shuffle(homes)
        self.pages = [_some_page(chance, site, number) for number, site in enumerate(homes)]
        self.shortener = Site(next(addresses), Habit.SHORTENS_LINKS, 0.08, "https")
        self.sites.append(self.shortener)
        self.authority = trustme.CA()
        self.most_at_once = 0  # at one site
        self._open: list[asyncio.Server | socket.socket] = []

    def url_of(self, page: Page) -> str:
        return (self.shortener if page.is_shortened else page.site).origin + page.path

    async def open(self) -> None:
        for first in range(0, len(self.sites), _NAMES_IN_A_CERTIFICATE):
            neighbours = self.sites[first : first + _NAMES_IN_A_CERTIFICATE]
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.num_tickets = 0
            self.authority.issue_cert(*(site.address for site in neighbours)).configure_cert(tls)
            for site in neighbours:
                self._open.append(await self._open_site(site, tls))

    async def _open_site(self, site: Site, tls: ssl.SSLContext) -> asyncio.Server | socket.socket:
        """The kernel plays the dead sites: nobody listens, or nobody accepts."""
        door = socket.socket()
        door.bind((site.address, 0))
        site.origin = f"{site.scheme}://{site.address}:{door.getsockname()[1]}"
        if site.habit is Habit.SILENT:
            door.listen()
        if site.habit in (Habit.SILENT, Habit.REFUSING):
            return door
        loop = asyncio.get_running_loop()
        return await loop.create_server(lambda: _Connection(self, site, tls), sock=door)

    def close(self) -> None:
        for each in self._open:
            each.close()

    def answer(self, site: Site, path: str, now: float, *, is_secure: bool) -> bytes:
        if site.habit is Habit.WANTS_HTTPS and not is_secure:
            return _response(301, f"Location: {site.origin.replace('http', 'https')}{path}")
        if site.successor:
            return _response(301, f"Location: {site.successor.origin}{path}")
        if path == "/robots.txt":
            if site is self.shortener:
                return _response(404, "Content-Type: text/plain")
            return _response(200, "Content-Type: text/plain", _RULES)
        page = self.pages[int(path.rpartition("/")[2])]
        if site is self.shortener:
            return _response(301, f"Location: {page.site.origin}{path}")
        if site.habit is Habit.RATE_LIMITED:
            if site.next_page_at - now > (_BURST - 1) * _SECONDS_A_PAGE:
                return _response(429, "Retry-After: 1")
            site.next_page_at = max(site.next_page_at, now) + _SECONDS_A_PAGE
        start, end = f"<!doctype html><title>{path}</title>", f"<p>{ENDING}"
        body = start.encode() + _FILLER * page.kilobytes + end.encode()
        return _response(200, "Content-Type: text/html; charset=utf-8", body)


def _addresses() -> Iterator[str]:
    return (f"127.{200 + n // 65_024}.{n // 254 % 256}.{n % 254 + 1}" for n in count())


def _some_site(chance: Random, address: str) -> Site:
    (habit,) = chance.choices(list(Habit), [habit.value for habit in Habit])
    is_plain = habit is Habit.WANTS_HTTPS or chance.random() < 0.2
    seconds = min(chance.lognormvariate(-0.6, 0.9), 4)
    return Site(address, habit, seconds, "http" if is_plain else "https")


def _some_page(chance: Random, site: Site, number: int) -> Page:
    folder = "members" if chance.random() < 0.01 else "news"
    return Page(site, f"/{folder}/{number}", chance.randint(8, 60), chance.random() < 0.03)


def _response(status: int, header: str, body: bytes = b"") -> bytes:
    return f"HTTP/1.1 {status} -\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


class _Connection(asyncio.Protocol):
    """http and https on one port. It drives TLS itself, which costs less than asyncio's does."""

    def __init__(self, web: Web, site: Site, context: ssl.SSLContext) -> None:
        self._web, self._site, self._context = web, site, context
        self._tls: ssl.SSLObject | None = None
        self._head = b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        if not self._tls and data[0] == _TLS_HELLO:
            self._inwards, self._outwards = ssl.MemoryBIO(), ssl.MemoryBIO()
            self._tls = self._context.wrap_bio(self._inwards, self._outwards, server_side=True)
        self._head += self._decrypt(self._tls, data) if self._tls else data
        if self._head.endswith(b"\r\n\r\n"):
            (method, path, _), self._head = self._head.decode().split(" ", 2), b""
            web, site, loop = self._web, self._site, asyncio.get_running_loop()
            answer = web.answer(site, path, loop.time(), is_secure=self._tls is not None)
            if method == "HEAD":
                answer = answer[: answer.index(b"\r\n\r\n") + 4]
            site.busy += 1
            web.most_at_once = max(web.most_at_once, site.busy)
            loop.call_later(site.seconds, self._send, answer)

    def _decrypt(self, tls: ssl.SSLObject, data: bytes) -> bytes:
        self._inwards.write(data)
        plain = b""
        with suppress(ssl.SSLError):  # it has read all there is, or the client has left
            while piece := tls.read():
                plain += piece
        self._transport.write(self._outwards.read())
        return plain

    def _send(self, answer: bytes) -> None:
        self._site.busy -= 1
        if self._transport.is_closing():
            return
        if self._tls:
            self._tls.write(answer)
            answer = self._outwards.read()
        self._transport.write(answer)
