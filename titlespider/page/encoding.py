"""Turn a page's bytes into text, weighing the header, the meta tag and the bytes themselves.

A label that fits the bytes stands, and one that they contradict is overruled. docs/encodings.md
gives the rules in full.
"""

import codecs
import re
import string
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

# w3lib.encoding wraps these; called directly they give the standard's names, not Python's.
from frostwork import encoding as whatwg

from titlespider.items import EncodingSource, Note
from titlespider.page.mojibake import ASCII, CONVINCING, faults, may_be_garbled, oddities, repair

UTF_8 = "UTF-8"
WESTERN = "windows-1252"

# Encodings that browsers refuse or never had, by Python codec.
_EXTRA = {
    "iso2022_kr": "ISO-2022-KR",
    "hz": "HZ-GB-2312",
    "utf-32-le": "UTF-32LE",
    "utf-32-be": "UTF-32BE",
    "cp437": "IBM437",
    "cp850": "IBM850",
    "cp852": "IBM852",
    "cp855": "IBM855",
}
_ALIASES = {"utf-8-sig": UTF_8, "utf-32": "UTF-32LE"} | _EXTRA
_BOMS = {
    codecs.BOM_UTF8: UTF_8,
    codecs.BOM_UTF32_LE: "UTF-32LE",  # Before UTF-16LE's, which it starts with.
    codecs.BOM_UTF32_BE: "UTF-32BE",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}
_WIDE = ("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")
_SEVEN_BIT = ("ISO-2022-JP", "ISO-2022-KR", "HZ-GB-2312")
_MULTIBYTE = ("GBK", "gb18030", "Big5", "Shift_JIS", "EUC-JP", "EUC-KR")
_CODE_PAGES = (f"windows-{number}" for number in (1250, 1251, 1253, 1254, 1255, 1256, 1257, 874))
_COMMON = (WESTERN, *_CODE_PAGES, "ISO-8859-2", "KOI8-R", "IBM866", *_MULTIBYTE)

_CHARSET = r"""charset\s{0,9}=[\s"']{0,9}([\w.:-]{1,40})"""
_HEADER = re.compile(rf"(?:^|[;,\s]){_CHARSET}", re.IGNORECASE)
_META = re.compile(rf"<meta\s[^<>]{{0,200}}?{_CHARSET}".encode(), re.IGNORECASE)
_HZ_RUN = re.compile(rb"~\{((?:[!-w][!-~])++)~\}")
# Non-ASCII bytes with the little ASCII between and after them, within one text node or attribute.
# No encoding uses the delimiters inside a character, so a stretch can be decoded on its own.
_STRETCH = re.compile(
    rb'[\x80-\xff](?:[^<>"\n\x80-\xff]{0,16}+[\x80-\xff]++)*+[^<>"\n\x80-\xff]{0,16}+'
)
# The start of a UTF-8 character, where a program shortened a text by counting bytes.
_CUT = re.compile(rb"(?:[\xc2\xc3\xd0\xd1]|[\xe0-\xef][\x80-\xbf])(?=\.\.\.|\xe2\x80\xa6|&hellip)")
_REPEATS = re.compile(r"([^\0-\x7f])\1{2,}+")
_LETTERS = string.ascii_letters.encode()

_META_WINDOW = 32_768  # Bytes searched for a meta tag that a browser would not accept.
_SAMPLE_SIZE = 4096  # Bytes of legacy text from which its encoding is chosen.
_BUDGET = 500_000  # Bytes of stretches that are examined; a stretch counts 20 more.


@dataclass(frozen=True, slots=True)
class Decoded:
    """A page's text, and how its encoding was settled."""

    text: str
    encoding: str
    declared_encoding: str | None
    encoding_source: EncodingSource
    notes: tuple[Note, ...]


@dataclass(slots=True)
class _Reading:
    text: str
    encoding: str
    mixed: bool = False  # Parts were read in another encoding.


@dataclass(slots=True)
class _Stretch:
    start: int
    end: int
    data: bytes  # From the start of its first word.
    valid: int  # Non-ASCII characters that are valid UTF-8.
    invalid: int  # Bytes that are not.

    @property
    def is_utf8(self) -> bool:
        return self.valid >= 2 * self.invalid


