"""Rendering: its speed beside Crawlee's browser crawler, or its memory over many pages.

npm install --ignore-scripts --prefix apps react@18 react-dom@18 vue@3 docsify@4 swagger-ui-dist@5
python -m benchmarks.render speed apps/node_modules
python -m benchmarks.render memory
"""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import psutil
from scrapy.settings import Settings

from benchmarks.runs import PEERS
from tests.crawl.command import Command, environment, read_rows
from tests.crawl.sites import Site, page, reply
from titlespider.render.browser import FEATURES_OFF, find_browser

SENTENCE = "The harbour opens at dawn, and the first boats are back before the market begins."
SHELL_IN = 20
PR_SET_CHILD_SUBREAPER = 36  # Linux then hands us a browser's orphans, whose CPU time counts too
# For each application: its files in node_modules, and the body of its page.
APPS = {
    "React": (
        ["react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"],
        """<div id=root></div>SCRIPTS<script>
        function App() {
          const [text, setText] = React.useState('Loading...');
          React.useEffect(() => { fetch('/text').then((r) => r.text()).then(setText) }, []);
          React.useEffect(() => { document.title = 'React harbour' }, []);
          return React.createElement('p', null, text);
        }
        ReactDOM.createRoot(root).render(React.createElement(App))</script>""",
    ),
    "Vue": (
        ["vue/dist/vue.global.prod.js"],
        """<div id=app></div>SCRIPTS<script>Vue.createApp({
          data: () => ({text: ''}), template: '<h1>Harbour</h1><p>{{ text }}</p>',
          async mounted() {
            this.text = await (await fetch('/text')).text(); document.title = 'Vue harbour';
          },
        }).mount('#app')</script>""",
    ),
    "docsify": (
        ["docsify/lib/docsify.min.js"],
        """<div id=app></div>
        <script>$docsify = {name: 'Harbour guide', basePath: '/'}</script>SCRIPTS""",
    ),
    "Swagger UI": (
        ["swagger-ui-dist/swagger-ui-bundle.js"],
        """<div id=swagger-ui></div>SCRIPTS<script>
        SwaggerUIBundle({url: '/api.json', dom_id: '#swagger-ui', validatorUrl: null})</script>""",
    ),
}
API = {
    "openapi": "3.0.0",
    "info": {"title": "Harbour API", "version": "1", "description": SENTENCE},
    "paths": {"/boats": {"get": {"summary": "List the boats", "responses": {}}}},
}


