"""Recognise text that was read in the wrong encoding, and repair text that was saved that way."""

import codecs
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cache

ASCII = bytes(range(128))
CONVINCING = 8  # This many valid UTF-8 characters, with no invalid one, are no accident.

# Letters that pages rarely hold and wrong decodings often do: phonetic and archaic ones,
# cantillation marks, and the smallest scripts that UTF-8 writes in two bytes.
_RARE = re.compile(
    "(?![ơưƠƯȘ-țəʻʼҐґ])[\u0180-\u02ff\u0324-\u0383\u03cf-\u03ff\u0460-\u052f"
    "\u0590-\u05af\u06d6-\u06ef\u0700-\u08ff]"
)
# Where the everyday ideographs and syllables lie in each national standard.
_EVERYDAY = (
    ("gb2312", b"\xa1", b"\xd8"),
    ("big5", b"\xa4", b"\xc7"),
    ("euc_jp", b"\xa1", b"\xd0"),
    ("euc_kr", b"\xb0", b"\xc9"),
)
# Sequences of the kinds of `_kind` that writing avoids. Each match is one character long.
_ODD = re.compile(
    r"""
      x
    | [LCG](?<=[alcg].) | A(?<=l.)                            # a capital inside a word
    | [lcg](?<=[ALCG]{2}.) | a(?<=[AL]L.) | a(?<=[AL]Lt.)     # two capitals, then a small letter
    | [cCgGo](?<=[aAlL].) | [aAlL](?<=[cCgGo].)               # two scripts in one word
    | [gGo](?<=[cC].) | [cCo](?<=[gG].) | [cCgG](?<=o.)
    | [lLcCgGo](?<=h.) | h(?<=[lLcCgGo].) | h(?<=[aA].)(?=a)
    | s(?<=[lLcCgGos].) | s(?=[aAlLcCgGo])                    # a symbol that touches a word
    | [pt](?<=[ ]L.)(?![ AL]) | p(?<=[aAlLcCgG].)(?=[alcg])   # punctuation inside a word
    | [lL](?<=[lL]{4})                                        # accents and nothing else
    """,
    re.VERBOSE,
)
# The letters that each language adds to ASCII.
_ALPHABETS = (
    "àâçéèêëîïôùûüœ",  # French
    "äöüßé",  # German
    "áéíñóúüºª",  # Spanish
    "àáâãçéêíóôõúºª",  # Portuguese
    "àçèéìíïòóùúü",  # Italian, Catalan
    "áèéëïóöü",  # Dutch
    "åæøé",  # Danish, Norwegian
    "åäöé",  # Swedish, Finnish
    "áæðéíóöøúýþ",  # Icelandic, Faroese
    "äõöüšž",  # Estonian
    "áčďéěíňóřšťúůýž",  # Czech
    "áäčďéíĺľňóôŕšťúýž",  # Slovak
    "ąćęłńóśźż",  # Polish
    "áéíóöőúüű",  # Hungarian
    "čćđšž",  # Croatian, Slovene
    "ăâîşţșț",  # Romanian
    "âçğıîöşûü",  # Turkish
    "ąčęėįšųūž",  # Lithuanian
    "āčēģīķļņšūž",  # Latvian
    "àáâăèéêíóôơùúưđ",  # Vietnamese, less its combining tones
    "ĉĝĥĵŝŭ",  # Esperanto
    "àċèġħìòùż",  # Maltese
    "çë",  # Albanian
)