@lru_cache(maxsize=256)
def encoding_name(label: str) -> str | None:
    """The standard name for a WHATWG label or a Python codec name, or None if it is unknown.

    >>> encoding_name("latin1"), encoding_name("win-1251"), encoding_name("base64")
    ('windows-1252', 'windows-1251', None)
    """
    if not label.isascii():
        return None
    label = re.sub(r"(?i)^(?:win|windows|cp)[-_]?(?=125\d$|874$)", "windows-", label.strip())
    name = whatwg.resolve_label(label)
    if name and name != "replacement":
        return name
    with suppress(LookupError, ValueError):
        return _ALIASES.get(codecs.lookup(label).name)
    return None


def decode_page(
    body: bytes, content_type: str | None = None, url: str | None = None, forced: str | None = None
) -> Decoded:
    """Decode any bytes, given the raw Content-Type header. The body may end inside a character.

    In order of precedence: `forced`, which `encoding_name` must know; bytes that can be only one
    encoding; a byte order mark; the labels; and a guess, with the domain of `url` as a hint.
    """
    bom = next(filter(body.startswith, _BOMS), b"")
    body, marked = body[len(bom) :], _BOMS.get(bom)
    header, meta = _header_label(content_type or ""), _meta_label(body)
    declared = header or meta
    if forced:
        if not (name := encoding_name(forced)):
            raise LookupError(f"unknown encoding: {forced}")
        if marked in _WIDE and name in _WIDE:  # "utf-16" leaves the byte order to the mark.
            name = marked
        text = _decode(body, name).lstrip("\ufeff")
        return Decoded(text, name, declared, EncodingSource.FORCED, ())

    if wide := (marked if marked in _WIDE else _utf16(body)):
        reading = _Reading(_decode(body, wide), wide)
    else:
        reading = _read(body, [name for name in (marked, header, meta) if name], url)
    text, name = reading.text, reading.encoding
    # Detectors name the superset, but without a letter of its own this is the better-known one.
    if name == "KOI8-U" and name not in (header, meta) and _decode(body, "KOI8-R") == text:
        name = "KOI8-R"
    if not text.isascii():
        text = repair(text, body if name == UTF_8 and not reading.mixed else text.encode())

    notes = []
    if declared not in (None, name) and not (wide and declared in _WIDE):
        notes.append(Note.ENCODING_CORRECTED)
    if reading.mixed or text is not reading.text:
        notes.append(Note.MOJIBAKE_REPAIRED)
    sources = {meta: EncodingSource.META, header: EncodingSource.HEADER, marked: EncodingSource.BOM}
    source = sources.get(name, EncodingSource.DETECTED)
    return Decoded(text.lstrip("\ufeff"), name, declared, source, tuple(notes))


