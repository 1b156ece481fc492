"""What is inside a page's content stays, however its paragraphs end and however long it is."""

import numpy as np
import pytest
from turbohtml import parse

from tests.page.test_main_text import FOOTER, MENU, STORIES, STORY, paragraphs, read
from titlespider.page.main.blocks import split_blocks
from titlespider.page.main.features import describe
from titlespider.page.main.hints import Hints
from titlespider.page.main.words import Words

ENDINGS = ["", ".[3]", "<sup><a href=#n>[3]</a></sup>", " (Almanac 2020)", " 🌊", ":", "…"]
NO_HINTS = Hints("", "", "")


def article(middle, lines=STORY):
    text = f"<h1>Ferry</h1>{paragraphs(lines)}{middle}{paragraphs(lines[::-1])}"
    return f"<nav>{MENU}</nav><main><article>{text}</article></main>{FOOTER}"


def features(html):
    return describe(split_blocks(parse(html).select_one("body")), NO_HINTS)


@pytest.mark.parametrize("lines", STORIES.values(), ids=STORIES)
def test_no_ending_costs_a_paragraph(lines):
    for ending in ENDINGS:
        entries = [f"{n}. {lines[n % 3].rstrip('.。')}" for n in range(40)]
        text = read(article(paragraphs(entry + ending for entry in entries), lines))
        assert [entry for entry in entries if entry not in text] == [], ending


def test_the_signs_that_end_a_paragraph_are_not_seen():
    plain, *others = (
        features(f"<p>Home<p>{STORY[0][:-1]}{ending}") for ending in (".", "]", "🌊", "3", ",")
    )
    for other in others:
        np.testing.assert_equal(other.blocks, plain.blocks)
        np.testing.assert_equal(other.clues, plain.clues)


def test_wide_and_native_signs_are_the_usual_ones():
    assert Words.of(["：（｜。、【"]).numbers.tolist() == Words.of([":(|.,["]).numbers.tolist()


@pytest.mark.parametrize("count", [3, 60, 3000])
def test_a_reference_of_any_length_is_whole(count):
    entries = [(f"ferry.option{n}", STORY[n % 3], f"set {n}") for n in range(count)]
    html = "".join(f"<dt>{term}<dd><p>{text}<pre>{code}</pre>" for term, text, code in entries)
    wanted = "\n".join(line for entry in entries for line in entry)
    assert wanted in read(article(f"<dl>{html}</dl>"))


def test_a_manual_keeps_its_boxes_and_its_table_of_contents():
    contents = "".join(f"<li><a href=part{n}.html>4.{n}. Crossings</a>" for n in range(5))
    text = read(
        "<div class=navheader><a href=3.html>Prev</a> <a href=5.html>Next</a></div>"
        f"<div class=chapter><h1>4. Ferries</h1><ul class=toc>{contents}</ul>{paragraphs(STORY)}"
        f"<div class=sidebar><p>Going further<p>{STORY[0]} Pilots disagree.</div></div>"
    )
    assert "4.0. Crossings" in text and "4.4. Crossings" in text and "Pilots disagree." in text
    assert "Prev" not in text


@pytest.mark.parametrize(
    "clutter",
    [
        "<div class=share-buttons><a href=/f>Share on Facebook</a> <a href=/t>Tweet</a></div>",
        "<aside><h3>Related</h3><ul><li><a href=/a>Storm closes pier</a></ul></aside>",
        "<div class=newsletter><h3>Subscribe to our newsletter</h3><p>Get the latest stories in "
        "your inbox every morning.<form><input><button>Sign up</button></form></div>",
    ],
)
def test_clutter_inside_the_content_still_goes(clutter):
    text = read(article(clutter))
    assert text.removeprefix("Ferry\n").splitlines() == STORY + STORY[::-1]


