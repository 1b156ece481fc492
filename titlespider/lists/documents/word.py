"""DOCX -> lines, with their hyperlinks (ECMA-376, part 1, section 17)."""

import re
from collections.abc import Iterator

from lxml import etree

from titlespider.lists.archive import attribute, elements, open_archive, relationships
from titlespider.lists.documents.links import Line, Span
from titlespider.lists.source import Source

_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s\\][^"]*?)(?:"|\s*\Z)(?:\s*\\l\s+"([^"]*)")?')
_CHARACTERS = {"tab": " ", "noBreakHyphen": "-"}


def word_lines(source: Source) -> Iterator[Line]:
    with open_archive(source) as archive:
        for part in ("document", "footnotes", "endnotes"):
            targets = relationships(archive, "word", part)
            for paragraph in elements(archive, f"word/{part}.xml", "p"):
                # A text box is stored twice, the second time for older programs.
                if next(paragraph.iterancestors("{*}Fallback"), None) is None:
                    yield from _lines(paragraph, targets)


def _lines(paragraph: etree._Element, targets: dict[str, str]) -> Iterator[Line]:
    line: Line = []
    url, instruction = None, ""
    for event, element in etree.iterwalk(paragraph, events=("start", "end"), tag="{*}*"):
        match event, element.tag.rpartition("}")[2]:
            case "start", "t":
                line.append(Span(element.text or "", url))
            case "start", name if name in _CHARACTERS:
                line.append(Span(_CHARACTERS[name], url))
            case "start", "br":
                yield line
                line = []
            case "start", "hyperlink":
                url = _with_anchor(
                    targets.get(attribute(element, "id")), attribute(element, "anchor")
                )
            case "start", "fldSimple":
                url = _field_url(attribute(element, "instr"))
            case "end", "hyperlink" | "fldSimple":
                line += [Span("", url), Span("")]  # a linked picture has no text
                url = None
            # The long form of a field: begin, its instruction, separate, its text, end.
            case "start", "instrText":
                instruction += element.text or ""
            case "start", "fldChar":
                url, instruction = _field_url(instruction), ""
    yield line


def _field_url(instruction: str) -> str | None:
    field = _FIELD.match(instruction)
    return _with_anchor(field[1], field[2]) if field else None


def _with_anchor(url: str | None, anchor: str | None) -> str | None:
    return f"{url}#{anchor}" if url and anchor else url