def is_settled(
    prefix: bytes,
    excerpt: str,
    content_type: str | None = None,
    url: str | None = None,
    forced: str | None = None,
) -> bool:
    """Whether `excerpt`, read from the start of a download, will read the same in the whole."""
    if forced:
        return True
    if excerpt.isascii():
        return "~{" not in excerpt  # More of these would make the page HZ.
    page = decode_page(prefix, content_type, url)
    if not any(char in page.text for char in set(excerpt) if not char.isascii()):
        return True  # It was written with character references.
    if may_be_garbled(excerpt) or "\ufffd" in excerpt or Note.MOJIBAKE_REPAIRED in page.notes:
        return False
    if page.encoding in (*_WIDE, *_SEVEN_BIT):
        return True
    if page.encoding == UTF_8:
        labelled = page.declared_encoding == UTF_8 or page.encoding_source is EncodingSource.BOM
        return labelled or _utf8_counts(prefix)[0] >= CONVINCING
    sample = _sample(stretch for stretch in _stretches(prefix) if not stretch.is_utf8)
    if len(prefix) < _META_WINDOW:
        return len(sample) == _SAMPLE_SIZE and _meta_label(prefix) is not None
    # Text that is nearly all ASCII may never fill the sample, so trust a label that has held.
    held = page.encoding == page.declared_encoding and not faults(_decode(sample, page.encoding))
    return len(sample) == _SAMPLE_SIZE or (held and len(sample) >= _SAMPLE_SIZE // 16)


@lru_cache(maxsize=256)
def _header_label(content_type: str) -> str | None:
    return next(filter(None, map(encoding_name, _HEADER.findall(content_type))), None)


def _meta_label(body: bytes) -> str | None:
    """What the page says of itself: as a browser finds it, or else late, malformed or refused."""
    # frostwork 0.2.2 panics on bytes that end in "<meta".
    name = whatwg.declared_encoding(body[:-1] if body[-5:].lower() == b"<meta" else body)
    if name and name != "replacement":
        return name
    match = _META.search(body, 0, _META_WINDOW)
    if not match or body.rfind(b"<!--", 0, match.start()) > body.rfind(b"-->", 0, match.start()):
        return None
    return encoding_name(match[1].decode())


def _decode(data: bytes, name: str, *, last: bool = True) -> str:
    """Decode with U+FFFD for errors, except that a download's last, cut character is dropped."""
    if name == "ISO-2022-KR":  # Templates lose the sequence that announces it.
        data = b"\x1b$)C" + data
    text = data.decode(name, "replace") if name in _EXTRA.values() else whatwg.decode(data, name)
    return text.removesuffix("\ufffd") if last else text


def _utf16(body: bytes) -> str | None:
    """Recognise UTF-16 without a byte order mark, by the zero that pads each ASCII character."""
    head = body[:1024]
    if b"<\0" not in head:
        return None
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > 3 * min(even, odd) + len(head) // 40 + 2:
        return "UTF-16LE" if odd > even else "UTF-16BE"
    return None


def _seven_bit(body: bytes, labels: list[str]) -> str | None:
    """Recognise the encodings that write other scripts in ASCII bytes, between escapes."""
    if b"\x1b" in body or "ISO-2022-KR" in labels:
        strays = len(body.translate(None, ASCII))
        if 2 * (body.count(b"\x1b$B") + body.count(b"\x1b$@")) > strays:
            return "ISO-2022-JP"
        if 2 * body.count(b"\x0e") > strays and (b"\x1b$)C" in body or "ISO-2022-KR" in labels):
            return "ISO-2022-KR"
    if b"~" in body and body.isascii():
        # The escapes of HZ are printable, so a page in another encoding may quote a few.
        enough = 1 if "HZ-GB-2312" in labels else max(40, len(body) // 10) if labels else 12
        if sum(map(len, _HZ_RUN.findall(body))) >= enough:
            return "HZ-GB-2312"
    return None


def _read(body: bytes, labels: list[str], url: str | None) -> _Reading:
    """Read a page whose markup is in ASCII bytes."""
    legacy = [name for name in labels if name not in (UTF_8, *_WIDE, *_SEVEN_BIT)]
    try:
        text, length = codecs.utf_8_decode(body)  # This leaves out a cut last character.
    except UnicodeDecodeError:
        text, length = "", 0
    if not text.isascii():
        if legacy and labels[0] != UTF_8 and _is_utf8_by_chance(body, legacy[0]):
            return _Reading(_decode(body, legacy[0]), legacy[0])
        return _Reading(text, UTF_8)
    if name := _seven_bit(body, labels):
        return _Reading(_decode(body, name), name)
    if length == len(body) or (text and UTF_8 in labels):
        return _Reading(text, next((name for name in labels if name not in _WIDE), UTF_8))
    return _read_stretches(body, legacy, url, says_utf8=labels[:1] == [UTF_8])


def _is_utf8_by_chance(body: bytes, legacy: str) -> bool:
    """Whether valid UTF-8 is really a word or two of the legacy text that its label promises."""
    if _utf8_counts(body)[0] >= CONVINCING:
        return False
    sample = _sample(_stretches(body))
    as_utf8, as_legacy = _decode(sample, UTF_8), _decode(sample, legacy)
    # An ideograph can be one Greek or Cyrillic letter in UTF-8, but three in a row are a word.
    if legacy in _MULTIBYTE and not re.search("[^\0-\x7f\u0180-\u07ff]|[^\0-\x7f]{3}", as_utf8):
        return oddities(as_legacy) <= oddities(as_utf8)
    return oddities(as_legacy) < oddities(as_utf8)


def _utf8_counts(data: bytes) -> tuple[int, int]:
    """How many non-ASCII characters of `data` are valid UTF-8, and how many bytes are not."""
    valid = data.decode("utf-8", "ignore")
    if invalid := len(data) - len(valid.encode()):
        valid = _REPEATS.sub(r"\1", valid)  # A row of one legacy symbol is a single accident.
    return len(valid) - len(valid.encode("ascii", "ignore")), invalid


def _stretches(body: bytes) -> list[_Stretch]:
    stretches, spent, end = [], 0, 0
    for match in _STRETCH.finditer(body):
        before = body[max(end, match.start() - 8) : match.start()]
        start, end = match.start() - len(before) + len(before.rstrip(_LETTERS)), match.end()
        data = body[start : min(end, start + _BUDGET)]
        stretches.append(_Stretch(start, end, data, *_utf8_counts(_CUT.sub(b"", data))))
        if (spent := spent + len(data) + 20) > _BUDGET:
            break
    return stretches


def _sample(stretches: Iterable[_Stretch]) -> bytes:
    """The first few kilobytes of distinct stretches, so that a repeated menu counts once."""
    return b" ".join(dict.fromkeys(stretch.data for stretch in stretches))[:_SAMPLE_SIZE]


def _read_stretches(body: bytes, labels: list[str], url: str | None, says_utf8: bool) -> _Reading:
    """Read bytes that are not all UTF-8: a legacy page, a damaged one, or a mixture of the two."""
    stretches = _stretches(body)
    foreign = [stretch for stretch in stretches if not stretch.is_utf8]
    valid = sum(stretch.valid for stretch in stretches if stretch.is_utf8)
    is_utf8 = valid + says_utf8 > sum(stretch.invalid for stretch in foreign)
    if is_utf8 and (says_utf8 or valid >= CONVINCING):
        sample = _sample(foreign)
        main, legacy = UTF_8, _choose_legacy(sample, labels or [_most_alike(sample, body)], url)
    elif is_utf8 or not foreign:  # Too little text for validity to decide.
        sample = _sample(stretches)
        legacy = _choose_legacy(sample, labels, url)
        odd = {name: oddities(_decode(sample, name)) for name in (legacy, UTF_8)}
        main = UTF_8 if odd[UTF_8] + bool(labels) <= odd[legacy] else legacy
    else:
        main = legacy = _choose_legacy(_sample(foreign), labels, url)

    parts: list[str] = []  # The page up to `done`, with the stretches that read better otherwise.
    done = 0
    for stretch in stretches:
        suspect = stretch.invalid if main == UTF_8 else stretch.valid and not stretch.invalid
        if suspect and len(stretch.data) < _BUDGET and (text := _reread(stretch, main, legacy)):
            parts += [_decode(body[done : stretch.start], main, last=False), text]
            done = stretch.end
    return _Reading("".join([*parts, _decode(body[done:], main)]), main, mixed=bool(parts))


def _most_alike(sample: bytes, body: bytes) -> str:
    """The legacy encoding in which a few bytes look most like the UTF-8 text around them."""
    familiar = set(body[:_BUDGET].translate(None, ASCII).decode("utf-8", "ignore"))

    def strangeness(name: str) -> float:
        text = _decode(sample[:200], name, last=False)
        chars = [char for char in text if not char.isascii()]
        return (sum(char not in familiar for char in chars) + 2 * faults(text)) / (len(chars) or 1)

    return min(_COMMON, key=strangeness)


def _reread(stretch: _Stretch, main: str, legacy: str) -> str | None:
    """The least odd reading of a stretch, unless that is the page's own."""
    plain = _decode(stretch.data, main, last=False)
    patched = re.sub(
        "[\udc80-\udcff]+",  # The bytes that are not UTF-8.
        lambda strays: _decode(strays[0].encode("utf-8", "surrogateescape"), legacy, last=False),
        stretch.data.decode("utf-8", "surrogateescape"),
    )
    if stretch.valid >= max(CONVINCING, 4 * stretch.invalid):
        readings = [_decode(stretch.data, UTF_8, last=False), patched]
    else:
        readings = [plain, _decode(stretch.data, legacy, last=False), patched]
    best = min(readings, key=oddities)
    return None if best == plain else best


def _guesses(sample: bytes, url: str | None) -> list[str]:
    """What Firefox's detector takes `sample` for, then uchardet's best few."""
    import cchardet  # Most pages never need it.

    url = url and url.encode("utf-8", "replace").decode()
    first = whatwg.autodetect_encoding(sample + b" ", url=url)
    for name in _MULTIBYTE:
        # Both detectors rule an encoding out at its first error, so show them a mended sample.
        text = whatwg.decode(sample, name)
        errors = text.removesuffix("\ufffd").count("\ufffd")
        if "\ufffd" in text and errors * 40 <= len(sample.translate(None, ASCII)):
            mended = text.encode(whatwg.codec_name(name) or name, "ignore")
            if whatwg.autodetect_encoding(mended, url=url) == name:
                first, sample = name, mended
                break
    names = (encoding_name(guess["encoding"] or "") for guess in cchardet.detect_all(sample))
    others = [name for name in names if name and name not in (UTF_8, *_WIDE, *_SEVEN_BIT)]
    return [first, *list(dict.fromkeys(others))[:3]]


def _is_latin(text: str) -> bool:
    return not re.search("[\u0300-\u1fff\u2e80-\ufffc]", text)


def _choose_legacy(sample: bytes, labels: list[str], url: str | None) -> str:
    """The legacy encoding of `sample`: a label that holds, or else the best guess."""
    if not sample:
        return [*labels, WESTERN][0]
    guesses = _guesses(sample, url)
    texts = {name: _decode(sample, name) for name in (*labels, *guesses, WESTERN)}
    votes = [texts[name] for name in guesses[:2]]
    if len({*votes, *(texts[name] for name in labels or [WESTERN])}) == 1:
        return [*labels, guesses[0]][0]
    fault = {name: faults(text) for name, text in texts.items()}
    size = len(sample.translate(None, ASCII))

    def cost(name: str) -> float:
        """A detector's vote outweighs one fault, and one more for every fifty bytes."""
        support = votes.count(texts[name]) + 0.6 * (name == WESTERN)
        return fault[name] - support * (1 + size / 50)

    best = min((*guesses, WESTERN), key=cost)
    unanimous = votes == [texts[best]] * 2

    def differences(name: str) -> list[str]:
        return [a for a, b in zip(texts[name], texts[best], strict=False) if a != b]

    def holds(label: str) -> bool:
        # A table of accented letters is full of faults, yet the first detector sees it is Latin.
        latin = _is_latin(texts[label]) and size < len(sample) / 2
        if latin and texts[label] == votes[0] and not _is_latin(texts[best]):
            return True
        # Servers send ISO-8859-1 unasked, so it is given less benefit of the doubt.
        if fault[label] >= 2 * fault[best] + 4 - (label == WESTERN) - unanimous:
            # One character read differently is too little, unless both detectors object.
            return not unanimous and len(set(differences(label))) < 2
        # One alphabet read as another may be faultless gibberish, which only the detectors see.
        other_script = size >= 16 and len(differences(label)) > 0.4 * len(texts[best])
        no_better = fault[label] >= fault[best] + (label in _MULTIBYTE)
        return not (unanimous and other_script and no_better)

    if holding := list(filter(holds, labels)):
        if holding[0] == WESTERN and fault[WESTERN] >= max(1, fault[holding[-1]]):
            return holding[-1]  # Faulty, and no better than the page's own word.
        return min(holding, key=lambda name: (fault[name], texts[name] != votes[0]))
    # Detectors take a few symbols, such as the pound sign, for another alphabet's letters.
    if fault[WESTERN] <= fault[best] and not any(map(str.isalpha, differences(WESTERN))):
        return WESTERN
    return best
