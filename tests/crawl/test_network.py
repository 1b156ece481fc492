"""Names, connections, TLS and proxies."""

import socket
import ssl
import time
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from types import SimpleNamespace

import pytest
import trustme

from tests.crawl.command import wait_until
from tests.crawl.sites import after, in_turn, named_by_path, page, redirect, silence
from titlespider.downloads.proxies import Proxies


@pytest.fixture
def authority(crawl):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(crawl.folder / "ca.pem")
    return authority


def test_certificates_are_verified(serve, crawl, authority):
    def site(certificate, answer=None):
        return serve(answer or page("Safe"), address="127.0.0.1", certificate=certificate).url

    ours, own = authority.issue_cert("127.0.0.1"), trustme.CA()
    past = {
        "not_before": datetime(2001, 1, 1, tzinfo=UTC),
        "not_after": datetime(2002, 1, 1, tzinfo=UTC),
    }
    urls = [
        site(ours),
        site(ours, page("Safe", length=False)),  # ends without TLS's goodbye
        site(ours, b"HTTP/1.1 200 OK\r\nbroken line\r\n\r\n<title>Safe</title>"),
        site(ours).removeprefix("https://"),
        site(authority.issue_cert("127.0.0.1", **past)),
        site(authority.issue_cert("other.test")),
        site(trustme.CA().issue_cert("127.0.0.1")),
        site(authority.issue_cert("other.test")).removeprefix("https://"),
        site(trustme.LeafCert(own.private_key_pem.bytes(), own.cert_pem.bytes(), [])),
    ]
    rows = crawl(urls, env={"SSL_CERT_FILE": "ca.pem"}).rows
    assert [(row["title"], row["notes"]) for row in rows[:4]] == [("Safe", [])] * 4
    causes = ["has expired", "different name", "unknown authority", "different name", "self-signed"]
    for row, cause in zip(rows[4:], causes, strict=True):
        assert row["outcome"] == "tls_error" and cause in row["detail"]


def test_names_and_addresses(serve, crawl, closed_port):
    site = serve(lambda request: page(request.headers["Host"].split(":")[0]))
    names = {"xn--bcher-kva.test": [site.address], "two.test": ["127.0.0.1", site.address]}
    urls = [f"http://Bücher.test:{site.port}/", f"two.test:{site.port}", "http://nowhere.test/"]
    result = crawl(
        [*urls, f"http://127.0.0.1:{closed_port}/", f"https://{site.address}:{site.port}/"],
        names=names,
    )
    assert result.column("outcome") == ["ok", "ok", "dns_error", "connection_error", "tls_error"]
    assert result.column("title")[:2] == ["xn--bcher-kva.test", "two.test"]
    assert result.column("notes") == [[], ["plain_http"], [], [], []]


