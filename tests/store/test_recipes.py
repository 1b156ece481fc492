"""The commands and queries of the docs, with only their addresses replaced."""

import csv
import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.crawl.command import ROOT, environment
from tests.crawl.sites import page, redirect, reply
from tests.store.sites import query, tagged


def recipe(name, heading, language="sh"):
    section = (ROOT / "docs" / name).read_text("utf-8").partition(f"## {heading}\n")[2]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]


def run(crawl, script):
    command = f'titlespider() {{ "{sys.executable}" -m titlespider "$@"; }}\n{script}'
    options = {"cwd": crawl.folder, "env": environment(PATH=os.environ["PATH"]), "timeout": 90}
    subprocess.run(["sh", "-ec", command], check=True, **options)


def test_the_weekly_watch(serve, crawl):
    def week(number, *products):
        site.routes = {
            f"/{n}": page(title, f"Week {number} <b class=price>{price}</b>")
            for n, (title, price) in enumerate(products)
        }
        run(crawl, recipe("store.md", "Watch titles and prices"))
        with (crawl.folder / "changes.csv").open(encoding="utf-8-sig", newline="") as file:
            return sorted(csv.DictReader(file), key=lambda row: row["url"])

    site = serve({})
    (crawl.folder / "products.txt").write_text("\n".join(site.urls(4)))
    assert week(1, ("Tea", "£4"), ("Jam", "£3"), ("Pot", "£9"), ("Cup", "£2")) == []
    rows = week(2, ("Tea", "£4"), ("Jam", "£3.50"), ("Teapot", "£9"))
    assert [(row["change"], json.loads(row["previous"])) for row in rows] == [
        ("changed", {"cost": "£3"}),
        ("changed", {"title": "Pot"}),
        ("gone", {"outcome": "ok", "status": 200, "title": "Cup"}),
    ]
    queries = recipe("store.md", "The file", "sql").splitlines()
    assert [len(query(crawl, each, "watch.sqlite")) for each in queries] == [2, 2, 2, 1, 4]


class _Bulk(BaseHTTPRequestHandler):
    def do_POST(self):
        lines = map(json.loads, self.rfile.read(int(self.headers["Content-Length"])).splitlines())
        for action in lines:
            if "index" in action:
                self.server.documents[action["index"]["_id"]] = next(lines)
            else:
                self.server.documents.pop(action["delete"]["_id"], None)
        self.wfile.write(reply('{"errors":false}'))


@pytest.fixture
def index():
    with HTTPServer(("127.0.0.1", 0), _Bulk) as server:
        server.documents = {}
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_the_nightly_index_ends_up_equal_to_the_site(serve, crawl, index):
    def night(pages, others=(), also_listed=()):
        listed = "".join(f"<url><loc>{site.url}{p}</loc></url>" for p in [*pages, *also_listed])
        site.routes = {path: tagged(page(path, text)) for path, text in pages.items()}
        site.routes |= {"/sitemap.xml": reply(f"<urlset>{listed}</urlset>"), **dict(others)}
        script = recipe("search.md", "Crawl and load").replace("https://example.org", site.url)
        run(crawl, script.replace(":9200", f":{index.server_port}"))
        indexed = {each["url"]: each["text"] for each in index.documents.values()}
        assert indexed == {site.url + path: text for path, text in pages.items()}

    site = serve({})
    first = {f"/{name}": f"About {name}." for name in ("a", "b", "edited", "old", "left", "gone")}
    night(first)
    second = {"/a": first["/a"], "/b": first["/b"], "/edited": "New words.", "/new": first["/old"]}
    night(second, {"/old": redirect("/new", 301), "/left": page("Left")}, ["/gone"])
    night(first)
