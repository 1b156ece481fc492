"""What calamine leaves out of XLSX: link formulas, and numbers shown as 007 or 5%."""

import posixpath
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from zipfile import ZipFile

from lxml import etree

from titlespider.lists import limits
from titlespider.lists.archive import attribute, elements, mentions, relationships
from titlespider.lists.cells import column_index
from titlespider.lists.workbooks.formulas import Formula
from titlespider.lists.workbooks.sheet import Extras

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_PADDED = re.compile(r"0[0 -]*0")  # as for postcodes
_PERCENT = re.compile(r"0(?:\.(0+))? ?%")
# A cell, and its place if that is within A1:BZ9999.
_CELL = re.compile(rb'<(?:\w++:)?c(?=[\s/>])( r="[AB]?[A-Z]\d{1,4}")?')


def is_small_xlsx(archive: ZipFile) -> bool:
    """Whether every cell is near A1, and all would fit in memory with the longest text in each."""
    parts = {name.lower(): name for name in archive.namelist()}
    if parts.keys() & {"content.xml", "xl/workbook.bin"}:  # ODS, XLSB
        return False
    places = [place for part in archive.infolist() for place in _CELL.findall(archive.read(part))]
    texts = elements(archive, parts.get("xl/sharedstrings.xml", ""), "si")
    longest = max((len(etree.tostring(text)) for text in texts), default=0)
    return all(places) and len(places) * longest < limits.WORKBOOK_MEMORY


def xlsx_extras(archive: ZipFile, sheets: Collection[str]) -> dict[str, Extras]:
    """By sheet name. Walking the cells is slow, so a search first tells whether it can pay."""
    formats, targets = _number_formats(archive), relationships(archive, "xl", "workbook")
    by_sheet = {}
    for sheet in elements(archive, "xl/workbook.xml", "sheet"):
        if (name := sheet.get("name", "")) in sheets:
            part = posixpath.join("/xl", targets[attribute(sheet, "id")]).lstrip("/")
            has_links = mentions(archive, part, b"hyperlink")
            extras = by_sheet[name] = Extras(has_hyperlinks=has_links)
            if formats or (has_links and mentions(archive, part, rb"hyperlink\(")):
                _note_cells(extras, elements(archive, part, "row"), formats)
    return by_sheet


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


def _note_cells(extras: Extras, rows: Iterable[etree._Element], formats: dict[str, str]) -> None:
    shared: dict[str | None, tuple[str, int, int]] = {}  # formulas that were filled down
    row = -1
    for element in rows:
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index(letters[:8]) if letters else column + 1
            code = formats.get(cell.get("s", "0"))
            if code and cell.get("t", "n") == "n" and (value := cell.findtext("{*}v")):
                extras.shown[row, column] = _formatted(float(value), code)
            if len(cell) and str((formula := cell[0]).tag).endswith("}f"):
                group = formula.get("si")
                if formula.text and "HYPERLINK(" in formula.text.upper():
                    extras.formulas[row, column] = Formula(formula.text)
                    shared[group] = formula.text, row, column
                elif group and group in shared:
                    text, top, left = shared[group]
                    extras.formulas[row, column] = Formula(text, row - top, column - left)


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
