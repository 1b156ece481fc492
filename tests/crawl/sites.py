"""Servers on loopback that write exactly the bytes they are told to."""

import ssl
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from email.parser import BytesParser
from itertools import count
from socket import AF_INET, AF_INET6
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Event, Lock, Thread

_numbers = count()
HTML = "text/html; charset=utf-8"


def reply(body=b"", status=200, kind=HTML, length=True, **headers):
    """A whole response. `length` may be a false one, or False for none."""
    body = body.encode() if isinstance(body, str) else body
    fields = {"Connection": "close", "Content-Type": kind}
    fields["Content-Length"] = len(body) if length is True else length or None
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}
    lines = [f"{name}: {value}\r\n" for name, value in fields.items() if value is not None]
    return f"HTTP/1.1 {status} Status\r\n{''.join(lines)}\r\n".encode("latin-1") + body


def page(title, text="Some words.", **options):
    return reply(f"<!doctype html><title>{title}</title><p>{text}</p>", **options)


def redirect(location, status=302, **headers):
    return reply(status=status, Location=location, **headers)


def named_by_path(request):
    return page(request.path)


def after(seconds, answer):
    def route(request):
        request.site.closing.wait(seconds)
        return answer(request) if callable(answer) else answer

    return route


def silence(request):
    request.site.closing.wait(60)


def in_turn(*answers):
    """Each answer once, and the last for ever."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def endless(start, piece, pause=0.02):
    def route(request):
        yield start
        for _ in range(3000):
            if request.site.closing.wait(pause):
                break
            yield piece

    return route


@dataclass
class Seen:
    site: "Site"
    method: str
    path: str
    headers: object
    at: float


class _Handler(StreamRequestHandler):
    timeout = 20

    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def handle(self):
        site = self.server
        if not self.rfile.peek(1)[:1].isalpha():  # a TLS hello on a plain port
            self.wfile.write(reply(status=400))
            return
        method, path, _ = self.rfile.readline().decode("latin-1").split(" ")
        head = b"".join(iter(lambda: self.rfile.readline().strip(b"\r\n") + b"\n", b"\n"))
        request = Seen(site, method, path, BytesParser().parsebytes(head), time.monotonic())
        with site.lock:
            site.seen.append(request)
            site.busy += 1
            site.most_at_once = max(site.most_at_once, site.busy)
        try:
            answer = site.route(path)
            answer = answer(request) if callable(answer) else answer
        finally:
            with site.lock:
                site.busy -= 1
        for piece in [answer] if isinstance(answer, bytes) else answer or ():
            self.wfile.write(piece)
            site.bytes_sent += len(piece)

    def finish(self):
        with suppress(OSError):
            super().finish()
        self.request.close()


class Site(ThreadingTCPServer):
    """`routes` maps paths to bytes or functions; "*" or a lone route is for all but robots.txt."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, routes, *, address=None, port=0, public=False, certificate=None):
        number = next(_numbers)
        # stubs.StubNetwork counts 127.9.x.x as public.
        self.address = address or f"127.{9 if public else 8}.{number // 250}.{number % 250 + 1}"
        self.address_family = AF_INET6 if ":" in self.address else AF_INET
        super().__init__((self.address, port), _Handler)
        self.routes = routes if isinstance(routes, dict) else {"*": routes}
        self.tls = certificate and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if certificate:
            certificate.configure_cert(self.tls)
        self.port = self.server_address[1]
        host = f"[{self.address}]" if ":" in self.address else self.address
        self.url = f"{'https' if certificate else 'http'}://{host}:{self.port}"
        self.seen, self.lock, self.closing = [], Lock(), Event()
        self.busy = self.most_at_once = self.bytes_sent = 0
        Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError):
            while True:
                self.process_request(*self.socket.accept())

    def route(self, path):
        path = path.partition("?")[0]
        fallback = self.routes.get("*") if not path.endswith("/robots.txt") else None
        return self.routes.get(path) or fallback or reply(status=404)

    @property
    def pages(self):
        return [request for request in self.seen if not request.path.endswith("/robots.txt")]

    @property
    def hits(self):
        return Counter(request.path for request in self.pages)

    def urls(self, number):
        return [f"{self.url}/{n}" for n in range(number)]

    def handle_error(self, request, address):
        """Clients hang up on purpose here."""

    def close(self):
        self.closing.set()
        with suppress(OSError):
            self.socket.shutdown(2)
        self.server_close()