def mixed_site(modules: Path, pages: int) -> tuple[dict[str, bytes], dict[str, str]]:
    """Its routes, and the kind of each listed path."""
    routes = {
        "/text": reply(SENTENCE, kind="text/plain"),
        "/README.md": reply(f"# Harbour\n\n{SENTENCE}", kind="text/markdown"),
        "/api.json": reply(json.dumps(API), kind="application/json"),
    }
    kinds = {}
    for number in range(pages):
        path = f"/{number}"
        if number % SHELL_IN != SHELL_IN // 2:
            routes[path], kinds[path] = page(number, f"<p>{SENTENCE}" * 100), "plain"
            continue
        kinds[path] = list(APPS)[number // SHELL_IN % len(APPS)]
        files, body = APPS[kinds[path]]
        scripts = "".join(f"<script src=/{name}></script>" for name in files)
        routes[path] = reply("<!doctype html><title>App</title>" + body.replace("SCRIPTS", scripts))
        for name in files:
            code = (modules / name).read_bytes()
            routes[f"/{name}"] = reply(code, kind="text/javascript", Cache_Control="max-age=600")
    return routes, kinds


def words(row: dict[str, str]) -> Counter[str]:
    return Counter(re.findall(r"\w+", row["text"].casefold()))


def clocks() -> tuple[float, float]:
    """The time, and the CPU time of all the processes that we started, once they have ended."""
    now = time.perf_counter()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return now, os.times().children_user + os.times().children_system


def speed(crawl: Command, modules: Path, pages: int) -> None:
    routes, kinds = mixed_site(modules, pages)
    listing, output = crawl.folder / "urls.txt", crawl.folder / "peer.jsonl"
    peer = [sys.executable, PEERS / "playwright_crawler.py", listing, output]
    # The same browser, with the same costly features off.
    peer += [find_browser(Settings()), f"--disable-features={','.join(FEATURES_OFF)}"]
    peer += ["--disable-gpu", "--disable-software-rasterizer"]
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    with closing(Site(routes, address="127.0.0.1")) as site:
        started = clocks()
        ours = crawl([site.url + path for path in kinds], render="auto").rows
        between = clocks()
        run = subprocess.run(peer, env=environment(), capture_output=True, text=True, timeout=900)
        ended = clocks()
    assert run.returncode == 0, run.stderr
    theirs = {row["url"]: row for row in map(json.loads, output.read_text().splitlines())}
    for unit, a, b, c in zip(("seconds", "CPU seconds"), started, between, ended, strict=True):
        print(f"{unit}: titlespider {b - a:.1f}, Crawlee {c - b:.1f}, {(c - b) / (b - a):.1f} x")
    print(f"{'':12}{'pages':>7}{'rendered':>10}{'same title':>12}{'same words':>12}")
    for kind in dict.fromkeys(kinds.values()):
        pairs = [
            (row, theirs[row["url"]])
            for row, each in zip(ours, kinds.values(), strict=True)
            if each == kind
        ]
        rendered = sum("rendered" in a["notes"] for a, _ in pairs)
        titles = sum(a["title"] == b["title"] for a, b in pairs)
        texts = sum(words(a) == words(b) and SENTENCE in a["text"] for a, b in pairs)
        print(f"{kind:12}{len(pairs):7}{rendered:10}{titles:12}{texts:12}")
        if texts < len(pairs):
            a, b = next(((a, b) for a, b in pairs if words(a) != words(b)), pairs[0])
            print(f"  only ours: {[*words(a) - words(b)]}; only theirs: {[*words(b) - words(a)]}")


def megabytes(process: psutil.Process) -> float:
    """Shared pages are counted once."""
    with suppress(psutil.Error):
        return process.memory_full_info().pss / 1e6
    return 0


def memory(crawl: Command, pages: int) -> None:
    shell = "<title>App</title><div id=root></div><script src=/app.js></script>"
    code = "fetch('/text').then((r) => r.text()).then((text) => root.append(text))"
    routes = {
        "*": reply(shell),
        "/app.js": reply(code, kind="text/javascript"),
        "/text": reply(SENTENCE, kind="text/plain"),
    }
    samples: dict[int, list[tuple[float, float, float]]] = {}
    with closing(Site(routes, address="127.0.0.1")) as site:
        started = time.perf_counter()
        process = crawl.start(site.urls(pages), render="auto", popen={"stderr": None})
        main = psutil.Process(process.pid)
        while process.poll() is None:
            if 0 < (done := site.hits["/text"]) < pages:
                driver, *browser = map(megabytes, main.children(recursive=True))
                sample = megabytes(main), driver, sum(browser)
                samples.setdefault(5 * done // pages, []).append(sample)
            time.sleep(2)
    rows = read_rows(crawl.folder / "out.jsonl")
    right = sum(row["text"] == SENTENCE and row["notes"] == ["rendered"] for row in rows)
    print(f"{right} of {pages} pages rendered in {time.perf_counter() - started:.0f} s; median MB:")
    print(f"{'up to page':>10}{'crawl':>8}{'driver':>8}{'browser':>8}")
    for fifth, taken in samples.items():
        figures = "".join(f"{median(each):8.0f}" for each in zip(*taken, strict=True))
        print(f"{(fifth + 1) * pages // 5:10}{figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    of_speed = commands.add_parser("speed")
    of_speed.add_argument("node_modules", type=Path)
    of_speed.add_argument("--pages", type=int, default=400)
    commands.add_parser("memory").add_argument("--pages", type=int, default=1000)
    given = parser.parse_args()
    # Command's crawls have a stub resolver, so they look up no name.
    with tempfile.TemporaryDirectory() as folder, closing(Command(Path(folder))) as crawl:
        if given.command == "speed":
            speed(crawl, given.node_modules, given.pages)
        else:
            memory(crawl, given.pages)


if __name__ == "__main__":
    main()
