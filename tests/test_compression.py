"""Compressed bodies, sound and damaged."""

import gzip
import random

import brotli
import pytest

from titlespider.downloads.compression import Body, decompress

PAGE = b"<p>" + bytes(random.Random(0).choices(b"abc ", k=3000))
PACKED = gzip.compress(PAGE)


def undone(data, coding=b"gzip", limit=10**6):
    return decompress(Body(data, whole=True), [coding], limit)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (PACKED, PAGE),
        (PACKED + gzip.compress(b"more"), PAGE + b"more"),
        (gzip.compress(b"<p>") + PACKED, b"<p>" + PAGE),
        (PACKED + b"\0\0\0\0", PAGE),
        (PACKED[:-4] + (10).to_bytes(4, "little"), PAGE),
    ],
    ids=["sound", "short second member", "long second member", "padded", "false size"],
)
def test_gzip_gives_the_page_whatever_size_its_last_bytes_state(data, expected):
    assert undone(data) == (expected, True)


def test_gzip_stops_at_the_limit():
    assert undone(PACKED, limit=len(PAGE)) == (PAGE, True)
    assert undone(PACKED, limit=100) == (PAGE[:100], False)


@pytest.mark.parametrize(
    ("coding", "packed"), [(b"gzip", PACKED), (b"br", brotli.compress(PAGE))], ids=["gzip", "br"]
)
def test_damage_anywhere_raises_nothing_and_stays_within_the_limit(coding, packed):
    for place in range(200):
        damaged = packed[:place] + bytes([packed[place] ^ 0xFF]) + packed[place + 1 :]
        assert len(undone(damaged, coding, limit=4000).data) <= 4000
