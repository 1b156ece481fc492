"""HTML or not, by the header and the first bytes."""

import gzip
import random

import pytest

from titlespider.page.sniff import SNIFF_BYTES, may_be_html, media_type, why_not_html


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (None, None),
        ("", None),
        ("html", None),
        ("; charset=utf-8", None),
        (' Text/HTML ; Charset="utf-8"', "text/html"),
        ("text/html charset=utf-8", "text/html"),
        ("text/plain, text/html; charset=utf-8", "text/html"),
        ("text/html, charset=utf-8", "text/html"),
        ('text/html; note="a, image/png"', "text/html"),
    ],
)
def test_media_type(header, expected):
    assert media_type(header) == expected


@pytest.mark.parametrize("header", ["application/pdf", "text/plain", "text/xml", "image/svg+xml"])
def test_a_specific_type_is_believed_without_the_body(header):
    assert not may_be_html(header)
    assert header in why_not_html(header, b"")
    assert why_not_html(header, b"<!doctype html><title>T</title>")


@pytest.mark.parametrize("header", [None, "nonsense", "application/octet-stream", "text/html"])
@pytest.mark.parametrize(
    "body",
    [
        b"\n\n<!DOCTYPE HTML>",
        b"<TITLE>Old</TITLE>",
        b"\xef\xbb\xbf<p>Hello",
        b"<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'>",
        b"Warning: division by zero<br />",
        b"<!--" + b"licence " * 500,
        "<html><p>Привет".encode("utf-16"),
        "<html><p>Привет".encode("utf-16-be"),
    ],
)
def test_html_is_recognised_under_a_vague_type(header, body):
    assert may_be_html(header)
    assert why_not_html(header, body) is None


@pytest.mark.parametrize("header", [None, "text/html"])
@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"\r\n%PDF-1.7 <html>", "PDF"),
        (b"\xff\xd8\xff\xe0", "image"),
        (b"PK\x03\x04", "ZIP"),
        (gzip.compress(b"<html>", mtime=0), "compressed"),
        (b"\0\0\0\x18ftypmp42", "video"),
        (b'[{"html": "<p>Hi</p>"}]', "JSON"),
        (b'<?xml version="1.0"?><!-- x --><rss><title>Feed</title>', "feed"),
        (b'<?xml version="1.0"?><svg><title>Logo</title>', "image"),
        (bytes(range(256)) * 2, "binary"),
    ],
)
def test_other_formats_are_named_whatever_the_label(header, body, named):
    assert named in why_not_html(header, body)


@pytest.mark.parametrize(
    "body", [b"", b"OK", b"BMW parts", b"ID3 tags", b"{{ name }}", b"<svg/>Hi", b"[1] Note"]
)
def test_bare_text_is_html_only_if_labelled_so(body):
    assert why_not_html("text/html", body) is None
    assert why_not_html(None, body)


def test_only_the_first_bytes_decide():
    rng = random.Random(1)
    starts = [b"", b"<p>", b"<?xml ", b"\xff\xfe", b"<!--", b'{"', b"\0<"]
    for _ in range(300):
        start = (rng.choice(starts) + rng.randbytes(rng.randrange(40))).ljust(SNIFF_BYTES)
        header = rng.choice([None, "text/html"])
        assert why_not_html(header, start + b"<html>\x01" * 99) == why_not_html(header, start)


def test_random_bytes_are_never_html():
    rng = random.Random(2)
    assert all(why_not_html("text/html", rng.randbytes(SNIFF_BYTES)) for _ in range(100))
