"""Make each table of data a plain grid, and turn a table that lays out a page into paragraphs."""

from copy import copy
from itertools import islice

from turbohtml import Element, Text

from titlespider.page.markdown.blocks import children, first_text, number_in
from titlespider.page.text import BLOCKS

_Grid = list[dict[int, Element]]
"""For each row, the cell that covers each column."""

_SECTIONS = ("thead", "tbody", "tfoot")
_CELLS = ("td", "th")
# Without a header, a table with these in it, or with a cell of this many words, is a layout.
_LAYOUT_SIGNS = ("h1", "h2", "h3", "pre", "blockquote")
_LONG_CELL = 100
_SENTENCE_ENDS = tuple(".!?:;,。！？：")
# These two keep the Markdown in proportion to the page, whatever its spans claim.
_MOST_PLACES_PER_CELL = 8
_LONGEST_REPEAT = 400


def fix_tables(root: Element) -> None:
    tables = list(root.iter_elements("table"))
    around_tables = {table.parent.closest("table") for table in tables if table.parent}
    for table in tables:
        if table.tag != "table":  # It lay in a cell of data, which is one line now.
            continue
        rows = [children(row, _CELLS) for row in _rows(table)]
        grid = _spread(rows) if _holds_data(table, rows, table in around_tables) else None
        for caption in children(table, ("caption",)):
            caption.tag = "p"
            table.insert_before(caption)
        if grid:
            _write_grid(table, grid)
        else:
            _write_paragraphs(table, rows)


def _rows(table: Element) -> list[Element]:
    sections = sorted(children(table, _SECTIONS), key=lambda each: _SECTIONS.index(each.tag))
    return [row for section in (table, *sections) for row in children(section, ("tr",))]


def _holds_data(table: Element, rows: list[list[Element]], holds_tables: bool) -> bool:
    rows = [row for row in rows if row]
    if len(rows) < 2 or table.attr("role") in ("presentation", "none"):
        return False
    top, side = rows[0][1:] or rows[0], [row[0] for row in rows]
    if top[0].closest("thead") or any(
        {cell.tag for cell in each} == {"th"} for each in (top, side)
    ):
        return not table.find("h1")
    return (
        not holds_tables
        and max(map(len, rows)) > 1
        and next(table.iter_elements(_LAYOUT_SIGNS), None) is None
        and all(len(cell.text.split()) <= _LONG_CELL for row in rows for cell in row)
    )


def _spread(rows: list[list[Element]]) -> _Grid | None:
    """The rows and columns in which some text begins, or None if they would be mostly gaps."""
    most_places = _MOST_PLACES_PER_CELL * sum(map(len, rows))
    widest = max(map(len, rows))
    grid: _Grid = [{} for _ in rows]
    used_rows, used_columns = set(), set()
    places = 0
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[number]:
                column += 1
            if any(cell.stripped_strings):
                used_rows.add(number)
                used_columns.add(column)
            # "colspan=100" is a common way to say "all", and "rowspan=0" is the standard's.
            width = min(number_in(cell, "colspan") or 1, 4 * widest)
            below = grid[number : number + (number_in(cell, "rowspan") or len(rows))]
            if (places := places + width * len(below)) > most_places:
                return None
            for covered in below:
                covered.update(dict.fromkeys(range(column, column + width), cell))
            column += width
    if len(used_rows) * len(used_columns) > most_places:
        return None
    columns = sorted(used_columns)
    return [
        {place: grid[number].get(column) or Element("td") for place, column in enumerate(columns)}
        for number in sorted(used_rows)
    ]


def _write_grid(table: Element, grid: _Grid) -> None:
    """A merged cell is repeated in each of its places, so that every row can be read alone."""
    if (item := table.closest("li,ul,ol")) and first_text(item) != first_text(table):
        # Here turbohtml leaves no blank line above a table. This becomes one when it is cleaned.
        table.insert_before(Element("p", None, [Text("\xad")]))
    table.clear()
    first = list(grid[0].values())
    if (
        len(first) > 1
        and first[0].tag == "th"
        and first[1].tag == "td"
        and any(first[0].stripped_strings)
    ):
        # The headers are at the side, and Markdown needs some at the top.
        table.append(Element("tr", None, [Element("td") for _ in first]))
    repeats: dict[Element, bool] = {}
    for cells in grid:
        row = Element("tr")
        table.append(row)
        fills_row = len(set(cells.values())) == 1
        for cell in cells.values():
            if cell not in repeats:
                _put_on_one_line(cell)
                repeats[cell] = _is_merged(cell) and len(cell.html) <= _LONGEST_REPEAT
                cell.attrs.clear()
                row.append(cell)
            else:
                row.append(copy(cell) if repeats[cell] and not fills_row else Element("td"))


def _is_merged(cell: Element) -> bool:
    return number_in(cell, "colspan") != 1 or number_in(cell, "rowspan") != 1


def _put_on_one_line(cell: Element) -> None:
    blocks = list(cell.iter_elements(BLOCKS.union(_CELLS)))
    for block, needs_bullet in zip(blocks, [*map(_needs_bullet, blocks)], strict=True):
        block.insert_before(Text(" • " if needs_bullet else " "))
        block.insert_after(Text(" "))
        if block.tag == "pre":
            block.text = " ".join(block.text.split())
        block.tag = "code" if block.tag == "pre" else "span"


def _needs_bullet(block: Element) -> bool:
    """An item after another does, and so does a paragraph after one that ends no sentence."""
    if block.tag not in ("li", "p"):
        return False
    siblings = islice(block.previous_siblings, 2)
    before = next((each for each in siblings if isinstance(each, Element)), None)
    if before is None or block.tag == "li":
        return before is not None
    return before.tag == "p" and not before.text.rstrip().endswith(_SENTENCE_ENDS)


def _write_paragraphs(table: Element, rows: list[list[Element]]) -> None:
    for part in (*_rows(table), *children(table, _SECTIONS), table):
        part.tag = "div"
    for row in rows:
        for cell in row:
            cell.append(Text(" "))
            cell.tag = "span"
