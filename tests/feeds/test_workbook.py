import asyncio
import gc
import io
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from tests.feeds.crawl import crawl, export, row
from tests.feeds.readers import read
from titlespider.feeds.formats.xlsx import XlsxExporter
from titlespider.feeds.formats.xlsx.cells import typed
from titlespider.lists.opening import open_list
from titlespider.stats import FAILURE_STAT, Totals

A, B = "https://example.org/a", "https://example.org/b"


def given_back(path, width):
    listed = open_list(str(path), None)
    items = [row(entry.line, url=entry.url, **entry.columns) for entry in listed.entries]
    out = export(
        path.with_name("out.xlsx"), items[::-1], columns=listed.columns, original=listed.original
    )
    sheet = openpyxl.load_workbook(out).active
    return [list(cells) for cells in sheet.iter_rows(max_col=width, values_only=True)]


def test_a_workbook_comes_back_with_its_headings_and_types(tmp_path):
    table = [
        ["SKU", "Link", "title", "Visits", "Share", "Seen", "Status"],
        ["007", A, "TRUE", 1200, 0.155, datetime(2026, 5, 4), "15%"],
        ["123", B, "2026-05-04", -0.25, "n/a", datetime(2026, 5, 4, 12, 30), True],
    ]
    book = openpyxl.Workbook()
    for cells in [["Audit"], [], *table]:
        book.active.append(cells)
    book.active["E4"].number_format = "0.0%"
    book.save(tmp_path / "in.xlsx")
    found = given_back(tmp_path / "in.xlsx", 10)
    assert [cells[:7] for cells in found] == table
    assert found[0][7:] == ["title (crawl)", "outcome", "status (crawl)"]


def test_the_command_gives_a_piped_table_back(tmp_path):
    command = [sys.executable, "-m", "titlespider", "-a", "urls=-", "-O", tmp_path / "out.xlsx"]
    table = b"Visits,Old URL\n7,htp://example.org/\n"  # malformed, so that nothing is fetched
    subprocess.run(command, input=table, cwd=Path(__file__).parents[2], timeout=60)
    rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert [cells[:2] for cells in rows] == [("Visits", "Old URL"), (7, "htp://example.org/")]


def test_the_labels_of_links_keep_their_column(tmp_path):
    book = openpyxl.Workbook()
    for cells in [["Company", "Staff"], ["Acme", 7]]:
        book.active.append(cells)
    book.active["A2"].hyperlink = A
    book.save(tmp_path / "in.xlsx")
    assert given_back(tmp_path / "in.xlsx", 3) == [["Company", "Staff", "url"], ["Acme", 7, A]]


@pytest.mark.parametrize("heading", ["url", "Old URL"])
def test_a_workbook_that_came_back_is_checked_again_without_its_old_results(tmp_path, heading):
    (tmp_path / "in.csv").write_text(f"ID,{heading},title,Status\n007,{A},Mine,todo\n")
    path = tmp_path / "in.csv"
    sheets = []
    for name in ("first", "second"):
        listed = open_list(str(path), None)
        items = [row(2, url=e.url, title=name, final_url=B, **e.columns) for e in listed.entries]
        path = export(
            tmp_path / f"{name}.xlsx", items, columns=listed.columns, original=listed.original
        )
        sheets.append(list(openpyxl.load_workbook(path).active.values))
    assert sheets[1][0] == sheets[0][0]
    assert sheets[1][1][:5] == ("007", A, "Mine", "todo", "second")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Website\n{A}\n", [["Website", "title"], [A, "Page 2"]]),
        (f"{A}/page\n", [["url", "title"], [f"{A}/page", "Page 1"]]),
        (f"Website\nTides: {A}\n", [["Website", "label"], [A, "Tides"]]),
        (f"a;A;URL\nx;y;{A}\n", [["a", "A (2)", "URL"], ["x", "y", A]]),
        (
            f"Zip,url,Cost\n01234,{A},1.50\n98765,{B},5%\n",
            [["Zip", "url", "Cost"], ["01234", A, 1.5], ["98765", B, 0.05]],
        ),
    ],
)
def test_a_text_list_comes_back(tmp_path, text, expected):
    (path := tmp_path / "in.csv").write_text(text)
    assert given_back(path, len(expected[0])) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1.1 1.2 1.10", ["1.1", "1.2", "1.10"]),
        ("3.120 4 3.12", ["3.120", "4", "3.12"]),
        ("2.50 2.50 1.10 19.99", [2.5, 2.5, 1.1, 19.99]),
        ("2.5 1.10 10 10.0 10.00", [2.5, 1.1, 10, 10, 10]),
    ],
)
def test_codes_that_would_be_one_number_stay_text_and_prices_do_not(tmp_path, cells, expected):
    lines = "".join(f"{cell},1.100,{A}\n" for cell in cells.split())
    (path := tmp_path / "in.csv").write_text(f"Code,Weight,url\n{lines}")
    assert given_back(path, 2)[1:] == [[value, 1.1] for value in expected]


