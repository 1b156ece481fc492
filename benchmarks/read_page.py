"""Time `read_page` beside two bare parsers: python -m benchmarks.read_page CORPUS...

Needs `pip install selectolax`. The peers only decode UTF-8, parse and take the text.
"""

import argparse
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import turbohtml
from selectolax.lexbor import LexborHTMLParser

from benchmarks.corpus import load
from titlespider import read_page
from titlespider.page.encoding import decode_page

CONTENT_TYPE = "text/html; charset=utf-8"
URL = "https://example.org/"
TINY = b"<!doctype html><meta charset=utf-8><title>Tides</title><h1>Tides</h1><p>High at noon."
BATCH = 10


def with_turbohtml(body: bytes) -> str:
    return turbohtml.parse(body.decode("utf-8", "replace"), positions=False).to_text()


def with_selectolax(body: bytes) -> str:
    tree = LexborHTMLParser(body.decode("utf-8", "replace"))
    tree.strip_tags(["script", "style"])
    return " ".join(tree.body.text(separator=" ").split()) if tree.body else ""


READERS = {
    "text=all": lambda body: read_page(body, CONTENT_TYPE, URL),
    "text=none": lambda body: read_page(body, CONTENT_TYPE, URL, "none"),
    "decoding": lambda body: decode_page(body, CONTENT_TYPE, URL),
    "turbohtml": with_turbohtml,
    "selectolax": with_selectolax,
}


def compare(name, bodies, rounds):
    seconds, pages, size = Counter(), 0, 0
    # They take turns, a few pages at a time, so that other load on the machine hits all alike.
    while batch := list(islice(bodies, BATCH)):
        timings = [
            {key: timed(read, batch) for key, read in READERS.items()} for _ in range(rounds)
        ]
        seconds.update({key: min(each[key] for each in timings) for key in READERS})
        pages += len(batch)
        size += sum(map(len, batch))
    print(f"{name}: {pages} pages of {size / pages / 1000:.1f} kB; CPU time for a page")
    for key, total in seconds.items():
        print(f"  {key:12}{total / pages * 1000:7.3f} ms")


def timed(read, batch):
    start = time.process_time()
    for body in batch:
        read(body)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="a folder of UTF-8 pages")
    parser.add_argument("--rounds", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args()
    for folder in options.corpus:
        compare(folder.name, (sample.body for sample in load(folder)), options.rounds)
    compare("tiny", iter([TINY] * 1000), options.rounds)


if __name__ == "__main__":
    main()
