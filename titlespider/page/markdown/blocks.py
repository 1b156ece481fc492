"""Reduce blocks to those that Markdown has, and mark terms and admonitions."""

import re
from itertools import islice

from turbohtml import Element, Text

from titlespider.page.text import BLOCKS, BOXES, CELLS, HEADINGS

MARKDOWN_BLOCKS = (
    *HEADINGS, "div", "p", "ul", "ol", "li", "blockquote", "pre", "table", "tr", "br", "hr",
)  # fmt: skip

_KINDS = "note tip hint warning caution important danger attention".split()  # noqa: SIM905
_ADMONITIONS = (
    ":is(div,aside,section):is([role=note],.admonition,.admonitionblock,.theme-admonition,"
    f".markdown-alert,.callout,.notecard,.alert,{','.join(f'.{kind}' for kind in _KINDS)})"
)
_LABEL = re.compile(rf"({'|'.join(_KINDS)}|info|see also):?", re.IGNORECASE)
_TITLE = "[class*=title i],[class*=heading i]"
_KEEPS_LINES = re.compile(r"white-space *: *(pre|break-spaces)", re.IGNORECASE)
_TERMS = ("dt", "summary")
_INDENTED = ("ul", "ol", "blockquote")
_DEEPEST_INDENT = 8
_NODES_BEFORE_TEXT = 64
_PARAGRAPHS = BLOCKS.union(CELLS) - {"br"}
_TO_FIX = BLOCKS.difference(MARKDOWN_BLOCKS).union(BOXES, _INDENTED)


def mark_admonitions(root: Element) -> None:
    """A note or a warning becomes a quotation under its label in bold."""
    for box in root.select(_ADMONITIONS):
        if box.closest("blockquote") or box.find("h1") or not any(box.stripped_strings):
            continue
        box.tag = "blockquote"
        label = first_text(box)
        holder = label and label.parent
        if isinstance(holder, Element) and holder != box and label and holder.tag not in HEADINGS:
            is_title = holder.matches(_TITLE) and label.next_sibling is None
            if is_title or _LABEL.fullmatch(label.data.strip()):
                label.wrap(Element("b"))


def fix_blocks(root: Element) -> None:
    for element in root.select('[style*="white-space" i]'):
        _fix_kept_spaces(element)
    for element in list(root.iter_elements(_TO_FIX)):
        tag = element.tag
        if tag in BOXES:
            element.insert_before(Text(" "))
            element.insert_after(Text(" "))
        elif tag not in MARKDOWN_BLOCKS:
            if tag in _TERMS and (term := wrap_first_line(element, "b")):
                term.strip_tags("i,em")  # A signature's italics would get in the way of the bold.
            element.tag = "div"
        elif _indent(element) >= _DEEPEST_INDENT:
            for each in list(element.iter_elements((*_INDENTED, "li"), include_self=True)):
                each.tag = "div"


def _fix_kept_spaces(element: Element) -> None:
    """turbohtml takes prose that keeps its spaces for code. Only its line breaks matter."""
    keeps_lines = _KEEPS_LINES.search(element.attr("style") or "")
    del element.attrs["style"]
    if not keeps_lines or element.closest("pre,code,td,th"):
        return
    for text in [child for child in element if isinstance(child, Text) and child.data.strip()]:
        first, *others = text.data.split("\n")
        text.data = first
        text.insert_after(*(node for line in others for node in (Element("br"), Text(line))))


def _indent(element: Element) -> int:
    return sum(isinstance(each, Element) and each.tag in _INDENTED for each in element.ancestors)


def children(element: Element, tags: tuple[str, ...]) -> list[Element]:
    return [child for child in element if isinstance(child, Element) and child.tag in tags]


def number_in(element: Element, attribute: str, default: int = 1) -> int:
    value = (element.attr(attribute) or "").strip()[:8]
    return int(value) if value.isdecimal() else default


def holds_blocks(element: Element) -> bool:
    return next(element.iter_elements(_PARAGRAPHS), None) is not None


def wrap_first_line(element: Element, tag: str) -> Element | None:
    """Put the first line of an element into a new one, since inline marks cannot span blocks."""
    text = first_text(element)
    if text is None or not isinstance(parent := text.parent, Element) or parent.closest("pre"):
        return None
    line: Element | None = None
    for around in text.ancestors:
        if not isinstance(around, Element) or holds_blocks(around):
            break
        line = around
        if around == element or around.tag in BLOCKS:
            break
    return line.wrap_children(Element(tag)) if line else text.wrap(Element(tag))


def first_text(element: Element) -> Text | None:
    nodes = islice(element.descendants, _NODES_BEFORE_TEXT)
    return next((node for node in nodes if isinstance(node, Text) and node.data.strip()), None)