# The code pages through which UTF-8 is commonly misread, each with the sign that this leaves once
# the result is saved as UTF-8: the character for a lead byte, then one for a continuation byte.
# A sign only says where to look, so it is loose. Its first byte is fixed and is given apart.
_TAIL = rb"[\xc2\xc5\xc6\xcb\xe2]"
_SIGNS = {
    "cp1252": (b"\xc3", rb"(?:[\x82-\x9f]|[\xa0-\xb0]%b[\x80-\xbf]++)%b" % (_TAIL, _TAIL)),
    "cp1250": (b"\xc4", rb"[\x82\xb9][\xc2\xc4\xc5\xcb\xe2]"),
    "cp1251": (b"\xd0", rb"\xa0(?:[\xc2\xd1\xe2][\x80-\xbf]++|\xd0[\x80-\x8f])\xd0[\xa0\xa1]"),
}
_SIGN_PATTERNS = {codec: re.compile(first + rest) for codec, (first, rest) in _SIGNS.items()}
# What is left of a character whose last byte was taken for a space, or was lost.
_REMAINS = {"Ã(?<![A-ZÀ-Þ].)  ?": "à ", "Â(?<![A-ZÀ-Þ].) ": " ", "â€[?\ufffd]?": "”"}
# The rest of a text node, or a few lines' worth of it that end at a space.
_PASSAGE = re.compile(rb"[^<>\n]{0,200}+[^\0-@]{0,20000}+")
_WINDOW = 2048  # Bytes searched for a sign at a time.
_BUDGET = 200_000  # Bytes of passages examined for each layer; a passage counts 20 more.
_MAX_LAYERS = 4


def _kind(char: str) -> str:
    """One letter for the part that a character plays in writing.

    a, l, c, g: an ASCII, accented Latin, Cyrillic or Greek letter, in the letter's own case;
    h: an everyday East Asian character; o: any other letter; s: a symbol; p: punctuation that
    stands between words; t: a mark that may touch them; x: an error or a rarity; space: the rest.
    """
    category = unicodedata.category(char)
    if char.isascii() or char in "ºªµ":
        return " " if not char.isalpha() else "A" if char.isupper() else "a"
    if char in "\xa0\xad’‘´·–—…®™°\u200c\u200d\u200e\u200f":
        return "t"
    if char == "\ufffd" or category in ("Cc", "Co", "Cn") or _RARE.match(char):
        return "x"
    if category[0] in "PZ" and char not in "§¶†‡‰":
        return "p" if char < "\u3000" else " "
    if category[0] == "M" and "\u0590" < char < "\u2000":  # Vowel signs belong to their script.
        return "o"
    if category[0] != "L":
        return " " if category[0] == "M" or char > "\u259f" else "s"
    script = unicodedata.name(char, "").partition(" ")[0]
    if script in ("CJK", "HANGUL"):
        everyday = any(low <= char.encode(name, "ignore") < high for name, low, high in _EVERYDAY)
        return "h" if everyday else "x"
    if char > "\u2e7f" and script != "HALFWIDTH":
        return "h"
    if kind := {"LATIN": "l", "CYRILLIC": "c", "GREEK": "g"}.get(script):
        return kind.upper() if char.isupper() else kind
    return "o"


