"""The public function."""

import random
import subprocess
import sys

import pytest

from titlespider import read_page
from titlespider.items import TextMode


def test_other_files_get_a_reason_and_no_title():
    page = read_page(b"%PDF-1.5", "Text/HTML")
    assert (page.outcome, page.content_type, page.title, page.text) == (
        "not_html",
        "text/html",
        None,
        None,
    )
    assert "PDF" in page.detail


def test_no_text_and_a_forced_encoding():
    page = read_page(
        bytearray("<title>Чай</title>Hi".encode("koi8-r")), text="none", encoding="koi8-r"
    )
    assert (page.title, page.text, page.encoding_source) == ("Чай", None, "forced")


@pytest.mark.parametrize(
    ("arguments", "error", "named"),
    [
        ({"body": "<p>"}, TypeError, "bytes"),
        ({"content_type": b"text/html"}, TypeError, "content_type"),
        ({"text": "some"}, ValueError, "all, main, markdown, none"),
        ({"encoding": "klingon"}, ValueError, "klingon"),
        ({"select": ["p"]}, TypeError, "select"),
        ({"add": "words,colour"}, ValueError, "colour"),
        ({"add": ["hops"]}, ValueError, "hops"),
        ({"add": ["title"]}, ValueError, "title"),
        ({"field": {"author": "p"}}, ValueError, "author"),
        ({"field": {"cost": "p["}, "body": b"%PDF-1.5"}, ValueError, r"p\["),
        ({"field": ["p"]}, TypeError, "field"),
    ],
)
def test_wrong_arguments_are_named(arguments, error, named):
    with pytest.raises(error, match=named):
        read_page(**{"body": b"<p>", **arguments})


def test_all_text_needs_neither_scrapy_nor_numpy():
    code = "import sys, titlespider; titlespider.read_page(b'<p>a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"scrapy", "numpy"}.isdisjoint(modules)


def test_tag_soup_never_raises_and_main_text_is_never_lost():
    rng = random.Random(5)
    tags = "a b p li ul ol td tr table caption nav pre h1 rt select option svg slot template button"
    pieces = [f"<{slash}{tag}>" for tag in tags.split() for slash in ("", "", "/")]
    pieces += ["<br>", "<a href=/x>", "<template shadowrootmode=open>", "\xad", "\0", "&nbsp;"]
    pieces += ["word ", "A longer sentence. ", "水"] * 8
    for _ in range(250):
        body = "".join(rng.choices(pieces, k=rng.randrange(40))).encode()
        texts = {
            mode: read_page(body, "text/html; charset=utf-8", text=mode).text for mode in TextMode
        }
        assert not texts["all"] or (texts["main"] and texts["markdown"]), body
        assert set(texts["main"]) <= {*texts["all"], " ", "\n"}, body
