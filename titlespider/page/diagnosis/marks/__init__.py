"""The data files beside this one, and how a text is compared with them. No rule stands here."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

_CHOICE = re.compile(r"\(([^()]*)\)")
# Accents, Arabic vowel signs and apostrophes, which writers leave out at will.
_OPTIONAL = re.compile("[\u0300-\u036f\u064b-\u065f'’`]")
_SAME_LETTERS = (("ı", "i"), ("ي", "ی"), ("ك", "ک"))
_WORD = re.compile("[\\w\u0900-\u0963\u0e00-\u0e7f]+")  # with the vowel signs of Hindi and Thai
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()
# Scripts that put no space between words, or none before a particle.
_UNSPACED = (
    "[\u0590-\u06ff\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"  # slow to compile, so that waits
)
_NOT_LATIN = re.compile("[^\0-\u036f\u1e00-\u206f]")
_ASCII_RUN = re.compile("[a-z0-9]+")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def vendor_in(source: str, kind: str) -> str | None:
    """Whose mark of this kind is in `source`, which is in lower case."""
    marks = _source_marks(kind)
    for first in filter(source.__contains__, marks):
        for others, vendor in marks[first]:
            if all(part in source for part in others):
                return vendor
    return None


class Wording:
    """The phrases of phrases.toml that a text holds.

    >>> wording = Wording("Oops, page not found!")
    >>> wording.has("missing"), wording.beyond("missing"), wording.beyond("page", "missing")
    (True, 4, 0)
    """

    __slots__ = ("_found", "_words", "kinds", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self._words = words = f" {_plain_words(text)} "
        index = _phrases_by_key(latin_only=_is_latin(words))
        keys = index.keys() & (words.split() if words.isascii() else [*words.split(), *words])
        self._found = [each for key in keys for each in index[key] if each[0] in words]
        self.kinds = {kind for _, kind in self._found}

    def has(self, *kinds: str) -> bool:
        """Whether it holds a phrase of any of these kinds."""
        return not self.kinds.isdisjoint(kinds)

    def beyond(self, *kinds: str) -> int:
        """How many letters are part of neither a phrase of these kinds nor a filler."""
        left = list(self._words)
        for phrase, kind in self._found:
            if kind in kinds or kind == "filler":
                for found in re.finditer(f"(?={re.escape(phrase)})", self._words):
                    left[found.start() : found.start() + len(phrase)] = " " * len(phrase)
        return len(left) - left.count(" ")

    def is_only(self, *kinds: str) -> bool:
        return self.has(*kinds) and not self.beyond(*kinds)


def _plain_words(text: str) -> str:
    """The words in lower case, without accents, and with one space between them."""
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_WORDS, b"'`").decode().split())
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text.casefold()))
    text = unicodedata.normalize("NFC", text)
    for variant, letter in _SAME_LETTERS:
        text = text.replace(variant, letter)
    if _unspaced_letter(text):
        text = _ASCII_RUN.sub(r" \g<0> ", text)
    return " ".join(_WORD.findall(text))


def _is_latin(text: str) -> bool:
    return text.isascii() or not _NOT_LATIN.search(text)


def _unspaced_letter(text: str) -> re.Match[str] | None:
    return None if _is_latin(text) else re.search(_UNSPACED, text)


@cache
def _source_marks(kind: str) -> dict[str, list[tuple[list[str], str]]]:
    """The other parts of each mark, and its vendor, by its first part."""
    index: dict[str, list[tuple[list[str], str]]] = {}
    for vendor, marks in table("vendors")["source"][kind].items():
        for first, *others in (mark.split(" ... ") for mark in marks):
            index.setdefault(first, []).append((others, vendor))
    return index


@cache
def _phrases_by_key(*, latin_only: bool) -> dict[str, set[tuple[str, str]]]:
    """Each phrase and its kind, under a word or letter of it, so that few need to be tried.

    Most crawls start with a page in Latin letters, and those phrases are the quickest to prepare.
    """
    index: dict[str, set[tuple[str, str]]] = {}
    for language in table("phrases").values():
        for kind, patterns in language.items():
            phrases = _spelled_out(patterns)
            for phrase in map(_plain_words, filter(_is_latin, phrases) if latin_only else phrases):
                if unspaced := _unspaced_letter(phrase):
                    index.setdefault(unspaced[0], set()).add((phrase, kind))
                else:
                    index.setdefault(max(phrase.split(), key=len), set()).add((f" {phrase} ", kind))
    return index


def _spelled_out(patterns: str) -> Iterator[str]:
    for pattern in patterns.split(","):
        if "(" in pattern:
            yield from map("".join, product(*(part.split("|") for part in _CHOICE.split(pattern))))
        else:
            yield pattern