class _Kinds(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        if code > 0xFFFF:  # Emoji, mostly; leaving them out bounds the table.
            return " " if code < 0x20000 else "x"
        return self.setdefault(code, _kind(chr(code)))


_KINDS = _Kinds()


def oddities(text: str) -> int:
    """Count the places where `text` does not look like writing, in whatever language.

    >>> oddities("Größe"), oddities("GrÃ¶ÃŸe")
    (0, 3)
    """
    return len(_ODD.findall(f" {text} ".translate(_KINDS)))


def faults(text: str) -> int:
    """Count the evidence that a whole page was misread.

    That is its oddities, its decoding errors once more, and the accented letters outside the one
    alphabet that suits it best. A repeated word or a row of bullets counts once.
    """
    text = re.sub(r"([^\0-\x7f\ufffd])\1+", r"\1", " ".join(dict.fromkeys(text.split(" "))))
    letters = Counter(re.findall("[ß-öø-ț]", text.lower()))
    native = max(sum(letters[letter] for letter in alphabet) for alphabet in _ALPHABETS)
    errors = len(re.findall("[\x80-\x9f\ufffd]", text))
    return oddities(text) + errors + letters.total() - native


def repair(text: str, utf8: bytes) -> str:
    """Undo twice-encoded UTF-8 in `text`, which `utf8` holds as bytes, or return the same object.

    >>> repair("GrÃ¶ÃŸe", "GrÃ¶ÃŸe".encode())
    'Größe'
    """
    original = text
    for codec in _SIGNS:
        for _ in range(_MAX_LAYERS):
            if _find_sign(utf8, codec, 0) < 0:
                break
            fixed = _undo(text, codec)
            if not fixed or not _is_convincing(fixed):
                fixed = _undo_passages(utf8, codec)
            if not fixed:
                break
            text, utf8 = fixed, fixed.encode()
    if text is not original:
        for remains, character in _REMAINS.items():
            text = re.sub(remains, character, text)
    return text


def may_be_garbled(text: str) -> bool:
    """Whether `repair` might change non-ASCII `text`, if the rest of its page gave cause."""
    western = bool(_runs("cp1252").search(text)) or any(re.search(p, text) for p in _REMAINS)
    return western or any(_undo(f"{text} ", codec) for codec in _SIGNS)


def _find_sign(utf8: bytes, codec: str, start: int) -> int:
    """Search only near the sign's first byte, which `find` reaches ten times as fast."""
    while (start := utf8.find(_SIGNS[codec][0], start)) >= 0:
        if sign := _SIGN_PATTERNS[codec].search(utf8, start, start + _WINDOW + 8):
            return sign.start()
        start += _WINDOW
    return -1


@cache
def _characters(codec: str) -> str:
    """The character that `codec` shows for each byte, with controls in its gaps, as in browsers."""
    return "".join(bytes([byte]).decode(codec, "ignore") or chr(byte) for byte in range(256))


@cache
def _runs(codec: str) -> re.Pattern[str]:
    """A pattern for runs of non-ASCII UTF-8, as `codec` shows them."""
    shown = _characters(codec)
    tail = f"[\x80-\x9f{shown[0x80:0xC0]}]"
    two, three, four = shown[0xC2:0xE0], shown[0xE0:0xF0], shown[0xF0]
    return re.compile(f"(?:[{two}]{tail}|[{three}]{tail}{{2}}|{four}{tail}{{3}})++")


def _undo(text: str, codec: str) -> str | None:
    """The text whose UTF-8 looks like `text` in `codec`, if there is one."""
    # Latin-1 shows control characters where windows-1252 has punctuation.
    for name in (codec, "latin-1") if codec == "cp1252" else (codec,):
        with suppress(UnicodeError):
            table = codecs.charmap_build(_characters(name))
            return codecs.utf_8_decode(codecs.charmap_encode(text, "strict", table)[0])[0]
    return None


def _is_convincing(fixed: str) -> bool:
    """Whether a whole page is too varied to have been valid UTF-8 by chance."""
    return len(set(fixed.encode().translate(None, ASCII).decode()[:10_000])) >= CONVINCING // 2


def _undo_passages(utf8: bytes, codec: str) -> str | None:
    """Repair the text around each sign. None if nothing changes."""
    parts: list[bytes] = []
    done = end = spent = 0
    while spent < _BUDGET and (sign := _find_sign(utf8, codec, end)) >= 0:
        start = sign - _reach(utf8[max(end, sign - 1000) : sign][::-1], 0)
        end = _reach(utf8, sign)
        spent += end - start + 20
        passage = utf8[start:end].decode("utf-8", "surrogateescape")
        if (fixed := _undo_runs(passage, codec)) != passage:
            parts += [utf8[done:start], fixed.encode("utf-8", "surrogateescape")]
            done = end
    return codecs.utf_8_decode(b"".join([*parts, utf8[done:]]), "replace")[0] if parts else None


def _reach(utf8: bytes, start: int) -> int:
    passage = _PASSAGE.match(utf8, start)
    return passage.end() if passage else start


def _undo_runs(passage: str, codec: str) -> str:
    """Repair the runs that it does not make odder, provided that one of them is surely garbled."""
    sure = False

    def restore(run: re.Match[str]) -> str:
        nonlocal sure
        if not (fixed := _undo(run[0], codec)):
            return run[0]
        before = passage[max(0, run.start() - 2) : run.start()]
        after = passage[run.end() : run.end() + 2]
        gain = oddities(before + run[0] + after) - oddities(before + fixed + after)
        # A word in capitals may end in "Ã" before a quotation mark, but no other word does.
        telltale = run[0][0] in "ÂÃ" and not before[-1:].isupper()
        if gain < 0 and not telltale and len(fixed) < CONVINCING:
            return run[0]
        sure = sure or gain > 0 or telltale or len(fixed) > 1
        return fixed

    fixed = _runs(codec).sub(restore, passage)
    return fixed if sure else passage
