"""The whitespace rules."""

import random
import sys
import unicodedata

import pytest

from titlespider.items import TextMode
from titlespider.page.whitespace import clean_fields, clean_line, clean_markdown, clean_text

PIECES = [*"ab水é  \n\n\t\r\x00\x1c\x85\xa0\xad\u2028\u3000\u200b\u200d\ufeff\ud800", "```", "- "]


def samples():
    rng = random.Random(4)
    return ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(2000)]


def test_fields_are_cleaned_and_blank_metadata_is_none():
    row = {"title": " a\u2003\n b\x07", "h1": "\xa0", "text": " co\xadop \n\n x\ud800", "url": " u"}
    clean_fields(row, TextMode.ALL)
    assert row == {"title": "a b", "h1": None, "text": "coop\nx", "url": " u"}


@pytest.mark.parametrize("text", ["می\u200cخواهم", "👩\u200d🔬", "ภาษา\u200bไทย"])
def test_joiners_stay(text):
    assert clean_line(text) == clean_text(text) == clean_markdown(text) == text


def test_every_space_and_control_character_is_known():
    for character in map(chr, range(min(sys.maxunicode, 0x3100))):
        category = unicodedata.category(character)
        if category.startswith("Z"):
            assert clean_text(f"a{character}b") == "a b"
        elif category == "Cc" and character != "\n":
            assert clean_text(f"a{character}b") in ("a b", "ab")


def test_markdown_keeps_its_layout():
    text = "- a\xa0 b  \n  c\n  - d\n\n\n\n```\nif  x:\n\n\n\ty\n```\n\ne  f \n"
    assert clean_markdown(text) == "- a b  \n  c\n  - d\n\n```\nif  x:\n\n\n\ty\n```\n\ne f"


@pytest.mark.parametrize("clean", [clean_line, clean_text, clean_markdown])
def test_cleaning_twice_changes_nothing_and_leaves_valid_unicode(clean):
    for text in samples():
        once = clean(text)
        assert clean(once).encode() == once.encode(), repr(text)


def test_text_is_its_lines_cleaned_one_by_one():
    for text in samples():
        assert clean_text(text) == "\n".join(filter(None, map(clean_line, text.split("\n"))))
