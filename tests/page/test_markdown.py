"""Markdown, apart from the choice of what goes into it."""

import pytest

from titlespider import read_page

CODE = "```\nlow = 3\nhigh = 9\n```"
PROSE = "The harbour office has measured the tide at the north pier every hour since 1931."


def markdown(html, select="body"):
    body = f"<body>{html}".encode()
    url = "https://e.org/a/page"
    return read_page(body, "text/html; charset=utf-8", url, "markdown", select=select).text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>Use<a href=#use>¶</a></h2><p>Run <code>a_b</code>", "## Use\n\nRun `a_b`"),
        ("<h2>4.2.&nbsp;<b>Tides</b></h2>", "## 4.2. Tides"),
        ("<ol><li>a<ul><li>b<li><img src=x></ul><li>c</ol>", "1. a\n   - b\n2. c"),
        ("<center>a</center><form>b<br>c<br> <br>d</form>", "a\n\nb  \nc\n\nd"),
        ("<p style='white-space: pre-wrap'>a\nb <i>c</i>\n\nd", "a  \nb *c*\n\nd"),
        ("<button>Yes</button><button>No</button>", "Yes No"),
        ("<dl><dt>f(<em>x</em>)<dd>Doubles.<dt><p>g</p></dl>", "**f(x)**\n\nDoubles.\n\n**g**"),
        ("<details><summary>Why?</summary>Tides.</details>", "**Why?**\n\nTides."),
        (
            "<div class='admonition x'><p class=admonition-title>Mind the weir<p>Never moor</div>",
            "> **Mind the weir**\n>\n> Never moor",
        ),
        (
            "<div class=admonitionblock><table><tr><td><div>Note</div><td>Ebb</table></div>",
            "> **Note**\n>\n> Ebb",
        ),
        ("<div class=warning><p>Never moor</div>", "> Never moor"),
        ("<ul><li><input type=checkbox checked> [done]</ul>", "- [x] [done]"),
    ],
)
def test_blocks(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<a href=../b title=t>B</a> <a href=javascript:go()>C</a>", "[B](https://e.org/b) C"),
        ("<a href='java&#1;script:go()'>C</a> <a href='\x01data:,x'>D</a>", "C D"),
        ("<a href=/c><p>New<h3>Card</h3></a>", "New\n\n### [Card](https://e.org/c)"),
        ("<a href=/c><div>Card</div><p>Text</p></a>", "[Card](https://e.org/c)\n\nText"),
        ("<a href='/a b|c'>[1]</a>", "[\\[1\\]](https://e.org/a%20b%7Cc)"),
        ("<a href=/f><code style='white-space:pre'>f</code></a>", "[`f`](https://e.org/f)"),
        ("<code><a href=/f>f()</a></code>", "[`f()`](https://e.org/f)"),
        ("<b>a </b><i>b</i> <b><i>c</i></b> <del>d</del>", "**a** *b* ***c*** ~~d~~"),
        ("<b>a</b><strong>b<br></strong>c <code>d</code><tt>e</tt>", "**ab**  \nc `de`"),
        ("<p><b>Note:</b>text<p><b>→</b> <b>Next</b>", "Note:text\n\n**→** **Next**"),
        ("See<img src=a alt='A  map'>.<noscript><img alt='A map'></noscript>", "See A map ."),
        ("<figure><img alt=Pier><figcaption>Pier</figcaption></figure>", "Pier"),
    ],
)
def test_inline_markup(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "text",
    [
        "high_water_mark",
        "_private_name",
        "0.72 lbs",
        "--merge",
        "#2 takes ~5 s",
        "$$-$$",
        "2 * 3 ~ 6",
        "As shown.[3] [-a [-b]]",
        r"C:\tides",
        "$5 or $6",
    ],
)
def test_no_needless_escapes(text):
    assert markdown(text) == text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("&lt;&shy;script&gt;", "\\<script>"),
        ("[a](b) *c* __d__", "[a\\](b) \\*c\\* \\_\\_d\\_\\_"),
        ("a | b<br>| - | - |", "a | b  \n\\| - | - |"),
        (r"\(\frac{a}{b} &lt;img src=x> [a](b)\)", r"$\frac{a}{b} < img src=x> [a] (b)$"),
    ],
)
def test_markup_that_was_text(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (r"So \(h_1 = \frac{1}{2}\) or \(x\).", r"So $h_1 = \frac{1}{2}$ or $x$."),
        (r"\[ \{a\}_{n} \\ b \] $\alpha_{i}$", r"$$\{a\}_{n} \\ b$$ $\alpha_{i}$"),
        (r"Match \(.*\) or <code>\(x\)</code>", r"Match \\(.\*\\) or `\(x\)`"),
        (r"<img class=latex alt='x_{1}'>", "$x_{1}$"),
        (r"a<math display=block alttext='\|x\|_{2}'><mi>x</mi></math>", "a\n\n$$\\|x\\|_{2}$$"),
    ],
)
def test_tex_is_written_as_it_stands(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<pre>\n\nlow = 3<br>high = 9\n</pre>",
        "<pre><div>low = 3<br></div>high = 9</pre>",
        "<code><pre>low = 3\nhigh = 9</pre></code>",
        "<code>low = 3<br>high = 9</code>",
        "<pre><span class=line>low = 3</span><span class=line>high = 9</span></pre>",
        "<pre><span class=line>low = 3</span>\n<span class=line>high = 9</span></pre>",
        "<pre><span class=linenos> 9</span>low = 3\n<span class=ln>10</span>high = 9</pre>",
        "<table><tr><td><pre>1\n2</pre><td><pre>low = 3\nhigh = 9</pre></table>",
        "<table><tr><td class=blob-num>1<td>low = 3</td> <tr><td class=blob-num><td>high = 9",
        "<table><tr><td class=gutter><div>1</div><td><div>low = 3</div><div>high = 9</div>",
        "<pre><div><span>1</span><div>low = 3</div></div><div><span>2</span><div>high = 9",
        "<pre><button>Run</button><code>low = 3\nhigh = 9</code></pre>",
        "<div><span class=copy-btn>Copy code</span></div> <div><pre>low = 3\nhigh = 9</pre></div>",
    ],
)
def test_code_has_its_lines_and_nothing_else(html):
    assert markdown(html) == CODE


