"""What calamine leaves out of a sheet: link formulas, ODS links, and formats such as 007 and 5%.

The same pass measures the sheet, before calamine spends any memory on it.
"""

import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from zipfile import ZipFile

from lxml import etree

from titlespider.lists.archive import attribute, elements
from titlespider.lists.cells import column_index
from titlespider.lists.formulas import Formula
from titlespider.lists.limits import SheetSize

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_HREF = "{http://www.w3.org/1999/xlink}href"
_MAX_REPEATS = 1000  # of a cell with content; sheets end in a million repeats of an empty one

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_PADDED = re.compile(r"0[0 -]*0")  # as for postcodes
_PERCENT = re.compile(r"0(?:\.(0+))? ?%")
_MORE_THAN_A_NUMBER = re.compile(r"0\d[\d -]*|TRUE|FALSE")


@dataclass
class Markup:
    """Rows and columns count from 0."""

    links: dict[tuple[int, int], str] = field(default_factory=dict)
    formulas: dict[tuple[int, int], Formula] = field(default_factory=dict)
    shown: dict[tuple[int, int], str] = field(default_factory=dict)


def xlsx_markup(name: str, archive: ZipFile, sheets: Collection[str]) -> dict[str, Markup]:
    """By sheet name."""
    formats = _number_formats(archive)
    parts = {
        relation.get("Id"): posixpath.join("/xl", relation.get("Target", "")).lstrip("/")
        for relation in elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    }
    # calamine copies a shared string into every cell that uses it.
    lengths = [
        _length(string)
        for string in elements(archive, _part(archive, "xl/sharedStrings.xml"), "si")
    ]
    size, markup = SheetSize(name), {}
    for sheet in elements(archive, "xl/workbook.xml", "sheet"):
        if (title := sheet.get("name", "")) in sheets:
            rows = elements(archive, _part(archive, parts[attribute(sheet, "id")]), "row")
            markup[title] = _xlsx_sheet(rows, formats, lengths, size)
            size.end_sheet()
    return markup


def ods_markup(name: str, archive: ZipFile) -> dict[str, Markup]:
    """By sheet name."""
    size, markup = SheetSize(name), {}
    for sheet, rows in groupby(elements(archive, "content.xml", "table-row"), _ods_sheet_name):
        markup[sheet], top = Markup(), 0
        for row in rows:
            height, left = int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in row:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if len(cell) or cell.get(_VALUE_TYPE):
                    cells = height * width
                    size.add(
                        top + height - 1,
                        left + width - 1,
                        min(cells, _MAX_REPEATS),
                        cells * _length(cell),
                    )
                    for offset in range(min(cells, _MAX_REPEATS)):
                        _note_ods_cell(
                            markup[sheet], cell, top + offset // width, left + offset % width
                        )
                left += width
            top += height
        size.end_sheet()
    return markup


def _ods_sheet_name(row: etree._Element) -> str:
    return "".join(table.get(f"{_TABLE}name", "") for table in row.iterancestors(f"{_TABLE}table"))


def _part(archive: ZipFile, name: str) -> str:
    """As calamine finds it, in any case."""
    return next((part for part in archive.namelist() if part.lower() == name.lower()), name)


def _length(element: etree._Element) -> int:
    return sum([len(part.text or "") + len(part.tail or "") for part in element.iter()])


def _note_ods_cell(markup: Markup, cell: etree._Element, row: int, column: int) -> None:
    if "HYPERLINK(" in (formula := cell.get(f"{_TABLE}formula", "")):
        markup.formulas[row, column] = Formula(formula)
    for paragraph in cell.iterchildren("{*}p"):
        for link in paragraph.iter("{*}a"):
            markup.links.setdefault((row, column), link.get(_HREF, ""))
        kind, text = cell.get(_VALUE_TYPE), paragraph.text or ""
        if kind == "percentage" or (kind == "float" and _MORE_THAN_A_NUMBER.fullmatch(text)):
            markup.shown[row, column] = text


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """The formats that change what a number means to its reader, by style."""
    codes = _BUILT_IN_FORMATS | {
        element.get("numFmtId", ""): element.get("formatCode", "").replace("\\", "")
        for element in elements(archive, "xl/styles.xml", "numFmt")
    }
    return {
        str(style): code
        for styles in elements(archive, "xl/styles.xml", "cellXfs")
        for style, code in enumerate(codes.get(xf.get("numFmtId", ""), "") for xf in styles)
        if _PADDED.fullmatch(code) or _PERCENT.fullmatch(code)
    }


def _xlsx_sheet(
    rows: Iterable[etree._Element], formats: dict[str, str], lengths: list[int], size: SheetSize
) -> Markup:
    markup = Markup()
    shared: dict[str | None, tuple[str, int, int]] = {}
    row = -1
    for element in rows:
        row, column = int(element.get("r", row + 2)) - 1, -1
        right = filled = chars = 0
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index(letters[:8]) if letters else column + 1
            kind = cell.get("t", "n")
            for child in cell:
                tag, text = str(child.tag)[-2:], child.text
                if tag == "}v" and text and kind == "s":
                    chars += lengths[int(text)]
                elif (
                    tag == "}v"
                    and text
                    and kind == "n"
                    and (code := formats.get(cell.get("s", "0")))
                ):
                    markup.shown[row, column] = _formatted(float(text), code)
                elif tag == "}f" and text and "HYPERLINK(" in text.upper():
                    markup.formulas[row, column] = Formula(text)
                    shared[child.get("si")] = text, row, column
                elif tag == "}f" and (group := child.get("si")) and group in shared:
                    text, top, left = shared[group]
                    markup.formulas[row, column] = Formula(text, row - top, column - left)
                    chars += len(text)
            if len(cell):
                right, filled = max(right, column), filled + 1
        if filled:
            size.add(row, right, filled, chars)
    return markup


def _formatted(value: float, code: str) -> str:
    number = Decimal(f"{value:.15g}")
    if percent := _PERCENT.fullmatch(code):
        # Never fewer digits than the value has, so that nothing is lost to rounding.
        number = (number * 100).normalize()
        places = max(len(percent[1] or ""), len(f"{number:f}".partition(".")[2]))
        return f"{number:.{places}f}%"
    digits = f"{number:f}".zfill(code.count("0"))
    if not digits.isdigit() or len(digits) > code.count("0"):
        return f"{number:f}"
    return code.replace("0", "{}").format(*digits)
