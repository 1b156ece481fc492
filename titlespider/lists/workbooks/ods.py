"""What calamine leaves out of ODS: links, link formulas, and numbers shown as 007 or 5%."""

import re
from itertools import groupby
from zipfile import ZipFile

from lxml import etree

from titlespider.lists.archive import elements, mentions
from titlespider.lists.workbooks.formulas import Formula
from titlespider.lists.workbooks.sheet import Extras

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_HREF = "{http://www.w3.org/1999/xlink}href"
_MAX_REPEATS = 1000  # of a cell with content; sheets end in a million repeats of an empty one
_MORE_THAN_A_NUMBER = re.compile(r"0\d[\d -]*|TRUE|FALSE")
_SIGNS_OF_EXTRAS = (rb"href=", rb"hyperlink\(", rb"percentage", rb">(?:0\d|true<|false<)")


def ods_extras(archive: ZipFile) -> dict[str, Extras]:
    """By sheet name."""
    by_sheet: dict[str, Extras] = {}
    if not mentions(archive, "content.xml", *_SIGNS_OF_EXTRAS):
        return by_sheet
    for sheet, rows in groupby(elements(archive, "content.xml", "table-row"), _sheet_name):
        extras = by_sheet[sheet] = Extras()
        top = 0
        for row in rows:
            height, left = int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in row:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if len(cell):
                    for offset in range(min(height * width, _MAX_REPEATS)):
                        _note_cell(extras, cell, top + offset // width, left + offset % width)
                left += width
            top += height
    return by_sheet


def _sheet_name(row: etree._Element) -> str:
    return "".join(table.get(f"{_TABLE}name", "") for table in row.iterancestors(f"{_TABLE}table"))


def _note_cell(extras: Extras, cell: etree._Element, row: int, column: int) -> None:
    if "HYPERLINK(" in (formula := cell.get(f"{_TABLE}formula", "")):
        extras.formulas[row, column] = Formula(formula)
    for paragraph in cell.iterchildren("{*}p"):
        for link in paragraph.iter("{*}a"):
            extras.links.setdefault((row, column), link.get(_HREF, ""))
        kind, text = cell.get(_VALUE_TYPE), paragraph.text or ""
        if kind == "percentage" or (kind == "float" and _MORE_THAN_A_NUMBER.fullmatch(text)):
            extras.shown[row, column] = text
