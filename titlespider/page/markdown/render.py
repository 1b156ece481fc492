"""The steps from a tree to Markdown.

turbohtml writes raw HTML for whatever Markdown cannot say, such as a merged cell. Each step
rewrites one such kind of thing, or marks what the page shows by its style alone.
"""

from turbohtml import Comment, Element, Markdown, Node, Text

from titlespider.page.markdown.blocks import fix_blocks, mark_admonitions
from titlespider.page.markdown.code import fix_code
from titlespider.page.markdown.escapes import fix_escapes, protect_tex
from titlespider.page.markdown.images import write_alt_texts
from titlespider.page.markdown.inline import fix_inline
from titlespider.page.markdown.links import fix_links
from titlespider.page.markdown.lists import fix_lists
from titlespider.page.markdown.tables import fix_tables
from titlespider.page.superscripts import SCRIPT_TAGS, mark_script
from titlespider.page.text import BLOCKS, CELLS, WORD_BOUNDARIES
from titlespider.page.whitespace import clean_characters, clean_line

_OPTIONS = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_NEED_NO_TEXT = frozenset({*CELLS, "tr", "tbody", "thead", "tfoot", "br", "input"})


def render_markdown(root: Element, base: str, *, is_main_text: bool = False) -> str:
    """The Markdown for what is under `root`, with links made absolute. Rewrites the tree."""
    write_alt_texts(root, only_among_text=is_main_text)
    fix_lists(root)
    if not _clean_texts(root):
        return ""
    for script in list(root.iter_elements(SCRIPT_TAGS)):
        mark_script(script, WORD_BOUNDARIES)
    fix_code(root)
    mark_admonitions(root)
    fix_tables(root)
    fix_blocks(root)
    fix_links(root, base)
    protect_tex(root)
    fix_inline(root)
    return fix_escapes(root.to_markdown(_OPTIONS))


def _clean_texts(root: Element) -> bool:
    """Clean the characters, and unmark elements without text. False if there is no text at all.

    Cleaning only afterwards could make markup: a soft hyphen may stand between "<" and "script".
    """
    with_text: set[Node] = set()
    for node in list(root.descendants):
        if type(node) is Comment:
            node.extract()
        if type(node) is not Text or not (words := node.data.strip(" \t\n")):
            continue
        if not words.replace("\n", "").isprintable():
            node.data = clean_characters(node.data)
            if not clean_line(words):
                continue
        parent = node.parent
        while parent is not None and parent not in with_text:
            with_text.add(parent)
            parent = parent.parent
    # A rule between two paragraphs is a break in the text. Any other only decorates.
    for rule in root.select("p + hr"):
        before, after = (
            next((each for each in side if type(each) is Element), None)
            for side in (rule.previous_siblings, rule.next_siblings)
        )
        if before in with_text and after in with_text and after and after.tag == "p":
            with_text.add(rule)
    # What is left of removed content must not leave empty bullets, headings or rules.
    for element in root.iter_elements():
        if element not in with_text and (tag := element.tag) not in _NEED_NO_TEXT:
            element.tag = "div" if tag in BLOCKS else "span"
    return bool(with_text)
