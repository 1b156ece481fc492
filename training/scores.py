"""How well extracted text agrees with a corpus's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from benchmarks.corpus import Sample
from training.labels import WORD


def content_type(sample: Sample) -> str:
    """Pages with a full main text were saved as UTF-8, whatever their meta tags still say."""
    return "text/html; charset=utf-8" if "main_content" in sample.label else "text/html"


def report(results: Iterable[tuple[str, dict[str, Any]]]) -> str:
    """Mean word F1, overall and for each page type, and F1 over all labelled snippets."""
    by_type = defaultdict(list)
    found = missed = leaked = 0
    for text, label in results:
        if "main_content" in label:
            by_type[label.get("page_type", "page")].append(word_f1(text, label["main_content"]))
        else:
            hits = _count(label["with"], text)
            found += hits
            missed += len(label["with"]) - hits
            leaked += _count(label["without"], text)
    scores = {kind: fmean(by_type[kind]) for kind in sorted(by_type)}
    if scores:
        scores = {"all": fmean(score for each in by_type.values() for score in each), **scores}
    if found + missed:
        scores["snippets"] = found / (found + (missed + leaked) / 2)
    return "  ".join(f"{kind} {score:.3f}" for kind, score in scores.items())


def word_f1(text: str, wanted: str | None) -> float:
    ours = Counter(WORD.findall(text.lower()))
    theirs = Counter(WORD.findall((wanted or "").lower()))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def _count(snippets: list[str], text: str) -> int:
    text = " ".join(text.split())
    return sum(" ".join(snippet.split()) in text for snippet in snippets)
