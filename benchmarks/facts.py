"""Score and time headline, author and date beside others: python -m benchmarks.facts CORPUS...

Needs `pip install trafilatura`. The rules were tuned on two thirds of the sites. The scores are
those of the other third, unless --all is given.
"""

import argparse
import re
import time
import zlib
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import tldextract
import trafilatura
import turbohtml
from turbohtml.extract import DateExtraction, dates

from benchmarks.corpus import Sample, load
from titlespider import read_page

Values = tuple[str | None, ...]

BATCH = 20
FIELDS = ("headline", "author", "published")
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
SITE = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


def with_titlespider(body: bytes) -> Values:
    page = read_page(body, "text/html", text="none", add=FIELDS)
    return tuple(getattr(page, field) for field in FIELDS)


def with_trafilatura(body: bytes) -> Values:
    found = trafilatura.extract_metadata(body)
    return found.title, found.author, found.date


def with_turbohtml(body: bytes) -> Values:
    document = turbohtml.parse(body, detect_encoding=True)
    article, found = document.article(), dates(document.html, DateExtraction(original=True))
    return article.title, article.byline, found and found.date


READERS: dict[str, Callable[[bytes], Values]] = {
    "titlespider": with_titlespider,
    "trafilatura": with_trafilatura,
    "turbohtml": with_turbohtml,
}


def is_held_out(sample: Sample) -> bool:
    return zlib.crc32(SITE(sample.label.get("url") or "").domain.encode()) % 3 == 0


def is_right(field: str, got: str, truth: str) -> bool:
    """The same day, or four fifths of the words in common."""
    if field == "published":
        return got[:10] == truth[:10]
    ours, theirs = (
        Counter(word for word in WORD.findall(text.lower()) if word not in ("and", "und"))
        for text in (got, truth.replace("\xad", ""))
    )
    return 2 * (ours & theirs).total() >= 0.8 * (ours.total() + theirs.total())


def score(field: str, values: list[str | None], labels: list[object]) -> str:
    """F1 on the pages with a label, and how many of the others were given a value."""
    pairs = list(zip(values, labels, strict=True))
    labelled = [(got, truth) for got, truth in pairs if truth and isinstance(truth, str)]
    given = [is_right(field, got, truth) for got, truth in labelled if got]
    others = [bool(got) for got, truth in pairs if not truth]
    f1 = f"{2 * sum(given) / (len(given) + len(labelled)):.3f}" if labelled else "    -"
    return f"{field} {f1} ({sum(others):3} of {len(others)} unlabelled)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="a folder of labelled pages")
    parser.add_argument("--all", action="store_true", help="the sites that were tuned on, too")
    arguments = parser.parse_args()
    for folder in arguments.corpus:
        seconds = dict.fromkeys(READERS, 0.0)
        results: dict[str, list[Values]] = {name: [] for name in READERS}
        labels = []
        samples = (each for each in load(folder) if arguments.all or is_held_out(each))
        # They take turns, a few pages at a time, so that other load on the machine hits all alike.
        while batch := list(islice(samples, BATCH)):
            for name, read in READERS.items():
                if not labels:
                    read(batch[0].body)  # Imports are not the cost of a page.
                start = time.process_time()
                results[name] += [read(sample.body) for sample in batch]
                seconds[name] += time.process_time() - start
            labels += [sample.label for sample in batch]
        print(f"{folder.name}: {len(labels)} pages")
        for name, rows in results.items():
            scores = [
                score(field, [row[n] for row in rows], [label.get(field) for label in labels])
                for n, field in enumerate(FIELDS)
            ]
            print(f"  {name:12}{seconds[name] / len(rows) * 1000:5.1f} ms ", *scores, sep="  ")


if __name__ == "__main__":
    main()
