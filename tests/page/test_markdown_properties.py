"""Whatever the page, a Markdown reader finds its words again, and no markup that it lacked."""

import html
import random

from markdown_it import MarkdownIt

from titlespider import read_page

READER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
TEXTS = [
    *"ab水é1 \n\xa0\xad\u200b*_`~\\[]()<>&#|-+=:.!\"€",
    *("word", " a ", "  ", "1. ", "2) ", "- ", "* ", "> ", "# ", "---", "===", "```", "~~~", "**"),
    *("__", "<b>", "</p>", "<!--", "<?", "&amp;", "amp;", "&#35;", "[a](b)", "[a]: b", "![",),
    *("](u)", "<http://e.org>", "| - |", ":-:", "[x] ", "a@e.org>", "    "),
]  # fmt: skip
INLINE = ["b", "strong", "i", "em", "s", "code", "kbd", "span", "a href=/u", "a href='/(`|<'", "a"]
BLOCKS = ["p", "div", "h2", "blockquote", "pre", "dt", "dd", "li", "div class=note"]
BLOCKS += ["p style=white-space:pre-wrap", "hr"]
PLAIN_TOKENS = {"paragraph_open", "paragraph_close", "inline", "text", "hardbreak"}


def random_text(rng):
    return html.escape("".join(rng.choices(TEXTS, k=rng.randrange(6))))


def random_tree(rng, depth, tags):
    def children():
        return "".join(random_tree(rng, depth - 1, tags) for _ in range(rng.randrange(4)))

    if depth == 0 or rng.random() < 0.25:
        return rng.choice(["<br>", "<!--x-->", random_text(rng), random_text(rng)])
    tag = rng.choice(tags)
    if tag == "table":
        cells = (f"<{rng.choice(['td', 'th'])}>{children()}" for _ in range(4))
        return f"<table><tr>{next(cells)}{next(cells)}<tr>{next(cells)}{next(cells)}</table>"
    inner = f"<li>{children()}<li>{children()}" if tag[:2] in ("ul", "ol") else children()
    return f"<{tag}>{inner}</{tag.split()[0]}>"


def read(page, mode):
    return read_page(
        page.encode(), "text/html", "https://e.org", mode, encoding="utf-8", select="body"
    ).text


def words(page):
    return read(page, "all").replace("\u200b", "").split()


def letters(page):
    """The text, less the spaces and the bullets that part a list's items in a table."""
    return "".join(words(page)).replace("•", "")


def token_types(markdown):
    blocks = READER.parse(markdown)
    return {each.type for block in blocks for each in (block, *(block.children or ()))}


def test_no_text_is_lost_or_gained_and_there_is_no_raw_html():
    rng = random.Random(12)
    tags = [*INLINE, *INLINE, *BLOCKS, "ul", "ol", "ol start=7", "table"]
    for _ in range(1000):
        page = "<body>" + random_tree(rng, 4, rng.choice([tags, INLINE]))
        markdown = read(page, "markdown")
        assert not token_types(markdown) & {"html_block", "html_inline"}, page
        assert letters(READER.render(markdown)) == letters(page), page


def test_markup_that_was_text_stays_text():
    rng = random.Random(13)
    for _ in range(1000):
        page = "<body>" + random_tree(rng, 3, ["p", "span", "u"]) + random_text(rng)
        markdown = read(page, "markdown")
        assert token_types(markdown) <= PLAIN_TOKENS, page
        assert words(READER.render(markdown)) == words(page), page


def test_tex_never_lets_html_or_a_link_through():
    rng = random.Random(14)
    for _ in range(500):
        before, tex, after = (random_text(rng) for _ in range(3))
        page = rf"<p>{before}\(\pi {tex}\){after}<code>&lt;img src=x></code>"
        unwanted = {"html_block", "html_inline", "link_open", "image"}
        assert not token_types(read(page, "markdown")) & unwanted, page
