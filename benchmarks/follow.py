"""Following links, beside a CrawlSpider and Crawlee: python -m benchmarks.follow [PAGE ...]

Each PAGE is the home page of a site on disk, whose folder nginx serves. Every contender must find
the pages that `wget -r` finds. With --memory N, the frontier alone walks a made-up site of N pages.
"""

import argparse
import asyncio
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psutil

from benchmarks.nginx import HOSTS, Server, serve
from benchmarks.runs import Contender, race
from titlespider.crawl.following.frontier import FollowingFrontier
from titlespider.crawl.visit import Finds, host_of
from titlespider.lists import Entry
from titlespider.options import Follow, Scope

MANUALS = [
    Path("/usr/share/doc/python3.11/html/index.html"),
    Path("/usr/share/doc/apache2-doc/manual/en/index.html"),
]


def found_by_wget(url: str) -> set[str]:
    """The paths of the pages. It stays on the host, and exits with 8 after a broken link."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["wget", "-q", "-r", "-l", "inf", "-nH", "--no-proxy", "-P", folder, url]
        assert subprocess.run(command, check=False).returncode in (0, 8)
        return {f"/{page.relative_to(folder)}" for page in Path(folder).rglob("*.html")}


def check_pages(expected: set[str], output: Path) -> None:
    found = set()
    with output.open("rb") as lines:
        for row in map(json.loads, lines):
            path = unquote(urlsplit(row.get("final_url") or row["url"]).path)
            if row.get("outcome", "ok") == "ok" and path.endswith(("/", ".html")):
                found.add(path + "index.html" * path.endswith("/"))
    assert found == expected, f"missed {expected - found}, and added {found - expected}"


def race_on(home: Path, server: Server, rounds: int, without: list[str]) -> None:
    # The whole disk is not served: a site is the topmost folder with an index.html.
    root = home.parent
    while (root.parent / "index.html").exists():
        root = root.parent
    sites = server.folder / "pages" / "sites"
    sites.mkdir(exist_ok=True)
    link = sites / str(len(list(sites.iterdir())))
    link.symlink_to(root)
    url = f"http://{HOSTS[0]}:{server.port}/sites/{link.name}/{home.relative_to(root)}"
    expected = found_by_wget(url)
    print(f"{home}: wget finds {len(expected):,} pages")
    entrant = partial(Contender, [url], check=partial(check_pages, expected))
    field = {
        "titlespider": entrant(options=("-a", "follow=site")),
        "workers=1": entrant(options=("-a", "follow=site", "-a", "workers=1")),
        "crawl_spider": entrant("crawl_spider"),
        "parsel_crawler": entrant("parsel_crawler", ("follow",)),
    }
    race({name: each for name, each in field.items() if name not in without}, server, rounds)


async def walk(pages: int) -> None:
    """Each page links to a menu of 50 pages, and to 10 new ones."""
    site = "https://example.test/articles/"
    menu = [f"{site}{n}" for n in range(50)]
    follow = Follow(Scope.SITE, max_pages=pages)
    frontier = FollowingFrontier(lambda visit: None, follow, None, lambda count: None)
    home = Entry(1, menu[0])
    frontier.backlog.add([(host_of(home), home)])
    frontier.note_list()
    frontier.start(1)
    done = 0
    async for visit in frontier:
        first = int(visit.url.removeprefix(site)) * 10
        links = [*menu, *(f"{site}{n}" for n in range(first, first + 10))]
        frontier.finish(visit.id, Finds(visit.url, links, from_public=True))
        if (done := done + 1) % (pages // 10) == 0:
            megabytes = psutil.Process().memory_info().rss / 1e6
            print(f"{done:>10,} pages {megabytes:5.0f} MB {time.process_time():6.1f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=MANUALS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--without", nargs="*", default=[], help="contenders to leave out")
    parser.add_argument("--memory", type=int, metavar="N")
    options = parser.parse_args()
    if options.memory:
        asyncio.run(walk(options.memory))
        return
    with tempfile.TemporaryDirectory() as no_corpus, serve(Path(no_corpus)) as server:
        for home in options.pages:
            race_on(home.absolute(), server, options.rounds, options.without)


if __name__ == "__main__":
    main()