def test_numbers_that_are_code_stay():
    html = "<pre><span class=m>1</span>\n<span class=m>2</span></pre>"
    assert markdown(html) == "```\n1\n2\n```"


def test_code_keeps_its_indents_and_blank_lines():
    assert markdown("<pre>  if  x:\n\n\n\ty\n```</pre>") == "````\n  if  x:\n\n\n\ty\n```\n````"


@pytest.mark.parametrize(
    ("start", "language"),
    [
        ("<pre class=language-c++>", "c++"),
        ("<pre><code class='hljs lang-js'>", "js"),
        ("<pre class='brush: java; gutter: false'>", "java"),
        ("<pre class='sourceCode r'>", "r"),
        ("<pre class='rust example'>", "rust"),
        ("<pre data-lang=Go>", "go"),
        ("<div class='highlight-python3 notranslate'><div class=highlight><pre>", "python3"),
        ("<div class='highlight highlight-source-shell'><pre>", "shell"),
        ("<div class=highlight-default><pre>", ""),
        ("<div class='lang-it language-en'><pre>", ""),
        ("<pre data-lang='`<b>'>", ""),
    ],
)
def test_code_has_its_language(start, language):
    assert markdown(start + "x") == f"```{language}\nx\n```"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th><th>Price<tr><td>Bus<td>2", ["| | Price |", "| Bus | 2 |"]),
        ("<tr><td>a<td>b<tr><td>c", ["| a | b |", "| c | |"]),
        ("<tr><th>Bus<td>2<tr><th>Tram<td>3", ["| | |", "| Bus | 2 |", "| Tram | 3 |"]),
        (
            "<tr><th colspan=2>a<th>b<tr><td rowspan=2 onclick=f()>c<td>d<td>e<tr><td>f<td>g",
            ["| a | a | b |", "| c | d | e |", "| c | f | g |"],
        ),
        ("<tr><th>a<th>b<tr><td colspan=100>All", ["| a | b |", "| All | |"]),
        (
            "<tr><th>a<th>b<tr><td><p>c<p>d|<td><pre>e\n  f</pre><ul><li>g<li>h</ul>",
            ["| a | b |", "| c • d\\| | `e f` g • h |"],
        ),
        (
            "<tr><th>a<th>b<tr><td>c<td><table><tr><td>d<td>e<tr><td>f</table>",
            ["| a | b |", "| c | d e f |"],
        ),
        (
            "<tr><th>a<th>b<tr><td><img alt=Yes><td><img alt=Yes>",
            ["| a | b |", "| Yes | Yes |"],
        ),
        ("<tfoot><tr><td>c<td>d<tbody><tr><th>a<th>b", ["| a | b |", "| c | d |"]),
    ],
)
def test_tables_are_pipe_tables(rows, expected):
    caption, gap, header, rule, *body = markdown(f"<table><caption>Fares{rows}").split("\n")
    assert (caption, gap, set(rule)) == ("Fares", "", set("| -"))
    assert [header, *body] == expected


