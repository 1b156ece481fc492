"""Reduce inline markup to the emphasis, code and links that Markdown can say where they stand."""

import unicodedata

from turbohtml import Element, Node, Text

from titlespider.page.markdown.blocks import MARKDOWN_BLOCKS, holds_blocks
from titlespider.page.markdown.escapes import ASTERISK, TILDE
from titlespider.page.neighbours import texts_beside
from titlespider.page.text import HEADINGS
from titlespider.page.whitespace import clean_line

# turbohtml writes all of a page's emphasis as HTML if it doubts any of it, so we write the marks.
_EMPHASIS = {"b": ASTERISK * 2, "i": ASTERISK, "s": TILDE * 2}
_SYNONYMS = {"strong": "b", "em": "i", "del": "s", "strike": "s"} | dict.fromkeys(
    ("kbd", "samp", "tt"), "code"
)
_BLOCKS = frozenset({*MARKDOWN_BLOCKS, "td", "th"})
_KNOWN = (*_BLOCKS, *_EMPHASIS, "code", "a", "q", "li > input[type=checkbox]:first-child")
_UNKNOWN = f"span,:not({','.join(_KNOWN)})"
_NEEDLESS = f"b b,i i,s s,code *,:is({','.join(HEADINGS)}) b"


def fix_inline(root: Element) -> None:
    for element in list(root.iter_elements(_SYNONYMS)):
        element.tag = _SYNONYMS[element.tag]
    root.strip_tags(_UNKNOWN)
    for code in list(root.iter_elements("code")):
        _fix_code(code)
    root.strip_tags(_NEEDLESS)
    root.normalize()
    for line_break in list(root.iter_elements("br")):
        _fix_break(line_break)
    _write_emphasis(root)
    _join_neighbours(root, "code")
    _part_links(root)


def _fix_code(code: Element) -> None:
    if next(code.iter_elements(_BLOCKS), None):
        code.unwrap()
    elif (link := code.find("a")) and link.text == code.text:
        # Markdown has no link in code, but it has code in a link.
        code.tag, link.tag = "a", "code"
        code.attrs.clear()
        code.attrs["href"] = link.attr("href")


def _fix_break(line_break: Element) -> None:
    if line_break.closest("a"):
        line_break.replace_with(Text(" "))
        return
    # Emphasis cannot begin or end with a break.
    while isinstance(parent := line_break.parent, Element) and parent.tag in _EMPHASIS:
        if not any(map(clean_line, texts_beside(line_break, "next_sibling", (parent.tag,)))):
            parent.insert_after(line_break)
        elif not any(map(clean_line, texts_beside(line_break, "previous_sibling", (parent.tag,)))):
            parent.insert_before(line_break)
        else:
            break
    if not any(map(clean_line, texts_beside(line_break, "previous_sibling", _BLOCKS))):
        line_break.tag = "div"  # A break on an empty line ends the paragraph.


def _join_neighbours(root: Element, *tags: str) -> None:
    """Two runs of asterisks or backticks that touch would read as one."""
    root.normalize()
    for element in list(root.iter_elements(tags)):
        before = element.previous_sibling
        if isinstance(before, Element) and before.tag == element.tag:
            before.append(element)
            element.unwrap()
        elif element.tag == "code" and isinstance(before, Text) and before.data.endswith("`"):
            element.unwrap()


def _part_links(root: Element) -> None:
    """Links that touch, as in a row of tags, are set apart by a style and are not one word."""
    for link in root.select("a + a"):
        before = link.previous_sibling
        is_other = isinstance(before, Element) and before.attr("href") != link.attr("href")
        if is_other and before and (before.text[-1:] + link.text[:1]).isalnum():
            link.insert_before(Text(" "))


def _write_emphasis(root: Element) -> None:
    _join_neighbours(root, *_EMPHASIS)
    for element in reversed(list(root.iter_elements((*_EMPHASIS, "a", "code")))):
        _move_spaces_out(element)
    root.normalize()
    marked = []
    for element in list(root.iter_elements(_EMPHASIS)):
        if _can_be_marked(element):
            marked.append(element)
        else:
            element.unwrap()
    for element in marked:
        element.insert_before(Text(_EMPHASIS[element.tag]))
        element.insert_after(Text(_EMPHASIS[element.tag]))
        element.unwrap()


def _move_spaces_out(element: Element) -> None:
    element.normalize()
    if isinstance(first := next(iter(element), None), Text) and first.data[:1].isspace():
        first.data = first.data.lstrip()
        element.insert_before(Text(" "))
    if len(element) and isinstance(last := element[-1], Text) and last.data[-1:].isspace():
        last.data = last.data.rstrip()
        element.insert_after(Text(" "))


def _can_be_marked(element: Element) -> bool:
    """Whether a reader would take the marks for emphasis, by section 6.2 of CommonMark."""
    if not clean_line(element.text) or holds_blocks(element):
        return False
    before, after = element.previous_sibling, element.next_sibling
    is_nested = element.parent and element.parent.closest("b,i")
    if is_nested and element.matches("s > *"):
        return False
    if not _edge(before, -1).isspace():
        # Here an opening mark could also close one, or join one.
        if is_nested or (isinstance(before, Element) and before.tag in _EMPHASIS):
            return False
        if _is_sign(element[0], 0) and not _is_sign(before, -1):
            return False
    return not _is_sign(element[-1], -1) or _ends_word(after)


def _edge(node: Node | None, end: int) -> str:
    """The first or last character written for a node, where "*" stands for any mark."""
    if node is None or (isinstance(node, Element) and node.tag in _BLOCKS):
        return " "
    return node.data[end] if isinstance(node, Text) else "*"


def _is_sign(node: Node | None, end: int) -> bool:
    return unicodedata.category(_edge(node, end))[0] in "PS"


def _ends_word(node: Node | None) -> bool:
    # Emphasis and code may yet lose their marks, so it is their text that counts.
    while isinstance(node, Element) and node.tag in (*_EMPHASIS, "code") and len(node):
        node = node[0]
    return _edge(node, 0).isspace() or _is_sign(node, 0)
