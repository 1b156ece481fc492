"""Train the main-text model, or cross-validate it: python -m training CORPUS [--folds 3]

CORPUS holds folders of pages, labelled either with `main_content` or with `with` and `without`.
"""

import argparse
import os
import zlib
from pathlib import Path
from unittest import mock

# One thread gives the same sums on every run, and is no slower on matrices this small.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks.corpus import Sample, load
from titlespider import read_page
from titlespider.page.main import network, prune
from training.examples import Example, make_examples, site_of
from training.fit import fit
from training.scores import content_type, is_manual, report

CREDIT = (
    "Trained on the development split of WCXB (Murrough Foley, 2026, CC BY 4.0, "
    "github.com/Murrough-Foley/web-content-extraction-benchmark), on part of trafilatura's "
    "evaluation set (Adrien Barbaresi and contributors, Apache 2.0, github.com/adbar/trafilatura), "
    "and on pages of three manuals in Debian 12: Python's (Python Software Foundation, PSF "
    "licence), PostgreSQL's (PostgreSQL Global Development Group, PostgreSQL licence) and the "
    "Debian Administrator's Handbook in Japanese (Raphaël Hertzog, Roland Mas and translators, "
    "CC BY-SA 3.0)."
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--folds", type=int, help="cross-validate by site, and write no model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--output", type=Path, default=Path(network.__file__).with_name(network.MODEL_FILE)
    )
    options = parser.parse_args()
    if options.folds is not None and options.folds < 2:
        parser.error("--folds must be at least 2")

    samples = [
        sample
        for labels in sorted(options.corpus.glob("**/labels.jsonl.gz"))
        for sample in load(labels.parent)
        if "main_content" in sample.label or "with" in sample.label
    ]
    examples = [example for sample in samples for example in make_examples(sample)]
    if not examples:
        parser.error(f"{options.corpus} holds no pages labelled with their main text")
    if options.folds:
        print(cross_validate(samples, examples, options.folds, options.seed))
    else:
        options.output.write_bytes(fit(examples, options.seed).to_bytes(CREDIT))
        print(f"Trained on {len(samples)} pages and wrote {options.output}")


def cross_validate(samples: list[Sample], examples: list[Example], folds: int, seed: int) -> str:
    """Score `read_page` on every page, each time with a model that never saw the page's site."""
    results = []
    for sites in split_sites(samples, folds):
        model = fit([each for each in examples if each.site not in sites], seed)
        with mock.patch.object(prune, "shipped_model", return_value=model):
            for sample in samples:
                if site_of(sample) in sites:
                    page = read_page(sample.body, content_type(sample), text="main")
                    results.append((page.text or "", sample.label))
    return report(results)


def split_sites(samples: list[Sample], folds: int) -> list[set[str]]:
    """The sites of each fold. Manuals are few, so they are dealt out in turn and not by chance."""
    manuals = sorted({site_of(sample) for sample in samples if is_manual(sample.label)})
    split: list[set[str]] = [set() for _ in range(folds)]
    for site in set(map(site_of, samples)):
        number = manuals.index(site) if site in manuals else zlib.crc32(site.encode())
        split[number % folds].add(site)
    return split


if __name__ == "__main__":
    main()