@pytest.mark.usefixtures("only_the_story_scores")
@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<div class=highlight-python><div><pre>x = 1</pre></div></div>", "```python\nx = 1\n```"),
        ("<div class='admonition warning'><p>Warning<p>Never moor</div>", "> Never moor"),
        ("<table><tr><th>Day<th>Time<tr><td><td><p>9:00</table>", "| | 9:00 |"),
        (f"<table><tr><td>Day<td>Time<tr><td>{STORY[0]}<td></table>", "| Day | Time |"),
        (f"<dl><dt>Timetable<dd>{STORY[0]}</dl>", "Timetable"),
        ("<h2>4.2. Fares</h2>", "## 4.2. Fares"),
        (r"<p><math display=block alttext='\pi^2'><mi>π</mi></math>", r"$$\pi^2$$"),
    ],
)
def test_structure_inside_the_content_is_never_cut(html, markdown):
    assert markdown in read(article(html), "markdown")
    assert markdown not in read(f"{article('')}<aside>{html.replace(STORY[0], 'x')}", "markdown")


@pytest.mark.usefixtures("only_the_story_scores")
def test_an_image_outlives_its_caption():
    figure = "<div><figure><img alt='The pier'><figcaption><a href=/>Photo</a></figure></div>"
    text = read(article(figure), "markdown")
    assert f"{STORY[2]}\n\nThe pier\n\n{STORY[2]}" in text


@pytest.mark.usefixtures("only_the_story_scores")
@pytest.mark.parametrize("mode", ["main", "markdown"])
@pytest.mark.parametrize(
    "html",
    [
        "<pre>Moor 512</pre>",
        "<div><p><code>Moor 512</code></div>",
        "<table><tr><th>Syntax<td>Moor 512</table>",
        "<div class=warning>Moor 512</div>",
    ],
)
def test_short_sections_around_the_content_keep_their_structure(html, mode):
    content = f"<div>{paragraphs(STORY * 5)}</div>"
    last = read(f"{content}<div><h2>Berths</h2><p>{STORY[0]}</p>{html}</div><p>Languages", mode)
    assert "Berths" in last and "Moor 512" in last and "Languages" not in last
    first = read(f"<div><h1>Ferry</h1><p>Languages</p>{html}</div>{content}", mode)
    assert "Moor 512" in first and "Languages" not in first
    sidebar = f"<h1><a href=/>Harbour Press</a></h1><div>{html}</div>{content}"
    assert "Moor 512" not in read(sidebar, mode)


def man_page(opening):
    sections = "".join(f"<h2>PART {n}</h2><div>{paragraphs(STORY)}</div>" for n in range(4))
    return f"<div id=header><h1>moor(1) Manual Page</h1>{opening}</div><div>{sections}</div>"


@pytest.mark.parametrize("summary", ["Tie up", "Write down where a boat lies", "係留する"])
def test_a_man_page_keeps_its_name_line(summary):
    html = man_page(f"<h2>NAME</h2><div><p>moor - {summary}</div>")
    assert f"NAME\nmoor - {summary}\nPART 0" in read(html)
    assert read(html, "markdown").startswith(
        f"# moor(1) Manual Page\n\n## NAME\n\nmoor - {summary}"
    )


@pytest.mark.usefixtures("only_the_story_scores")
@pytest.mark.parametrize(
    ("opening", "stays"),
    [
        ("<h2>NAME</h2><p>Ann", True),
        ("<p>By Ann", False),
        ("<h4>Written by</h4><p>Ann", False),
        ("<h2>Contents</h2><p><a href=#a>Ann</a>", False),
        ("<h2>Islanders get their evening boat after four long years</h2><p>By Ann", False),
    ],
)
def test_only_a_section_like_the_others_stays_under_the_headline(opening, stays):
    assert ("Ann" in read(man_page(opening))) == stays


@pytest.mark.usefixtures("only_the_story_scores")
@pytest.mark.parametrize(
    ("html", "lines"),
    [
        (
            "<aside><p>Further reading<p>You may also like to hear what the harbour board said:"
            f"<ul><li>{STORY[0]}</ul></aside>",
            ["Further reading", "You may also like to hear what the harbour board said:", STORY[0]],
        ),
        ("<p>Example:<pre>moor</pre>", ["Example:", "moor"]),
        ("<p>Share this:", []),
        ("<div><p>Follow us<p>Tell all your friends and neighbours about this story:</div>", []),
        ("<aside>Advertisement</aside>", []),
    ],
)
def test_what_introduces_kept_text_stays(html, lines):
    assert read(article(html)).splitlines() == STORY + lines + STORY[::-1]


@pytest.mark.usefixtures("only_the_story_scores")
def test_hidden_data_is_not_code():
    assert "slot" not in read(article("<pre hidden>{slot: 1}</pre>"))
