"""titlespider beside its peers: python -m benchmarks.crawl CORPUS [WORK ...]"""

import argparse
from collections.abc import Callable
from pathlib import Path

from benchmarks.nginx import BIG_PAGE_BYTES, HOSTS, Server, serve
from benchmarks.runs import Contender, race

Field = dict[str, Contender]


def against_peers(urls: list[str], *peers: str) -> Field:
    return {"titlespider": Contender(urls)} | {peer: Contender(urls, peer) for peer in peers}


def plain(server: Server) -> Field:
    """10,000 pages on 200 hosts, kept-alive HTTP"""
    urls = server.urls(10_000)
    return against_peers(urls, "script", "stock", "parsel_crawler") | {
        "with db": Contender(urls, options=("-a", f"db={server.folder}/crawl.sqlite")),
        "workers=1": Contender(urls, options=("-a", "workers=1")),
    }


def tls(server: Server) -> Field:
    """5,000 pages on 200 hosts, a full TLS handshake each"""
    return against_peers(server.urls(5_000, tls=True), "script", "stock")


def slow(server: Server) -> Field:
    """2,400 pages on 60 hosts that answer in 0.5 s"""
    urls = [
        f"http://{HOSTS[n % 60]}:{server.port}/slow/?page={n % server.pages}&n={n}"
        for n in range(2400)
    ]
    return against_peers(urls, "script", "stock") | {"sorted by host": Contender(sorted(urls))}


def titles(server: Server) -> Field:
    """text=none on 40 pages of 2 MB, at 500 kB/s each"""
    urls = [f"http://{host}:{server.port}/big" for host in HOSTS[:40]]
    return {"titlespider": Contender(urls, options=("-a", "text=none"))}


def one_host(server: Server) -> Field:
    """5,000 pages on one host"""
    return against_peers(server.urls(5_000, hosts=HOSTS[:1]), "script")


def few_hosts(server: Server) -> Field:
    """15,000 and 150,000 URLs on 5 hosts"""
    return {f"{n:,}": Contender(server.urls(n, hosts=HOSTS[:5])) for n in (15_000, 150_000)}


def many_hosts(server: Server) -> Field:
    """15,000 and 150,000 URLs, each on a host of its own"""
    hosts = [f"127.{1 + n // 62_500}.{n // 250 % 250}.{1 + n % 250}" for n in range(150_000)]
    return {f"{n:,}": Contender(server.urls(n, hosts=hosts)) for n in (15_000, 150_000)}


def one_url(server: Server) -> Field:
    """One URL, start to exit"""
    return against_peers(server.urls(1), "stock")


WORKS: dict[str, Callable[[Server], Field]] = {
    work.__name__: work
    for work in (plain, tls, slow, titles, one_host, few_hosts, many_hosts, one_url)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of gzipped pages: 0000.gz, 0001.gz ...")
    parser.add_argument("works", nargs="*", help=f"any of {', '.join(WORKS)}; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--without", nargs="*", default=[], help="contenders to leave out")
    options = parser.parse_args()
    with serve(options.corpus) as server:
        for name in options.works or WORKS:
            print(WORKS[name].__doc__)
            field = {k: v for k, v in WORKS[name](server).items() if k not in options.without}
            race(field, server, options.rounds * (5 if name == "one_url" else 1))
            if name == "titles":
                whole = options.rounds * len(field["titlespider"].urls) * BIG_PAGE_BYTES
                print(f"  {server.big_bytes_sent() / whole:.1%} of the bytes were sent")


if __name__ == "__main__":
    main()