def test_ipv6(serve, crawl):
    try:
        site = serve(page("Six"), address="::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    result = crawl([site.url, f"http://six.test:{site.port}/"], names={"six.test": ["::1"]})
    assert result.column("title") == ["Six", "Six"]


def test_slow_lookups_do_not_wait_for_each_other(serve, crawl):
    site = serve(named_by_path)
    urls = [f"http://slow{n}.test:{site.port}/" for n in range(60)]
    result = crawl(urls, names={"slow.test": [site.address]}, settings=["DOWNLOAD_TIMEOUT=3"])
    assert set(result.column("outcome")) == {"ok"}


def test_a_dead_host_costs_a_few_waits(serve, crawl):
    dead = serve({"/robots.txt": silence, "*": silence})
    stuck = serve(silence)  # its robots.txt does come, so it gets more of a chance
    result = crawl(dead.urls(200) + stuck.urls(200), settings=["DOWNLOAD_TIMEOUT=1"])
    assert result.column("outcome") == ["timeout"] * 400
    assert (len(dead.seen), dead.pages) == (3, [])
    assert 4 < len(stuck.pages) <= 10


def test_a_restart_of_the_site_costs_no_page(serve, crawl):
    site = serve(after(0.02, named_by_path))
    process = crawl.start(site.urls(60))
    wait_until(lambda: len(site.pages) > 12)
    site.close()
    time.sleep(3)  # longer than the retries alone would last
    serve(named_by_path, address=site.address, port=site.port)
    assert set(crawl.finish(process).column("outcome")) == {"ok"}


def test_a_dropped_request_is_no_reason_to_leave_https(serve, crawl, authority):
    certificate = authority.issue_cert("127.0.0.1")
    site = serve(in_turn(None, page("Safe")), address="127.0.0.1", certificate=certificate)
    (row,) = crawl(site.url.removeprefix("https://"), env={"SSL_CERT_FILE": "ca.pem"}).rows
    assert (row["title"], row["notes"]) == ("Safe", [])


def test_one_bad_handshake_costs_a_working_site_no_page(serve, crawl, authority):
    def site(address, bad_handshake):
        made = serve(named_by_path, address=address, certificate=authority.issue_cert(address))
        good, wrong = made.tls, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("other.test").configure_cert(wrong)
        context = in_turn(*[good] * (bad_handshake - 1), wrong, good)
        made.tls = SimpleNamespace(wrap_socket=lambda *a, **k: context(None).wrap_socket(*a, **k))
        return made

    urls = [*site("127.7.0.1", 2).urls(30), *site("127.7.0.2", 8).urls(30)]
    urls += [url.removeprefix("https://") for url in site("127.7.0.3", 8).urls(30)]
    rows = crawl(urls, env={"SSL_CERT_FILE": "ca.pem"}).rows
    assert [(row["outcome"], row["notes"]) for row in rows] == [("ok", [])] * 90


class Proxy(BaseRequestHandler):
    """HTTP and SOCKS5, leading every name to the server's `target` address."""

    def handle(self):
        client, server = self.request, self.server
        data = client.recv(65536)
        if data[0] == 5:
            client.sendall(b"\5\0")
            data = client.recv(300)
            port, answer, first = int.from_bytes(data[-2:]), b"\5\0\0\1" + bytes(6), b""
        elif data.startswith(b"CONNECT"):
            port, answer, first = (
                int(data.split()[1].split(b":")[1]),
                b"HTTP/1.1 200 OK\r\n\r\n",
                b"",
            )
        else:
            port, answer, first = int(data.split(b"/")[2].split(b":")[1]), b"", data
        server.asked.append(data)
        with socket.create_connection((server.target, port)) as site, suppress(OSError):
            client.sendall(answer)
            site.sendall(first)
            other = {client: site, site: client}
            while (ready := select([client, site], [], [], 5)[0]) and (
                data := ready[0].recv(65536)
            ):
                other[ready[0]].sendall(data)


@pytest.mark.parametrize("scheme", ["http://user:s3cret@", "socks5h://"])
def test_proxies(serve, crawl, authority, scheme):
    plain = serve(page("Plain"))
    secure = serve(
        page("Secure"), address=plain.address, certificate=authority.issue_cert("far.test")
    )
    near = serve(page("Near"))
    with ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.target, proxy.asked = plain.address, []
        Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        address = f"{scheme}127.0.0.1:{proxy.server_address[1]}"
        env = {"all_proxy": address, "no_proxy": near.address, "SSL_CERT_FILE": "ca.pem"}
        urls = [f"http://far.test:{plain.port}/", f"https://far.test:{secure.port}/", near.url]
        result = crawl(urls, env=env)
        proxy.shutdown()
    assert result.column("title") == ["Plain", "Secure", "Near"]
    assert all(b"far.test" in asked for asked in proxy.asked)
    if "@" in scheme:
        assert all(b64encode(b"user:s3cret") in asked for asked in proxy.asked)
        assert not any(request.headers["Proxy-Authorization"] for request in secure.seen)


def test_a_name_is_judged_before_a_socks5_proxy_is_told_its_address(serve, crawl):
    site = serve({"/": page("Public")}, public=True)
    site.routes["/in"] = redirect(f"http://inside.test:{site.port}/")
    with ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.target, proxy.asked = site.address, []
        Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        result = crawl(
            [f"http://far.test:{site.port}{path}" for path in site.routes],
            env={"all_proxy": f"socks5://127.0.0.1:{proxy.server_address[1]}"},
            names={"far.test": [site.address], "inside.test": ["127.0.0.1"]},
        )
        proxy.shutdown()
    assert result.column("outcome") == ["ok", "private_address"]
    assert {asked[4:8] for asked in proxy.asked} == {socket.inet_aton(site.address)}


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("*", ["a.org", "10.0.0.1"], []),
        ("b.org, .A.org.", ["a.org", "x.a.org.", "b.org"], ["xa.org", "org"]),
        ("10.0.0.0/8 fd00::/8", ["10.2.3.4", "fd00::1"], ["11.0.0.1", "::1", "a.org"]),
        ("::1,0.0.1", ["::1"], ["10.0.0.1"]),
        ("a.org:80,b.org:81,[::1]:80,10.0.0.1:81", ["x.a.org", "::1"], ["b.org", "10.0.0.1"]),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("http_proxy", "http://proxy.test")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert [host for host in direct + proxied if Proxies().to("http", host, 80)] == proxied