@pytest.mark.parametrize("text", ["+49", "1e5", "1,5", "1,500%", "1" * 16, "2026-13-01", "5/4/26"])
def test_what_a_spreadsheet_would_alter_stays_text(text):
    assert typed(text) == (text, "")


def test_the_second_sheet_has_the_summary(tmp_path):
    async def count(crawler):
        crawler.stats.set_value("titlespider/entries", 300)

    stats = crawl([count, row(1)], {tmp_path / "out.xlsx": {}})
    found = list(openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[1].values)
    assert found[1:] == Totals.of(stats).table()
    assert ("URLs", 300) in found


def test_xlsx_cells_stay_text(tmp_path):
    texts = ["=1+1", "{=A1}", "007", "1e5", "https://example.org", "<r>&</r>", "_x0041_", " a\nb"]
    path = export(tmp_path / "out.xlsx", [row(1, title=text) for text in [*texts, "\x01\uffff"]])
    assert [found["title"] for found in read(path)][:-1] == texts
    cells = openpyxl.load_workbook(path).active["B"]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.parametrize("text", ["a\0\r\x1bb", "a_x2048.jpg", "]]>&amp;", "\ta\n"])
def test_xlsx_text_comes_back_whole(tmp_path, text):
    [found] = read(export(tmp_path / "out.xlsx", [row(1, title=text)]))
    assert found["title"] == text


def test_xlsx_refuses_more_columns_than_excel_has(tmp_path):
    widest = dict.fromkeys(map(str, range(16_384)), "x")
    assert read(export(tmp_path / "a.xlsx", [widest])) == [widest]
    stats = crawl([widest | {"more": "x"}], {tmp_path / "b.xlsx": {}})
    assert "16,384 columns" in stats[FAILURE_STAT]


# XlsxWriter has no way to close its temporary files short of writing the workbook.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_writing_a_workbook_can_be_cancelled():
    async def cancel_midway():
        exporter = XlsxExporter(file)
        for line in range(300):
            exporter.export_item(row(line))
        finishing = asyncio.create_task(exporter.finish_exporting())
        await asyncio.sleep(0)
        assert finishing.cancel()
        await asyncio.wait([finishing])

    file = io.BytesIO()
    asyncio.run(cancel_midway())
    gc.collect()
    assert not file.getvalue()


def test_xlsx_layout(tmp_path):
    items = [row(1, text="a\n" * 500), row(2, outcome="timeout", status=None)]
    sheet = openpyxl.load_workbook(export(tmp_path / "out.xlsx", items)).active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:V3")
    assert (sheet["D2"].fill.fill_type, sheet["D3"].fill.fill_type) == (None, "solid")
    assert sheet.column_dimensions["B"].width < sheet.column_dimensions["A"].width < 30
    assert (sheet["V1"].font.bold, sheet["A3"].font.bold) == (True, False)
    assert sheet.column_dimensions["V"].width < 70
    assert sheet.sheet_format.customHeight


@pytest.mark.parametrize(
    ("count", "sheets"), [(4, [[1, 2], [3, 4]]), (5, [[1, 2], [3, 4], [5]]), (0, [[]])]
)
def test_xlsx_goes_on_in_further_sheets(tmp_path, count, sheets):
    items = map(row, range(count, 0, -1))
    path = export(
        tmp_path / "out.xlsx", items, item_export_kwargs={"rows_per_sheet": 2}, fields=["line"]
    )
    found = [[cell.value for cell in sheet["A"]] for sheet in openpyxl.load_workbook(path)][:-1]
    assert found == [["line", *lines] for lines in sheets]
    with closing(openpyxl.load_workbook(path, read_only=True)) as book:  # goes by the stated size
        assert [sheet.max_row - 1 for sheet in book][:-1] == list(map(len, sheets))
