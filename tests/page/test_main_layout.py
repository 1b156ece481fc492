"""The arrays that main text works on, against a plain walk of the same seeded trees."""

import random

import pytest
from turbohtml import Element, Text, parse

from titlespider import read_page
from titlespider.page.main import blocks
from titlespider.page.main.words import Words
from titlespider.page.text import BLOCKS

PIECES = [
    *(f"<{tag}>" for tag in ("div", "p", "li", "ul", "a", "span", "b", "h2", "img", "x-y", "pre")),
    *(f"</{tag}>" for tag in ("div", "p", "ul", "a", "span", "h2", "pre")),
    *("word", "Two words.", " ", "\n", "\u2061", "\u200b", "字", "😀", "<!--note-->", "<br>"),
]


def random_html(seed):
    return "<body>" + "".join(random.Random(seed).choices(PIECES, k=seed % 80 + 1))


def nearest_block(node):
    return next(each for each in node.ancestors if each.tag in {*BLOCKS, "body"})


@pytest.mark.parametrize("start", range(0, 400, 100))
def test_a_layout_agrees_with_the_tree(start):
    for seed in range(start, start + 100):
        body = parse(random_html(seed) + "end").select_one("body")
        layout = blocks.split_blocks(body)
        holders = list(map(nearest_block, layout.texts))
        for n, text in enumerate(layout.texts):
            assert type(text) is Text and text.data.strip() == layout.strings[n]
            assert layout.linked[n] == (text.parent.closest("a") is not None)
            assert layout.lines[layout.blocks[n]] == blocks.TAGS[holders[n].tag]
            if n:
                assert layout.blocks[n] - layout.blocks[n - 1] == (holders[n] != holders[n - 1])
        assert layout.elements[1:] == [each for each in body.descendants if type(each) is Element]
        for element, first, stop in zip(layout.elements, layout.firsts, layout.stops, strict=True):
            inside = [text for text in layout.texts if element in list(text.ancestors)]
            assert layout.texts[first:stop] == inside


def test_any_tree_with_text_gives_some_of_that_text():
    for seed in range(400):
        body = random_html(seed).encode()
        everything, main = (read_page(body, "text/html", text=m).text for m in ("all", "main"))
        assert bool(main) == bool(everything)
        remaining = iter(everything)
        assert all(character in remaining for character in "".join(main.split()))


def test_text_past_the_limit_is_kept(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_NODES", 40)
    story = "<p>The ferry to the islands will run twice a day from March, the board said.</p>" * 4
    links = "<p><a href=/>Share</a></p>" * 20
    html = f"<article>{story}</article><div class=sidebar>{links}<p>The last line</div>"
    assert read_page(html.encode(), text="main").text.endswith("The last line")


def test_words():
    words = Words.of(["mainNav  MAIN-nav", "", "12 €, 34 東京", "Éte ETÉ éte"])
    assert words.owners.tolist() == [0] * 5 + [2] * 6 + [3] * 3
    assert words.sizes.tolist() == [4, 3, 4, 1, 3, 2, 1, 1, 2, 2, 2, 3, 3, 3]
    numbers = words.numbers.tolist()
    assert list(map(numbers.index, numbers)) == [0, 1, 0, 3, 1, 5, 6, 7, 5, 9, 10, 11, 12, 11]
