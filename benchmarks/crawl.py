"""titlespider beside its peers: python -m benchmarks.crawl CORPUS [WORK ...]"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.nginx import BIG_PAGE_BYTES, HOSTS, Server, serve
from benchmarks.runs import Contender, race

Field = dict[str, Contender]


def against_peers(urls: list[str], *peers: str) -> Field:
    """The first peer is the nearest, and the only one to run in every round."""
    others = {peer: Contender(urls, peer, once=peer != peers[0]) for peer in peers}
    return {"titlespider": Contender(urls)} | others


def short_and_long(server: Server, scale: float, hosts: list[str]) -> Field:
    counts = int(15_000 * scale), int(150_000 * scale)
    return {f"{count:,}": Contender(server.urls(count, hosts=hosts)) for count in counts}


def plain(server: Server, scale: float) -> Field:
    """10,000 pages on 200 hosts, kept-alive HTTP"""
    urls = server.urls(int(10_000 * scale))
    return against_peers(urls, "native", "script", "stock", "parsel_crawler") | {
        "workers=1": Contender(urls, options=("-a", "workers=1"), once=True),
    }


def tls(server: Server, scale: float) -> Field:
    """5,000 pages on 200 hosts, a full TLS handshake each"""
    return against_peers(server.urls(int(5_000 * scale), tls=True), "native", "script", "stock")


def tiny(server: Server, scale: float) -> Field:
    """30,000 pages of one sentence on 200 hosts, kept-alive HTTP"""
    urls = server.urls(int(30_000 * scale), page="tiny")
    return against_peers(urls, "native") | {
        "workers=1": Contender(urls, options=("-a", "workers=1"))
    }


def rows(server: Server, scale: float) -> Field:
    """20,000 rows from two workers through the main process, to JSON Lines"""
    urls, workers = server.urls(int(20_000 * scale)), ("-a", "workers=2")
    return {
        "with db": Contender(urls, options=(*workers, "-a", f"db={server.folder}/crawl.sqlite")),
        "titlespider": Contender(urls, options=workers),
    }


def slow(server: Server, scale: float) -> Field:
    """2,400 pages on 60 hosts that answer in 0.5 s"""
    urls = [
        f"http://{HOSTS[n % 60]}:{server.port}/slow/?page={n % server.pages}&n={n}"
        for n in range(int(2400 * scale))
    ]
    return against_peers(urls, "script", "stock") | {"sorted by host": Contender(sorted(urls))}


def titles(server: Server, scale: float) -> Field:
    """text=none on 40 pages of 2 MB, at 500 kB/s each"""
    urls = [f"http://{host}:{server.port}/big" for host in HOSTS[:40]]
    return {"titlespider": Contender(urls, options=("-a", "text=none"))}


def one_host(server: Server, scale: float) -> Field:
    """5,000 pages on one host"""
    return against_peers(server.urls(int(5_000 * scale), hosts=HOSTS[:1]), "script")


def few_hosts(server: Server, scale: float) -> Field:
    """15,000 and 150,000 URLs on 5 hosts"""
    return short_and_long(server, scale, HOSTS[:5])


def many_hosts(server: Server, scale: float) -> Field:
    """15,000 and 150,000 URLs, each on a host of its own"""
    hosts = [f"127.{1 + n // 62_500}.{n // 250 % 250}.{1 + n % 250}" for n in range(150_000)]
    return short_and_long(server, scale, hosts)


def one_url(server: Server, scale: float) -> Field:
    """One URL, start to exit"""
    return against_peers(server.urls(1), "stock")


WORKS: dict[str, Callable[[Server, float], Field]] = {
    work.__name__: work
    for work in (plain, tls, tiny, rows, slow, titles, one_host, few_hosts, many_hosts, one_url)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of gzipped pages: 0000.gz, 0001.gz ...")
    parser.add_argument("works", nargs="*", help=f"any of {', '.join(WORKS)}; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--without", nargs="*", default=[], help="contenders to leave out")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the lists' lengths")
    parser.add_argument("--beside", type=Path, help="another checkout of titlespider to run too")
    options = parser.parse_args()
    with serve(options.corpus) as server:
        for name in options.works or WORKS:
            print(WORKS[name].__doc__)
            field = WORKS[name](server, options.scale)
            if options.beside:
                field["beside"] = replace(
                    next(iter(field.values())), checkout=options.beside.resolve()
                )
            field = {who: each for who, each in field.items() if who not in options.without}
            costs = race(field, server, options.rounds * (5 if name == "one_url" else 1))
            if name == "rows":
                for who, cost in costs.items():
                    rate = len(field[who].urls) / cost.main_cpu_seconds
                    print(f"  {who}: {rate:,.0f} rows for each second of the main process's CPU")
            if name == "titles":
                whole = (
                    options.rounds * sum(len(each.urls) for each in field.values()) * BIG_PAGE_BYTES
                )
                print(f"  {server.big_bytes_sent() / whole:.1%} of the bytes were sent")


if __name__ == "__main__":
    main()