def test_a_table_that_lays_out_a_page_becomes_paragraphs():
    inner = "<table><tr><td>c<td>d<tr><td>e<td>f</table>"
    assert markdown(f"<table><tr><td><h2>News</h2>a<td>b<tr><td>{inner}</table>") == (
        "## News\n\na b\n\n| c | d |\n| --- | --- |\n| e | f |"
    )


@pytest.mark.parametrize(
    "rows",
    [
        "<tr>" + "<th colspan=1000 rowspan=0>a" * 300 + "<tr><td>b" * 300,
        "<tr>" + "<th>a" * 300 + "<tr><td>b" * 300,
        "<tr><th>a<th>a<tr><td rowspan=300>" + "long " * 1000 + "<tr><td>b" * 300,
    ],
    ids=["spans", "ragged", "long cell"],
)
def test_a_table_is_never_much_longer_than_its_html(rows):
    text = markdown(f"<table>{rows}")
    assert text.count("b") == 300
    assert len(text) < 2 * len(rows)


def test_main_text_has_only_the_images_among_it():
    images = "<img alt=Chart><a href=#top><img alt=Top></a>"
    html = f"<img alt=Logo><article><p>{PROSE}</p>{images}<p>{PROSE}</article><img alt=Badge>"
    assert markdown(html, select=None) == f"{PROSE}\n\nChart\n\n{PROSE}"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ol start=5><li>a<li value=9>b<li>c</ol>", "5. a\n9. b\n10. c"),
        ("<ol><li>a<li><img src=x><li>c</ol>", "1. a\n3. c"),
        ("<ol type=a start=26><li>x<li> <p>y</ol>", "- z. x\n- aa. y"),
        ("<ol type=I start=48><li>x<li><b>y</b></ol>", "- XLVIII. x\n- XLIX. **y**"),
        ("<ol reversed><li>x<li><li>z</ol>", "- 3\\. x\n- 1\\. z"),
        ("<ul><li>a<li> <ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        ("<ul><li>a<li>b<ul><li>c</ul></ul>", "- a\n- b\n  - c"),
        ("<hr><p>a</p> <hr> <p>b<hr><p></p>", "a\n\n---\n\nb"),
        ("<p>a<div class=alert><p> </div><p>b", "a\n\nb"),
        (
            "<a href=http://a.test>Tag</a><i></i><a href=http://b.test>One</a>",
            "[Tag](http://a.test) [One](http://b.test)",
        ),
        (
            "<table><tr><th><p>Call<p>Use<tr><td><p>f(x)<p>Adds.<p>f(1) is 2</table>",
            "| Call • Use |\n| --- |\n| f(x) • Adds. f(1) is 2 |",
        ),
    ],
)
def test_numbers_and_breaks_are_those_of_the_page(html, expected):
    assert markdown(html) == expected
