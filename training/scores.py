"""How well extracted text agrees with a corpus's labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from benchmarks.corpus import Sample

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_Result = tuple[str, dict[str, Any]]


def content_type(sample: Sample) -> str:
    """Pages with a full main text were saved as UTF-8, whatever their meta tags still say."""
    return "text/html; charset=utf-8" if "main_content" in sample.label else "text/html"


def is_manual(label: dict[str, Any]) -> bool:
    """A manual's pages are files, with no address. Their `page_type` names the manual."""
    return "url" not in label and "main_content" in label


def report(results: Iterable[_Result]) -> str:
    """A line of F1 scores and a line of what manuals lose, as far as there are such pages."""
    manuals: list[_Result] = []
    others: list[_Result] = []
    for text, label in results:
        (manuals if is_manual(label) else others).append((text, label))
    return "\n".join(filter(None, [_f1_scores(others), _losses(manuals)]))


def word_f1(text: str, wanted: str | None) -> float:
    ours, theirs = _words(text), _words(wanted)
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1.0


def _f1_scores(results: list[_Result]) -> str:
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


def _losses(results: list[_Result]) -> str:
    """For each manual, the shares of words that are lost and foreign. The headline may go."""
    manuals: dict[str, Counter[str]] = defaultdict(Counter)
    holed = 0
    for text, label in results:
        ours, whole = _words(text), _words(label["main_content"])
        needed = whole - _words(label.get("headline"))
        lost, foreign = (needed - ours).total(), (ours - whole).total()
        manuals[label["page_type"]].update(
            lost=lost, needed=needed.total(), foreign=foreign, given=ours.total()
        )
        holed += lost > needed.total() / 5
    parts = [
        f"{name} {words['lost'] / max(1, words['needed']):.1%} lost, "
        f"{words['foreign'] / max(1, words['given']):.1%} foreign"
        for name, words in sorted(manuals.items())
    ]
    return "; ".join([*parts, f"{holed} of {len(results)} pages lose a fifth"]) if parts else ""


def _words(text: str | None) -> Counter[str]:
    return Counter(_WORD.findall((text or "").lower().replace("\xad", "")))


def _count(snippets: list[str], text: str) -> int:
    text = " ".join(text.split())
    return sum(" ".join(snippet.split()) in text for snippet in snippets)
