"""Main text, on small pages of the kinds that the model must always get right."""

import pytest

from titlespider import read_page

MENU = "<ul><li><a href=/>Home</a><li><a href=/news>News</a><li><a href=/about>About us</a></ul>"
FOOTER = "<footer><p>© Harbour Press. All rights reserved.</p><a href=/p>Privacy</a></footer>"
STORIES = {
    "English": [
        "The ferry to the islands will run twice a day from March, the harbour board said.",
        "Islanders have asked for an evening crossing since the old boat was sold, four years ago.",
        "Fares stay the same, although bicycles will need a ticket of their own in summer.",
    ],
    "Russian": [
        "С марта паром будет ходить на острова дважды в день, сообщили в управлении порта.",
        "Жители просили о вечернем рейсе с тех пор, как четыре года назад продали старое судно.",
        "Цены не изменятся, но летом для велосипеда понадобится отдельный билет.",
    ],
    "Chinese": [
        "港务局表示，从三月起，开往各岛的渡轮每天将有两班。",
        "自从四年前旧船出售以来，岛上居民一直要求增开晚间航班。",
        "票价保持不变，但是夏季携带自行车需要另外购票。",
    ],
    "Thai": [
        "การท่าเรือแจ้งว่าตั้งแต่เดือนมีนาคม เรือข้ามฟากไปยังเกาะจะให้บริการวันละสองเที่ยว",
        "ชาวเกาะขอให้เพิ่มเที่ยวเย็นมาตั้งแต่เรือลำเก่าถูกขายไปเมื่อสี่ปีก่อน",
        "ค่าโดยสารยังคงเท่าเดิม แต่ในฤดูร้อนจักรยานต้องซื้อตั๋วแยกต่างหาก",
    ],
}
STORY = STORIES["English"]


def read(html, mode="main"):
    return read_page(html.encode(), "text/html; charset=utf-8", "https://e.org/a/", mode).text


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


@pytest.mark.parametrize("lines", STORIES.values(), ids=STORIES)
def test_an_article_in_any_script_loses_its_surroundings(lines):
    banner = "<div class=cookie-notice>We use cookies. <button>Accept</button></div>"
    html = f"<header>{MENU}</header>{banner}<div>{paragraphs(lines)}</div>{FOOTER}"
    assert read(html).splitlines() == lines


def test_comments_and_teasers_do_not_join_a_short_article():
    comments = "".join(
        f"<li class=comment><b>reader{n}</b><p>About time too, I have waited {n} years for this."
        for n in range(8)
    )
    teasers = "".join(
        f"<li><a href=/{n}>Another story from the coast, part {n}</a>" for n in range(4)
    )
    text = read(
        f"<article><h1>Ferry</h1>{paragraphs(STORY)}</article><aside><ul>{teasers}</ul></aside>"
        f"<section id=comments><h3>8 Comments</h3><ol>{comments}</ol></section>{FOOTER}"
    )
    assert [line for line in text.splitlines() if line != "Ferry"] == STORY


def test_every_post_of_a_forum_thread_is_content():
    posts = "".join(
        f"<div class='post message'><a class=username href=/u>user</a><div class=post-body>{line}"
        "</div><a href=/reply>Reply</a></div>"
        for line in STORY
    )
    text = read(f"<nav>{MENU}</nav><h1>Ferry times?</h1><div class=thread>{posts}</div>{FOOTER}")
    assert set(STORY) <= set(text.splitlines())
    assert "Privacy" not in text


def test_markdown_has_the_headline_and_the_structure():
    html = (
        f"<nav>{MENU}</nav><main><h1>Ferry</h1><p>{STORY[0]}<h2>Booking</h2>"
        "<ul><li>Choose a day<li>Pay at <a href=desk>the desk</a> or on board</ul>"
        "<table><tr><th>Day<th>Time<tr><td>Monday<td>9:00</table>"
        f"<pre>book --day monday\n  --seats 2</pre><p>{STORY[1]}</main>{FOOTER}"
    )
    assert read(html, "markdown") == (
        f"# Ferry\n\n{STORY[0]}\n\n## Booking\n\n"
        "- Choose a day\n- Pay at [the desk](https://e.org/a/desk) or on board\n\n"
        "| Day | Time |\n| --- | --- |\n| Monday | 9:00 |\n\n"
        f"```\nbook --day monday\n  --seats 2\n```\n\n{STORY[1]}"
    )


@pytest.mark.parametrize(
    "html", ["Hi", "\u200b<div>*</div>", f"&shy;<nav>{MENU}</nav>", FOOTER, MENU]
)
def test_a_page_with_any_text_gives_some(html):
    assert read(html)


def test_an_unclosed_menu_does_not_take_the_article_with_it():
    assert STORY[1] in read(f"<p>Hello</p><nav>{MENU}<div>{paragraphs(STORY)}")


def test_ruby_readings_do_not_split_words():
    assert read("<p><ruby>図<rt>と</rt>書<rt>しょ</rt></ruby>館") == "図書館"
