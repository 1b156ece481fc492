"""nginx serving a corpus's gzipped pages on loopback, in each way that the benchmarks need."""

import gzip
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme

HOSTS = [f"127.0.1.{number}" for number in range(1, 201)]
BIG_PAGE_BYTES = 2_000_000
TINY_PAGE = b"<!doctype html><title>Tiny page</title><h1>Tiny page</h1><p>It has one sentence."

CONFIG = """
daemon off;
worker_processes 1;
worker_rlimit_nofile 16000;
pid {folder}/nginx.pid;
error_log {folder}/error.log;
events {{ worker_connections 8000; }}
http {{
    access_log off;
    log_format sent $body_bytes_sent;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    root {folder}/pages;
    default_type "text/html; charset=utf-8";
    gzip_static always;
    keepalive_requests 100000;
    server {{
        listen {port} backlog=4096;  # on the socket that it inherits
        location /slow/ {{ echo_sleep 0.5; echo_exec /$arg_page; }}
        location /sites/ {{ gzip_static off; default_type application/octet-stream; }}
        location /big {{ limit_rate 500k; access_log {folder}/sent.log sent; }}
    }}
    server {{
        {tls}
        ssl_certificate {folder}/server.pem;
        ssl_certificate_key {folder}/server.pem;
        ssl_protocols TLSv1.2 TLSv1.3;
        # Every page costs a full handshake, as on a list of different sites.
        ssl_session_cache off;
        ssl_session_tickets off;
        keepalive_timeout 0;
    }}
}}
"""
ECHO_MODULE = "load_module /usr/share/nginx/modules/ngx_http_echo_module.so;"


@dataclass(frozen=True)
class Server:
    folder: Path
    pages: int
    port: int
    tls_port: int

    @property
    def authority(self) -> Path:
        return self.folder / "ca.pem"

    def urls(
        self, count: int, *, tls: bool = False, hosts: list[str] = HOSTS, page: str = ""
    ) -> list[str]:
        """The corpus's pages in turn, or `page` each time."""
        scheme, port = ("https", self.tls_port) if tls else ("http", self.port)
        return [
            f"{scheme}://{hosts[n % len(hosts)]}:{port}/{page or n % self.pages}?n={n}"
            for n in range(count)
        ]

    def big_bytes_sent(self) -> int:
        """What has been sent of /big since the last call."""
        log = self.folder / "sent.log"
        sent = sum(map(int, log.read_text().split()))
        log.write_text("")
        return sent


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _all_of_loopback() -> socket.socket:
    """One socket for every address of 127.0.0.0/8, and for no other interface."""
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    listener.bind(("", 0))
    listener.listen(4096)
    listener.setblocking(False)
    return listener


def _wait_for(port: int) -> None:
    for _ in range(100):
        with socket.socket() as probe:
            if probe.connect_ex((HOSTS[0], port)) == 0:
                return
        time.sleep(0.1)
    sys.exit("nginx did not start")


@contextmanager
def serve(corpus: Path) -> Iterator[Server]:
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if nginx is None:
        sys.exit("The benchmark needs nginx: apt-get install nginx-light")
    with tempfile.TemporaryDirectory() as name, _all_of_loopback() as listener:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "pages").mkdir()
        pages = sorted(corpus.glob("[0-9]*.gz"))
        for number, page in enumerate(pages):
            shutil.copyfile(page, folder / "pages" / f"{number}.gz")
        (folder / "pages" / "tiny.gz").write_bytes(gzip.compress(TINY_PAGE))
        start = b"<html><head><title>Big page</title></head><body><h1>Big page</h1>"
        (folder / "pages" / "big").write_bytes(start + b"<p>Filler</p>" * (BIG_PAGE_BYTES // 13))
        server = Server(folder, len(pages), listener.getsockname()[1], free_port())
        authority = trustme.CA()
        authority.cert_pem.write_to_path(server.authority)
        authority.issue_cert(*HOSTS).private_key_and_cert_chain_pem.write_to_path(
            folder / "server.pem"
        )
        config = CONFIG.format(
            folder=folder,
            port=server.port,
            tls=" ".join(f"listen {host}:{server.tls_port} ssl;" for host in HOSTS),
        )
        (folder / "nginx.conf").write_text(ECHO_MODULE + config)
        command = [nginx, "-e", str(folder / "error.log"), "-c", str(folder / "nginx.conf")]
        inherited = {"NGINX": f"{listener.fileno()};"}
        with subprocess.Popen(command, env=inherited, pass_fds=[listener.fileno()]) as process:
            try:
                _wait_for(server.tls_port)
                yield server
            finally:
                process.terminate()
