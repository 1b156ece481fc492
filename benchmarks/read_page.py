"""Time `read_page` against merely stripping tags: python -m benchmarks.read_page CORPUS"""

import argparse
import re
import statistics
import time
from pathlib import Path

from benchmarks.corpus import load
from titlespider import read_page

TAG = re.compile(r"<[^<>]+>")
CONTENT_TYPE = "text/html; charset=utf-8"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of UTF-8 pages")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    pages = size = 0
    ours = theirs = 0.0
    for sample in load(options.corpus):
        decoded = sample.body.decode("utf-8", "replace")
        reading, stripping = [], []
        # The two take turns on each page, so that other load on the machine hits both alike.
        for _ in range(options.rounds):
            start = time.process_time()
            read_page(sample.body, CONTENT_TYPE, sample.label.get("url"))
            middle = time.process_time()
            TAG.sub("", decoded)
            stripping.append(time.process_time() - middle)
            reading.append(middle - start)
        ours += statistics.median(reading)
        theirs += statistics.median(stripping)
        pages += 1
        size += len(sample.body)

    print(f"{pages} pages of {size / pages / 1000:.0f} kB on average; CPU time for a page:")
    print(f"read_page, from bytes        {ours / pages * 1000:.2f} ms")
    print(f"stripping tags, from text    {theirs / pages * 1000:.2f} ms")
    print(f"ratio                        {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
