"""Render a tree as Markdown. The parser writes it, once the tree holds only what it can say."""

from turbohtml import Element, Markdown, Node, Text

from titlespider.page.metadata import absolute
from titlespider.page.text import BLOCKS, spell_out_breaks

_OPTIONS = Markdown(
    images=Markdown.Images(mode="ignore"), tables=Markdown.Tables(cell_blocks="text")
)

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MARKED_BLOCKS = frozenset(
    {*_HEADINGS, "p", "ul", "ol", "li", "blockquote", "pre", "table", "tr", "br", "hr"}
)
_CELLS = ("td", "th")
_TABLE_PARTS = ("caption", "thead", "tbody", "tfoot", "tr", *_CELLS)
# A table with these in it, or with cells this long, lays out a page rather than holds data.
_LAYOUT_SIGNS = ",".join((*_HEADINGS[:3], "table", "pre", "blockquote"))
_LONG_CELL = 600
_MAX_COLUMNS = 64
_MAX_LINK = 2048
_MAX_DEPTH = 8


def render_markdown(root: Element, base: str) -> str:
    """The Markdown for what is under `root`, with links made absolute. Rewrites the tree."""
    with_text = _ancestors(
        [node for node in root.descendants if type(node) is Text and node.data.strip()]
    )
    around_blocks = _ancestors(
        [each for each in root.iter_elements(BLOCKS - {"br"}) if each in with_text]
    )
    if not with_text:
        return ""
    tables, preformatted = [], []
    depths: dict[Node | None, int] = {}
    for element in list(root.iter_elements()):
        tag = element.tag
        depth = depths[element] = depths.get(element.parent, 0) + (
            tag in ("ul", "ol", "blockquote")
        )
        if tag in _CELLS or tag == "br":
            continue
        if element not in with_text:
            # What is left of removed content must not leave empty bullets, rows or rules.
            element.tag = "div" if tag in BLOCKS else "span"
            if tag == "tr":
                element.extract()
        elif tag == "a":
            _fix_link(element, base, around_blocks)
        elif tag == "table":
            tables.append(element)
        elif tag in ("pre", "listing", "xmp", "plaintext"):
            element.tag = "pre"
            preformatted.append(element)
        elif tag == "button":
            element.insert(0, Text(" "))
            element.append(Text(" "))
        elif (
            tag in BLOCKS and tag != "caption" and (tag not in _MARKED_BLOCKS or depth > _MAX_DEPTH)
        ):
            element.tag = "tr" if tag == "tr" else "div"
    for table in tables:
        _fix_table(table)
    spell_out_breaks(preformatted)
    return root.to_markdown(_OPTIONS)


def _ancestors(nodes: list[Node]) -> set[Node]:
    found: set[Node] = set()
    for node in nodes:
        parent = node.parent
        while parent is not None and parent not in found:
            found.add(parent)
            parent = parent.parent
    return found


def _fix_link(link: Element, base: str, around_blocks: set[Node]) -> None:
    href = (link.attr("href") or "").strip()
    if link in around_blocks:
        # A Markdown link cannot span blocks, so a card's heading takes it.
        link.tag = "span"
        heading = link.select_one(",".join(_HEADINGS))
        if not href or heading is None or heading in around_blocks:
            return
        link = heading.wrap_children(Element("a"))
    elif href.startswith("#") and link.text.strip() in ("#", "¶", "§", "🔗"):
        link.clear()
        href = ""
    target = href and (absolute(href, base[:_MAX_LINK]) or href)
    if (
        target
        and len(target) <= _MAX_LINK
        and not target.lower().startswith(("javascript:", "data:"))
    ):
        link.attrs["href"] = target
        link.attrs.pop("title", None)
    else:
        link.tag = "span"


def _fix_table(table: Element) -> None:
    """Leave a table of data, with its caption before it, and turn any other into plain blocks."""
    parts = _parts(table)
    rows = [len(_parts(part)) for part in parts if part.tag == "tr"]
    cells = [part for part in parts if part.tag in _CELLS]
    if (
        len(rows) < 2
        or not 1 < max(rows) <= _MAX_COLUMNS
        or table.select_one(_LAYOUT_SIGNS)
        or any(
            len(cell.text) > _LONG_CELL and len(cell.text.split()) > _LONG_CELL // 6
            for cell in cells
        )
    ):
        for part in (table, *parts):
            if part.tag in _CELLS:
                part.append(Text(" "))
            part.tag = "span" if part.tag in _CELLS else "div"
        return
    for part in parts:
        if part.tag == "caption":
            part.tag = "p"
            table.insert_before(part)


def _parts(element: Element) -> list[Element]:
    """The sections, rows and cells of this table, but not those of tables inside it."""
    parts = []
    for child in element:
        if isinstance(child, Element) and child.tag in _TABLE_PARTS:
            parts += [child] if child.tag in _CELLS else [child, *_parts(child)]
    return parts
