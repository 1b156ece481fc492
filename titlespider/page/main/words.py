"""Cut texts into words, all in one pass, and give each word a number in place of its spelling."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from titlespider.page.main.blocks import Bools, Ints

# The kinds of character. From SYMBOL on, each character is a word of its own.
SPACE, LOWER, UPPER, DIGIT, SYMBOL, STOP, COMMA, IDEOGRAPH = KINDS = range(8)
_CATEGORIES = {"Lu": UPPER, "Nd": DIGIT, **dict.fromkeys(("Ll", "Lo", "Lm", "Mn", "Mc"), LOWER)}
_STOPS = ".!?。！？।؟۔։።"
_COMMAS = ",;、，；،"
# What is learned of a sign holds for its form in other scripts.
_WIDE_ASCII = slice(0xFF01, 0xFF5F)
_NATIVE_SIGNS = dict(zip("。।۔։።؟、،【】「」“”„《》", '.....?,,[]"""""""', strict=True))
_FIRST_IDEOGRAPH = 0x2E80
_PLANE = 0x10000


@dataclass(frozen=True, slots=True)
class Words:
    """A word is a run of letters or of digits, a symbol, or an ideograph. camelCase is two."""

    numbers: Ints
    """A hash that ignores case, width, and which digits a number has."""
    kinds: Ints
    """That of the first character."""
    sizes: Ints
    """In characters. An ideograph says as much as two letters."""
    owners: Ints
    """The text that the word is from."""
    spelled: Bools
    """Whether it is neither punctuation nor a number."""

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        kind_of, number_of = _characters()
        joined = " ".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass")
        codes = np.frombuffer(joined, np.uint32).astype(np.intp)
        kinds, numbers = kind_of.take(codes, mode="clip"), number_of.take(codes, mode="clip")
        before, after = kinds[:-1], kinds[1:]
        capital_first = (before == UPPER) & (after == LOWER)
        cuts = (((before != after) & ~capital_first) | (after >= SYMBOL)).nonzero()[0]
        # Each character is mixed with the one before it in its word, so that their order counts.
        mixers = numbers[:-1] >> 1 | 1
        mixers[cuts] = 1
        totals = (numbers[1:] * mixers).cumsum(dtype=np.uint32)
        worded = (after[cuts] != SPACE).nonzero()[0]
        starts, ends = cuts[worded], cuts[1:][worded]
        text_ends = (np.fromiter(map(len, texts), np.intp) + 1).cumsum()
        owners = np.bincount(starts.searchsorted(text_ends), minlength=len(starts) + 1).cumsum()
        hashes = totals[ends - 1] - totals[starts] + numbers[1:][starts]
        kinds = after[starts]
        is_ideograph = kinds == IDEOGRAPH
        spelled = (kinds <= UPPER) | is_ideograph
        return cls(hashes, kinds, ends - starts + is_ideograph, owners[:-1], spelled)


@cache
def _characters() -> tuple[Ints, Ints]:
    """The kind and the number of each character of the Basic Multilingual Plane."""
    characters = list(map(chr, range(_PLANE)))
    categories = map(unicodedata.category, characters)
    kinds = np.array([_CATEGORIES.get(category, SYMBOL) for category in categories], np.uint8)
    numbers = np.arange(_PLANE, dtype=np.uint32)
    kinds[(kinds == LOWER) & (numbers >= _FIRST_IDEOGRAPH)] = IDEOGRAPH
    kinds[list(map(str.isspace, characters))] = SPACE
    kinds[list(map(ord, _STOPS))] = STOP
    kinds[list(map(ord, _COMMAS))] = COMMA
    capitals = (kinds == UPPER).nonzero()[0]
    numbers[capitals] = [ord(characters[code].lower()[0]) for code in capitals]
    numbers[kinds == DIGIT] = ord("0")
    numbers[_WIDE_ASCII] = numbers[ord("!") : ord("~") + 1]
    numbers[list(map(ord, _NATIVE_SIGNS))] = list(map(ord, _NATIVE_SIGNS.values()))
    for _ in range(3):  # scatter the bits
        numbers = (numbers ^ numbers >> 15) * np.uint32(0x9E3779B1)
    return kinds, numbers
