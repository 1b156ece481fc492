"""Reduce each code block to a <pre> with its lines and its language, and nothing else."""

import re
from itertools import islice

from turbohtml import Element, Text

from titlespider.page.markdown.language import languages
from titlespider.page.text import BLOCKS, PREFORMATTED, ends_line, spell_out_breaks

_GUTTERS = (
    ".ln,.lnt,.gutter,.blob-num,.crayon-nums,.hljs-ln-numbers,[class*=lineno i],"
    "[class*=line-num i],[class*=linenum i],[class*=line_num i],[class*=-gutter]"
)
_NUMBERS = re.compile(r"[\d\s.:|]*+")
_LINES = ".line,.code-line,.token-line,.cm-line,.ec-line,[data-line]"
_BUTTONS = "button,[role=button],[class*=copy i]"
_COPY_LABELS = ("copy", "copy code", "copy to clipboard", "copied", "copied!")


def fix_code(root: Element) -> None:
    for code in list(root.iter_elements("code")):
        if not code.closest("pre") and (block := next(code.iter_elements(BLOCKS), None)):
            code.tag = "span" if block.tag == "pre" or code.find("pre") else "pre"
    for table in _tables_with_gutters(root):
        _remove_gutter_column(table)
    blocks = []
    for block in list(root.iter_elements(PREFORMATTED)):
        block.tag = "pre"
        if not (block.parent and block.parent.closest("pre")):
            blocks.append(block)
    for block in blocks:
        _remove_tools(block)
    spell_out_breaks(blocks)
    for block, language in zip(blocks, languages(blocks), strict=True):
        if block.tag == "pre":  # else it was too big to be code
            _write_code(block, language)


def _tables_with_gutters(root: Element) -> list[Element]:
    """Tables that only put line numbers beside code."""
    tables = []
    for table in root.iter_elements("table"):
        cell = table.find(["td", "th"])
        if cell is None or cell.tag == "th" or not _is_numbers(cell):
            continue
        beside = next((each for each in cell.next_siblings if isinstance(each, Element)), None)
        if beside is None or cell.closest("table") != table:
            continue
        if cell.matches(_GUTTERS) or (cell.find("pre") and beside.find("pre")):
            tables.append(table)
    return tables


def _remove_gutter_column(table: Element) -> None:
    rows = [row for row in table.iter_elements("tr") if row.closest("table") == table]
    holds_pre = False
    for row in rows:
        cells = [cell for cell in row if isinstance(cell, Element)]
        if len(cells) > 1 and _is_numbers(cells[0]):
            del cells[0]
        row.clear()
        row.extend(cells)
        for cell in cells:
            cell.tag = "span"
            holds_pre = holds_pre or cell.find("pre") is not None
        row.tag = "div"
    table.clear()
    table.extend(rows)
    table.tag = "div" if holds_pre else "pre"


def _is_numbers(element: Element) -> bool:
    return _NUMBERS.fullmatch(element.text) is not None


def _remove_tools(block: Element) -> None:
    """Line numbers and buttons go, as does a copy button beside the block or its wrapper."""
    for gutter in block.select(_GUTTERS) or _unnamed_gutter(block):
        if not gutter.matches("code,.line") and _is_numbers(gutter):
            gutter.extract()
    for button in block.select(_BUTTONS):
        if button.tag == "button" or _says_copy(button):
            button.extract()
    for each in (block, block.parent or block):
        for beside in (*islice(each.previous_siblings, 2), *islice(each.next_siblings, 2)):
            for near in islice(beside.iter_elements(include_self=True), 12):
                if near.matches(_BUTTONS) and _says_copy(near):
                    near.clear()


def _unnamed_gutter(block: Element) -> list[Element]:
    """The numbers from 1 up, if each stands in an element before a line of its own."""
    if next(block.stripped_strings, None) != "1":
        return []
    numbers = [
        before
        for line in block.select(":first-child + div")
        if isinstance(before := line.previous_sibling, Element) and before.tag == "span"
    ]
    is_count = all(each.text.strip() in (str(n), "") for n, each in enumerate(numbers, 1))
    return numbers if is_count else []


def _says_copy(element: Element) -> bool:
    return all(text.lower() in _COPY_LABELS for text in element.stripped_strings)


def _write_code(block: Element, language: str) -> None:
    # Some highlighters leave it to a stylesheet to put each <span> on a line of its own.
    lines = set(block.select(_LINES))
    for line in lines:
        if line.next_sibling in lines and not ends_line(line):
            line.insert_after(Text("\n"))
    block.text = block.text.lstrip("\n").rstrip()
    block.attrs["class"] = language and f"language-{language}"
