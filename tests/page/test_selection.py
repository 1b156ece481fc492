"""`select` and `drop`."""

import pytest

from titlespider import read_page

PROSE = "The harbour office has measured the tide at the north pier every hour since 1931."
PAGE = (
    "<title>Tides</title><nav><a href=/>Home</a><a href=/news>News</a></nav>"
    f"<main><h1>Tides</h1><p>{PROSE}<div class=ad><p>Buy boats</div>"
    "<ol><li>Ebb <b class=height>1</b><li>Flow <b class=height>4</b></ol></main>"
    "<script></script><footer>Quay Street</footer>"
)


def read(html=PAGE, **options):
    return read_page(html.encode(), "text/html", "https://e.org/", **options)


@pytest.mark.parametrize("mode", ["all", "main"])
@pytest.mark.parametrize(
    ("select", "drop", "expected"),
    [
        ("footer, h1", None, "Tides\nQuay Street"),
        (".height", None, "1\n4"),
        ("ol, li, b", None, "Ebb 1\nFlow 4"),
        ("main p", ".ad", PROSE),
        ("li", "b", "Ebb\nFlow"),
        ("script + footer", None, "Quay Street"),
        ("html", "main, nav", "Quay Street"),
        ("h1", "h1", ""),
        ("h1", "html", ""),
    ],
)
def test_the_text_is_what_is_selected_less_what_is_dropped(select, drop, expected, mode):
    page = read(text=mode, select=select, drop=drop)
    assert (page.text, page.notes) == (expected, [])
    assert (page.title, page.h1) == ("Tides", "Tides")


@pytest.mark.parametrize("mode", ["all", "main", "markdown"])
@pytest.mark.parametrize("select", ["#absent", "title", "script"])
def test_a_page_without_a_visible_match_is_read_as_usual_and_noted(select, mode):
    page = read(text=mode, select=select, drop="h1")
    assert page.notes == ["select_missed"]
    assert page.text == read(text=mode, drop="h1").text
    assert PROSE in page.text
    assert "Tides" not in page.text


def test_the_body_as_markdown_is_the_whole_page():
    assert read(text="markdown", select="body").text == (
        f"[Home](https://e.org/) [News](https://e.org/news)\n\n# Tides\n\n{PROSE}\n\nBuy boats\n\n"
        "1. Ebb **1**\n2. Flow **4**\n\nQuay Street"
    )


@pytest.mark.parametrize(
    ("html", "select", "expected"),
    [
        (PAGE, "li", "1. Ebb **1**\n2. Flow **4**"),
        (PAGE, ".height", "**1**\n\n**4**"),
        (
            "<table><tr><th>a<th>b<tr><td>c<td>d</table>",
            "tr",
            "| a | b |\n| --- | --- |\n| c | d |",
        ),
        ("<div class=language-c><pre><code>a\n b</code></pre></div>", "code", "```c\na\n b\n```"),
        ("<blockquote><div class=note><p>a</div></blockquote>", "p", "a"),
    ],
)
def test_markdown_keeps_the_list_table_or_code_block_around_a_match(html, select, expected):
    assert read(html, text="markdown", select=select).text == expected


def test_what_is_dropped_still_parts_the_words_around_it():
    html = "a<div>x</div>b<br>c<img alt=x>d"
    assert read(html, text="markdown", select="body", drop="div,br,img").text == "a\n\nb c d"


@pytest.mark.parametrize("name", ["select", "drop"])
@pytest.mark.parametrize("selector", ["p::text", "//p", "p,", " "])
def test_bad_css_is_refused_by_name(name, selector):
    with pytest.raises(ValueError, match=f"^{name} must be CSS"):
        read(**{name: selector})
