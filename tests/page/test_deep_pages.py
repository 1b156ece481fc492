"""Pages that nest deeper than the parser's 512 levels."""

from itertools import count, islice
from types import SimpleNamespace

import pytest

from titlespider import read_page
from titlespider.page import deep

END = (
    "<h1>Tides</h1><script>var hidden</script><style>p {}</style><svg><text>icon</text></svg>"
    "<main><ul><li><a href=/a>high</a><li><b>low</b></ul></main>"
)
SHADOW = "<x-a><template shadowRootMode=open>{}<slot></slot></template>light</x-a>"


def read(html, **options):
    return read_page(f"<title>T</title>{html}".encode(), "text/html", "http://a.test/", **options)


@pytest.mark.parametrize("unclosed", ["<font>", "<div>", "<div><span>", "<table><tr><td>"])
@pytest.mark.parametrize("lines", [600, 17_000])
def test_unclosed_tags_cost_a_page_nothing_else(unclosed, lines):
    html = f"{unclosed}a<br>" * lines + END
    page = read(html)
    assert (page.title, page.h1) == ("T", "Tides")
    assert page.text == "a\n" * lines + "Tides\nhigh\nlow"
    markdown = read(html, text="markdown", select="main").text
    assert markdown == "- [high](http://a.test/a)\n- **low**"


def test_a_page_that_nests_all_kinds_of_tag_keeps_its_text():
    nest = "".join(f"<x{n}>" for n in range(600))
    page = read(f"{nest}<script>'<p>'</script><div>a<i>b</i></div><td>c<td>d" + "<br>e" * 17_000)
    assert (page.title, page.text) == ("T", "ab\nc d" + "\ne" * 17_000)


@pytest.mark.parametrize(
    "start", ["<h1><div>" * 300, "<template>" * 300, SHADOW.format("<div>" * 600 + "<br>" * 300)]
)
def test_no_tree_with_a_long_run_past_the_limit_is_built(start):
    document = deep.parse_any_depth(start + "<br>" * 17_000)
    assert max(len([*node.ancestors]) for node in document.descendants) < 50


def test_a_page_of_many_tags_keeps_its_shadow_roots():
    assert read(SHADOW.format("dark ") + "<p>a" * 17_000).text.startswith("dark light\na\n")


@pytest.mark.parametrize("start", ["", "<font>" * 600])
def test_a_slow_machine_gets_the_same_row(monkeypatch, start):
    html = start + "<p>word" * 17_000 + END
    expected = read(html)
    monkeypatch.setattr(deep, "time", SimpleNamespace(thread_time=count().__next__))
    assert read(html) == expected
    assert expected.h1 == "Tides"


def parsed_depths(monkeypatch):
    """Collects the depth of every tree that the parser builds with nothing to stop it."""
    depths, parse = [], deep.parse

    def measured(text, **options):
        document = parse(text, **options)
        nodes = islice(document.descendants, 0, None, 100)
        depths.append(max(len([*node.ancestors]) for node in nodes))
        return document

    monkeypatch.setattr(deep, "parse", measured)
    return depths


@pytest.mark.parametrize("stride", [97, 128, 397])
def test_tags_cannot_be_kept_out_of_the_sample(monkeypatch, stride):
    depths = parsed_depths(monkeypatch)
    start = "x" + "<div>" * (stride // 5 - 1)
    later = "x" + "<br>" * (stride // 4 - 1)
    html = start.ljust(stride) * (3300 // stride) + later.ljust(stride) * (70_000 // stride)
    assert "<" not in html[::stride]
    assert read_page(html.encode(), "text/html").text.count("x") == html.count("x")
    assert max(depths, default=0) < 50


@pytest.mark.parametrize(
    "html",
    [
        # To a regular expression, the <textarea> holds the rest. To the parser it is in the script.
        "<script><!--<script></script><textarea></script>{}",
        '<br a=b=">{}">',
        # Only a parse with scripts on sees the tags.
        "<noscript><img><meta http-equiv=refresh content=0;url=/b><!--</noscript>{}-->",
    ],
)
def test_depth_cannot_be_hidden_from_the_guard(monkeypatch, html):
    depths = parsed_depths(monkeypatch)
    assert read(html.format("<div>" * 600 + "<br>" * 17_000)).outcome == "ok"
    assert max(depths, default=0) < 50


def test_a_small_page_cannot_multiply_its_tags_past_the_limit(monkeypatch):
    depths = parsed_depths(monkeypatch)
    unclosed = "".join(f"<b id={n}>" for n in range(16))
    assert read(f"<p>{unclosed}</p>" + "<div>" * 600 + "<p>x" * 5000).text == "x\n" * 4999 + "x"
    assert max(depths, default=0) < 50


@pytest.mark.parametrize(("size", "limit"), [(30_000, 4000), (250_000, 10_000), (2**21, 15_000)])
@pytest.mark.parametrize("unit", ["<br>", "<p>word"])
def test_the_tags_that_go_unguarded_grow_with_the_root_of_the_size(size, limit, unit):
    assert deep.has_many_tags((unit * (limit + 1)).ljust(size))
    assert not deep.has_many_tags((unit * limit).ljust(size))
