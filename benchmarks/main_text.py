"""Score and time `text=main` beside trafilatura: python -m benchmarks.main_text CORPUS...

Needs `pip install trafilatura`. On pages that the model was trained on, its scores flatter it:
`python -m training --folds 3` gives fair ones.
"""

import argparse
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import trafilatura

from benchmarks.corpus import Sample, load
from titlespider import read_page
from training.scores import content_type, report

BATCH = 20
EXTRACTORS: dict[str, Callable[[Sample], str | None]] = {
    "text=main": lambda page: read_page(page.body, content_type(page), text="main").text,
    "text=markdown": lambda page: read_page(page.body, content_type(page), text="markdown").text,
    "trafilatura": lambda page: trafilatura.extract(page.body),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="a folder of labelled pages")
    parser.add_argument("--every", type=int, default=1, help="read only every so many pages")
    options = parser.parse_args()
    for folder in options.corpus:
        seconds = dict.fromkeys(EXTRACTORS, 0.0)
        results = {name: [] for name in EXTRACTORS}
        samples = islice(load(folder), 0, None, options.every)
        # They take turns, a few pages at a time, so that other load on the machine hits all alike.
        while batch := list(islice(samples, BATCH)):
            for name, extract in EXTRACTORS.items():
                if not results[name]:
                    extract(batch[0])  # Imports and model loading are not the cost of a page.
                start = time.process_time()
                results[name] += [(extract(sample) or "", sample.label) for sample in batch]
                seconds[name] += time.process_time() - start
        print(folder.name)
        for name, pairs in results.items():
            scores = "" if name == "text=markdown" else report(pairs)
            print(f"  {name:15}{seconds[name] / len(pairs) * 1000:5.1f} ms  {scores}")


if __name__ == "__main__":
    main()
