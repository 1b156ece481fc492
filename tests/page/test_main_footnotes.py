"""A footnote stays if the main text refers to it, wherever it stands and however it scores."""

import pytest

from tests.page.test_main_text import FOOTER, STORY, paragraphs, read

NOTE = "Weather permitting."
MARK = "<sup><a href=#n1>1</a></sup>"

pytestmark = pytest.mark.usefixtures("only_the_story_scores")


def page(mark, after, before=""):
    return f"{before}<article><p>{STORY[0]}{mark}{paragraphs(STORY[1:])}</article>{after}{FOOTER}"


@pytest.mark.parametrize("mode", ["main", "markdown"])
@pytest.mark.parametrize(
    ("mark", "note"),
    [
        (MARK, f"<ol><li id=n1>{NOTE}<li id=n2>Uncited</ol>"),
        (
            "<a href=#n1><span>[</span>1<span>]</span></a>",
            f"<aside id=n1 role=note><span>[1]</span><p>First.<p>{NOTE}</aside>",
        ),
        ("<a href=#n1>12</a>", f"<dl><dt id=n1>12<dd>{NOTE}<dt>13<dd>Uncited</dl>"),
        ("<a href=#n1>†</a>", f"<p><a name=n1></a>{NOTE}<p>Uncited"),
        ("<a href=/a/#n1>(a)</a>", f"<p><a id=n1 href=#r>a</a> {NOTE}<p>Uncited"),
        ("<a href=#n%C3%A9>[note 3]</a>", f"<p id=né>{NOTE}"),
    ],
)
def test_a_cited_note_stays(mark, note, mode):
    text = read(page(mark, note), mode)
    assert NOTE in text and "Uncited" not in text and "rights reserved" not in text


def test_notes_keep_their_heading_and_labels():
    notes = f"<h2>Notes</h2><aside id=n1><span>[1]</span><p>{NOTE}</aside>"
    assert read(page(MARK + notes, "")).splitlines()[1:4] == ["Notes", "[1]", NOTE]


@pytest.mark.parametrize(
    "html",
    [
        page("<a href=#n1>Subscribe</a>", f"<p id=n1>{NOTE}"),
        page("", f"<p>Advertisement{MARK}<p id=n1>{NOTE}"),
        page(MARK, "", before=f"<p id=n1>{NOTE}</p>"),
        page(MARK, f"<div id=n1><h3>1 reply</h3><p>{NOTE}</div>"),
        page(MARK, f"<div id=n1>{paragraphs([NOTE] * 20)}</div>"),
        page("<a href=#>1</a>", f"<p id=''>{NOTE}"),
    ],
    ids=["no mark", "cited by clutter", "above", "a section", "too long", "no name"],
)
def test_other_targets_go(html):
    assert NOTE not in read(html)


@pytest.mark.parametrize("end", ["", "<a name=n1></a>", "<p id=n1>1"])
def test_a_note_may_be_missing_or_empty(end):
    assert read(f"<p>Menu<p>{STORY[0]}{MARK}<p>{STORY[1]}</p>{end}").startswith(STORY[0])
