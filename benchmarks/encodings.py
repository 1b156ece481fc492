"""How often a page is decoded exactly, under true, missing and false labels.

    python -m benchmarks.encodings CORPUS...
    python -m benchmarks.encodings --messages /usr/share/locale

A corpus is a folder that `benchmarks.corpus` can load. A document labelled with an `encoding` is
used in that one; any other is converted to windows-1252 or windows-1250, whichever holds more of
it. With --messages, pages of three lengths are made from the translations of installed programs.
"""

import argparse
import gettext
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from w3lib.encoding import html_to_unicode, resolve_encoding, to_unicode

from benchmarks.corpus import load
from titlespider.page.encoding import decode_page

Page = tuple[bytes, str]  # Bytes that declare nothing, and their encoding.

LANGUAGES = {
    "windows-1250": "cs hr hu pl sk sl",
    "windows-1251": "be bg ru sr uk",
    "windows-1252": "ca da de es fi fr is it pt_BR sv",
    "windows-1253": "el",
    "windows-1254": "tr",
    "windows-1255": "he",
    "windows-1256": "ar fa",
    "windows-1257": "et lt lv",
    "windows-874": "th",
    "iso-8859-2": "cs hu pl",
    "iso-8859-5": "ru",
    "iso-8859-7": "el",
    "koi8-r": "ru",
    "ibm866": "ru",
    "shift_jis": "ja",
    "euc-jp": "ja",
    "euc-kr": "ko",
    "gbk": "zh_CN",
    "big5": "zh_TW",
}


def encode(text: str, name: str) -> Page:
    unlabelled = re.sub(r"(?i)charset|encoding|\ufffd", "", text)
    return unlabelled.encode(resolve_encoding(name) or name, "xmlcharrefreplace"), name


def corpus_pages(folder: Path) -> Iterator[Page]:
    for sample in load(folder):
        if name := sample.label.get("encoding"):
            yield encode(to_unicode(sample.body, name), name)
        else:
            text = html_to_unicode(None, sample.body)[1]
            pages = encode(text, "windows-1252"), encode(text, "windows-1250")
            yield min(pages, key=lambda page: len(page[0]))


def messages(folder: Path) -> list[str]:
    """A language's translated sentences, without those that hold code or are names of places."""
    found: set[str] = set()
    for path in folder.glob("LC_MESSAGES/[!i]*.mo"):
        with path.open("rb") as file, suppress(ValueError, LookupError):
            catalog = vars(gettext.GNUTranslations(file))["_catalog"]
            found.update(text for key, text in catalog.items() if key and not text.isascii())
    return sorted(text for text in found if len(text) < 400 and not re.search("[%<>_&=]", text))


def message_pages(folder: Path, length: int) -> Iterator[Page]:
    rng = random.Random(length)
    for name, languages in LANGUAGES.items():
        for language in languages.split():
            if texts := messages(folder / language):
                for _ in range(20):
                    yield encode("<p>" + "<p>".join(rng.choices(texts, k=length)), name)


def report(title: str, pages: Iterable[Page]) -> None:
    rng = random.Random(0)
    right: Counter[str] = Counter()
    total = 0
    for body, name in pages:
        if body.isascii():
            continue
        total += 1
        utf8 = to_unicode(body, name).encode()
        # Some pages hold twice-encoded text, so the measure is the same page in UTF-8.
        expected = decode_page(utf8, "text/html; charset=utf-8").text
        other = rng.choice([label for label in LANGUAGES if label != name])
        for kind, data, header, meta in (
            ("true header", body, name, None),
            ("no label", body, None, None),
            ("header says UTF-8", body, "utf-8", None),
            ("header says Latin-1", body, "iso-8859-1", None),
            ("header names another legacy encoding", body, other, None),
            ("header says Latin-1, meta true", body, "iso-8859-1", name),
            ("header true, meta false", body, name, other),
            ("stale meta, UTF-8 bytes", utf8, None, name),
        ):
            tag = f"<meta charset={meta}>" if meta else ""
            decoded = decode_page(tag.encode() + data, header and f"text/html; charset={header}")
            right[kind] += decoded.text == tag + expected
    print(f"{title}: {total} pages")
    for kind, count in right.items():
        print(f"  {kind:40}{count / total:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the choice of encoding.")
    parser.add_argument("corpus", nargs="*", type=Path)
    parser.add_argument("--messages", type=Path, help="a folder of gettext catalogs by language")
    arguments = parser.parse_args()
    for folder in arguments.corpus:
        report(folder.name, corpus_pages(folder))
    if arguments.messages:
        for length in (60, 4, 1):
            report(f"{length} messages", message_pages(arguments.messages, length))


if __name__ == "__main__":
    main()
