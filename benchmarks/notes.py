"""Count walls and notes on real pages: python -m benchmarks.notes CORPUS [CORPUS ...]

Every hit is printed, to be looked at. Each page is also read as if a redirect had led to it, which
is when a sign-in form or a consent page counts.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.corpus import Sample, load
from titlespider.items import Note, TextMode
from titlespider.page import PageOptions, Served, extract_page
from titlespider.page.encoding import decode_page
from titlespider.page.sniff import why_not_html

GUESSES = {Note.SOFT_404, Note.LOGIN_PAGE, Note.PARKED, Note.FRAMED, Note.NEEDS_JAVASCRIPT}
OPTIONS = PageOptions(TextMode.ALL)


def verdicts(sample: Sample) -> tuple[set[str], str]:
    """What is said of a page, and its title and the start of its text."""
    url = sample.label.get("url") or "https://example.org/page"
    decoded = decode_page(sample.body, "text/html", url)
    found: set[str] = set()
    for asked in (None, "https://example.org/old/address"):
        page = extract_page(decoded, Served(url, "text/html", redirected_from=asked), OPTIONS)
        found |= GUESSES.intersection(page.notes)
        if page.detail:
            found.add(page.outcome)
    text = " ".join((page.text or "").split())
    return found, f"{len(text)} characters: {page.title or page.detail!r:.60} {text!r:.70}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="folders of real pages")
    pages = hits = 0
    counts: Counter[str] = Counter()
    for folder in parser.parse_args().corpora:
        for sample in load(folder):
            if why_not_html("text/html", sample.body):
                continue
            found, glimpse = verdicts(sample)
            pages += 1
            if found:
                hits += 1
                counts.update(found)
                print(f"{folder.name}/{sample.label['file']} {', '.join(sorted(found))}; {glimpse}")
    print(f"{hits} of {pages} pages ({hits / pages:.2%}) got a wall or a note")
    for name, count in counts.most_common():
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main()
