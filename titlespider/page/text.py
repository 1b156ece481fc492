"""Render a tree as plain text: a line for each block, table row or <br>.

The parser's own renderer is fast, but draws bullets and grids, knows only some of the blocks, and
misses the end of a block inside an inline element. So the tree is first reduced to plain blocks.
"""

from turbohtml import Element, Node, Text

from titlespider.page.superscripts import SCRIPT_TAGS, mark_script

# Blocks that the renderer treats as we want, the commonest first.
_PLAIN_BLOCKS = (
    "div", "li", "p", "br", "h2", "h3", "h4", "section", "article", "nav", "header", "footer",
    "figure", "figcaption", "h1", "h5", "h6", "aside", "main", "hr", "dd", "dt", "dl", "details",
    "summary", "address", "pre",
)  # fmt: skip
_OTHER_BLOCKS = {
    "ul", "ol", "menu", "dir", "table", "caption", "tr", "blockquote", "center", "form",
    "fieldset", "legend", "dialog", "hgroup", "search", "select", "optgroup", "option", "mtr",
}  # fmt: skip
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PREFORMATTED = ("pre", "listing", "xmp", "plaintext", "textarea")
# Boxes that share a line, but never a word, with their neighbours.
CELLS = ("td", "th", "mtd")
BOXES = ("button", "marquee")

BLOCKS = frozenset(_OTHER_BLOCKS).union(_PLAIN_BLOCKS, PREFORMATTED)
WORD_BOUNDARIES = BLOCKS.union(CELLS, BOXES)

_MAX_BLOCKS_IN_PRE = 20_000
_TO_REWRITE = (*_OTHER_BLOCKS, *PREFORMATTED, *CELLS, *BOXES, *SCRIPT_TAGS)
_INLINE = f"a,span,:not({','.join(_PLAIN_BLOCKS)})"


def render_text(root: Element) -> str:
    """The text under `root`, with blank lines and odd spaces still in it. Flattens the tree."""
    preformatted = []
    for element in list(root.iter_elements(_TO_REWRITE)):
        tag = element.tag
        if tag in _OTHER_BLOCKS:
            element.tag = "div"
        elif tag in CELLS:
            element.append(Text(" "))
        elif tag in BOXES:
            element.insert(0, Text(" "))
            element.append(Text(" "))
        elif tag in PREFORMATTED:
            element.tag = "pre"
            preformatted.append(element)
        else:
            mark_script(element, WORD_BOUNDARIES)
    if preformatted:
        spell_out_breaks(preformatted)
    return root.strip_tags(_INLINE).to_text()


def spell_out_breaks(preformatted: list[Element]) -> None:
    """Write the line breaks of elements inside <pre>, where a renderer copies only characters."""
    done: set[Element] = set()
    for pre in preformatted:
        if pre in done:
            continue
        blocks = list(pre.iter_elements(BLOCKS))
        done.update(blocks)
        if len(blocks) > _MAX_BLOCKS_IN_PRE:
            # Such a page is laid out by its elements, not by its newlines.
            for block in (pre, *pre.iter_elements("pre")):
                block.tag = "div"
            continue
        for line_break in pre.select("br,hr"):
            line_break.replace_with(Text("\n"))
        blocks = [block for block in blocks if block.tag not in ("br", "hr")]
        for block in reversed(blocks):
            if not ends_line(block):
                block.append(Text("\n"))
        for block in blocks:
            before = block.previous_sibling
            if before and not ends_line(before):
                block.insert_before(Text("\n"))


def ends_line(node: Node) -> bool:
    while len(node):
        node = node[-1]
    return isinstance(node, Text) and node.data.endswith("\n")
