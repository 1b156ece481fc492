"""What holds for any bytes, on seeded random input."""

import random
import time

import pytest

from tests.page.test_encoding import TEXTS, header, page
from titlespider.page.encoding import decode_page, encoding_name, is_settled

LABELS = [None, "utf-8", "utf-16", "utf-32", "hz", "iso-2022-kr", "iso-2022-jp", "x-user-defined"]
LABELS += [name for name, _, _ in TEXTS]
PIECES = [
    *(b"<meta", b" charset=", b"gbk", b">", b"<", b'"', b"<!--", b"<?xml", b" ", b"\0", b"<\0"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\xed\xa0\x80", b"\0\xd8", b"\xc3", b"..."),
    *(b"\x1b$B", b"\x1b$)C", b"\x0e", b"~{", b"~}"),
    *(text.encode() for text in ("é", "Ã©", "â€", "Ã ", "РјРѕ", "Ă¡", "í\xa0€", "ï»¿", "橋")),
]
seeds = pytest.mark.parametrize("seed", range(4))


def sentences(rng: random.Random, text: str, count: int) -> str:
    """Distinct paragraphs, each a part of `text`."""
    starts = (rng.randrange(len(text) // 2) for _ in range(count))
    return "".join(f"<p>{text[start:]} {number}" for number, start in enumerate(starts))


@seeds
def test_any_bytes_give_encodable_text(seed):
    rng = random.Random(seed)
    for _ in range(300):
        pieces = [*PIECES, rng.randbytes(1), rng.randbytes(30)]
        body = b"".join(rng.choices(pieces, k=rng.randrange(12)))
        url = rng.choice([None, "http://[", "https://example.jp", "\ud800"])
        forced = rng.choice(LABELS) if rng.random() < 0.2 else None
        decoded = decode_page(body, header(rng.choice(LABELS)), url, forced)
        assert decoded.text.encode().decode() == decoded.text
        assert not decoded.text.startswith("\ufeff")
        assert encoding_name(decoded.encoding) == decoded.encoding


@seeds
def test_a_cut_download_keeps_its_label_and_its_text(seed):
    rng = random.Random(seed)
    for name, codec, text in TEXTS:
        for label, encoder in ((name, codec), ("UTF-8", "utf-8")):
            html = page(text, label)
            body = html.encode(encoder)
            for cut in (len("<meta"), *rng.sample(range(len(body)), 4)):
                decoded = decode_page(body[:cut], header(label))
                assert (decoded.encoding, decoded.notes) == (label, ())
                assert html.startswith(decoded.text)
                assert len(decoded.text.encode(encoder)) > cut - 4


@seeds
def test_a_stray_byte_in_utf8_spoils_only_its_paragraph(seed):
    rng = random.Random(seed)
    for _, _, text in TEXTS:
        html = sentences(rng, text, 8)
        body = bytearray(html.encode())
        body.insert(rng.randrange(len(body)), rng.randrange(128, 256))
        decoded = decode_page(bytes(body), header(rng.choice(LABELS)))
        assert decoded.encoding == "UTF-8"
        assert len(set(html.split("<p>")) - set(decoded.text.split("<p>"))) <= 2


def test_a_settled_title_is_the_title_of_the_whole_page():
    rng = random.Random(0)
    settled = 0
    for name, codec, text in TEXTS:
        html = page(text[: rng.randrange(2, 12)], rng.choice([name, "latin1"]))
        body = (html + sentences(rng, text, 300)).encode(rng.choice([codec, "utf-8"]))
        titles = {
            cut: decode_page(body[:cut]).text.partition("<title>")[2].partition("</title>")[0]
            for cut in (100, 1000, 8000, len(body))
        }
        for cut in (100, 1000, 8000):
            if is_settled(body[:cut], titles[cut]):
                settled += 1
                assert titles[cut] == titles[len(body)]
    assert settled >= len(TEXTS)


@pytest.mark.parametrize("unit", [b"\xff<", b"\xc3\xa9\xe9", b"<meta ", b"~{ab", "Ã©<é".encode()])
def test_repetitive_megabytes_take_little_time(unit):
    body = unit * (2_000_000 // len(unit))
    start = time.process_time()
    assert decode_page(body).text
    assert time.process_time() - start < 5
