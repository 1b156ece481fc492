"""Count walls and notes on real pages: python -m benchmarks.notes CORPUS [CORPUS ...]

Every hit is printed, to be looked at. Each page is also read as if a redirect had led to it, which
is when a sign-in form or a consent page counts. Few real pages are short, and short ones are the
hard case, so each distinct heading is also made into a page of its own with one paragraph.
"""

import argparse
from collections.abc import Iterator
from html import escape
from pathlib import Path

from turbohtml import parse

from benchmarks.corpus import load
from titlespider.items import Note, TextMode
from titlespider.page import PageOptions, Served, extract_page
from titlespider.page.encoding import decode_page
from titlespider.page.sniff import why_not_html
from titlespider.verdicts import HARMLESS_NOTES

GUESSES = set(Note) - HARMLESS_NOTES - {Note.REDIRECTED_HOME}
OPTIONS = PageOptions(TextMode.ALL)


def is_hit(name: str, body: bytes, content_type: str, url: str) -> bool:
    decoded = decode_page(body, content_type, url)
    found: set[str] = set()
    for asked in (None, "https://example.org/old/address"):
        page = extract_page(decoded, Served(url, content_type, redirected_from=asked), OPTIONS)
        found |= {page.outcome} if page.detail else GUESSES.intersection(page.notes)
    if found:
        text = " ".join((page.text or "").split())
        print(name, *sorted(found), f"{page.title or page.detail!r:.60} {text!r:.120}")
    return bool(found)


def short_pages(body: bytes, seen: set[str]) -> Iterator[bytes]:
    document = parse(decode_page(body).text)
    lines = (" ".join(paragraph.text.split()) for paragraph in document.select("p"))
    paragraphs = [line[:250] for line in lines if len(line) > 30] or ["Text"]
    for number, element in enumerate(document.select("head > title, h1, h2, h3")[:14]):
        heading = escape(" ".join(element.text.split()))
        if heading and heading not in seen:
            seen.add(heading)
            text = escape(paragraphs[number % len(paragraphs)])
            yield f"<title>{heading}</title><h1>{heading}</h1><p>{text}<script></script>".encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="folders of real pages")
    whole: list[bool] = []
    short: list[bool] = []
    seen: set[str] = set()
    for folder in parser.parse_args().corpora:
        for sample in load(folder):
            if why_not_html("text/html", sample.body):
                continue
            name = f"{folder.name}/{sample.label['file']}"
            url = sample.label.get("url") or "https://example.org/page"
            whole.append(is_hit(name, sample.body, "text/html", url))
            for body in short_pages(sample.body, seen):
                short.append(is_hit(f"  part of {name}", body, "text/html; charset=utf-8", url))
    for kind, hits in (("real pages", whole), ("short pages made of their parts", short)):
        print(
            f"{sum(hits)} of {len(hits)} {kind} got a wall or a note: {sum(hits) / len(hits):.2%}"
        )


if __name__ == "__main__":
    main()
