"""The text of a whole page."""

import random

import pytest

from titlespider import read_page


def text_of(html, content_type="text/html; charset=utf-8", mode="all"):
    return read_page(html.encode(), content_type, text=mode).text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("", ""),
        ("un<b>believ</b>able<wbr>!", "unbelievable!"),
        ("<a href=/f>Facebook</a><a href=/t>Twitter</a>", "FacebookTwitter"),  # as in innerText
        ("<a href=/><h2>Card</h2><p>Teaser</p></a>After", "Card\nTeaser\nAfter"),
        ("a<center>b</center>c<form>d</form>e<hr>f<br><br>g", "a\nb\nc\nd\ne\nf\ng"),
        ("<ol><li>a<ul><li>b</ul></ol><blockquote>c</blockquote>", "a\nb\nc"),
        ("<table><caption>Fares<tr><th>Bus<td><td>2<tr><td>Tram</table>", "Fares\nBus 2\nTram"),
        ("<table><tr><td><p>a<p>b<td><table><tr><td>c<td>d</table></table>", "a\nb\nc d"),
        ("<fieldset><legend>Size</legend>S</fieldset>", "Size\nS"),
        ("<select><optgroup><option>S<option>M</select>", "S\nM"),
        ("<button>Yes</button><button>No</button>", "Yes No"),
        ("<pre>a  b\n\n  c<br>d<div>e</div>f</pre>", "a b\nc\nd\ne\nf"),
        ("<pre>a\r\nb\rc</pre>d\r\ne", "a\nb\nc\nd e"),
        ("a<svg><template shadowrootmode=open></template></svg>", "a"),
        ("Note<textarea>a\n<b></textarea>", "Note\na\n<b>"),
        ("<p hidden>Tab<details><summary>More</summary>Body</details>", "Tab\nMore\nBody"),
        ("<body><noscript><p>Plain</p></noscript>", "Plain"),
        ("<p>a <iframe><p>x</p></iframe><noembed>x</noembed><video>x</video>b", "a b"),
        ("<frameset><frame src=a><noframes>x</noframes></frameset>", ""),
        ("<p>a <svg><text>x</text></svg><datalist><option>x</datalist>b", "a b"),
        ("<ruby>水<rp>(</rp><rt>みず</rt><rp>)</rp></ruby>", "水みず"),
        ("<math><semantics><mi>π</mi><annotation>\\pi</annotation></semantics></math>", "π"),
        (
            "<x-card><template shadowrootmode=open><h2><slot name=head>x</slot></h2>"
            "<slot></slot><p><slot name=foot>End</slot></template>Body<b slot=head>Top</b>",
            "Top\nBody\nEnd",
        ),
    ],
)
def test_text(html, expected):
    assert text_of(html) == expected


def test_xhtml_may_close_any_tag_at_once():
    html = (
        "<html><head><title/><script src='a>b'/><style/></head>"
        "<body><textarea/><p>a<br/>b <![CDATA[<c>]]></p><iframe src='/'/>d</body></html>"
    )
    assert text_of(html, "application/xhtml+xml") == "a\nb <c>\nd"


def random_tree(rng, depth):
    """Markup, and its text with a bar wherever a line must end."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(
            [("ab", "ab"), ("水", "水"), (" \n", " "), ("<br>", "|"), ("<!--x-->", "")]
        )
    children = [random_tree(rng, depth - 1) for _ in range(rng.randrange(4))]
    html, text = "".join(html for html, _ in children), "".join(text for _, text in children)
    tag = rng.choice(["div", "ul", "center", "blockquote", "span", "b", "x-y", "template", "td"])
    if tag == "td":
        return f"<table><tr><td>{html}</table>", f"|{text}|"
    shown = "" if tag == "template" else text if tag in ("span", "b", "x-y") else f"|{text}|"
    return f"<{tag}>{html}</{tag}>", shown


def test_blocks_always_part_words_and_inline_tags_never_do():
    rng = random.Random(3)
    for _ in range(500):
        html, marked = random_tree(rng, 5)
        lines = (" ".join(line.split()) for line in marked.split("|"))
        assert text_of(html) == "\n".join(filter(None, lines)), html


@pytest.mark.parametrize("mode", ["all", "main", "markdown"])
@pytest.mark.parametrize(
    "start",
    [
        "<div>" * 20_000,
        "<table><tr><td>" * 2000,
        "<ul><li>" * 2000,
        "<b><p></b>" * 5000,
        "<p " + " ".join(f"a{n}" for n in range(20_000)) + ">",
        "<table><tr><td colspan=1000 rowspan=60000>" + "<tr><td><td>" * 2000,
    ],
    ids=["blocks", "tables", "lists", "misnested", "attributes", "spans"],
)
def test_extreme_shapes_keep_their_text(start, mode):
    text = text_of(start + "bottom", mode=mode)
    assert "bottom" in text
    assert len(text) < 100


def test_a_huge_page_reads_the_same_without_its_costly_tags():
    start = "<title><b>T</title><template><title>x</title>x</template><p>a<b title='>'>b</b><br>"
    reopened = "".join(f"<i id={n}>" for n in range(300))
    page = read_page((start + reopened + "<p>c" * 41_000).encode())
    assert page.title == "<b>T"
    assert page.text == "ab" + "\nc" * 41_000


def test_a_huge_page_keeps_the_formatting_that_it_closes():
    html = "<p><code class=a><span>x</span></code> <B>y</b> <i>z" + "<p>c" * 41_000
    text = read_page(html.encode(), "text/html", text="markdown", select="body").text
    assert text == "`x` **y** z" + "\n\nc" * 41_000


@pytest.mark.parametrize(("paragraphs", "last"), [(100, "*c*"), (2000, "c")])
def test_formatting_that_would_multiply_a_page_is_dropped(paragraphs, last):
    html = "<p>" + "".join(f"<i id={n}>" for n in range(20)) + "<p>c" * paragraphs
    text = read_page(html.encode(), "text/html", text="markdown", select="body").text
    assert text == "\n\n".join([last] * paragraphs)
