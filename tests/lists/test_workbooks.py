import datetime
import random
import struct
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from tests.lists.reading import A, B, C, read, refusal, save, urls, zipped
from titlespider.errors import UserError
from titlespider.lists import limits

FILES = Path(__file__).with_name("files")  # saved by LibreOffice


def xlsx(tmp_path, **sheets):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


def ods(rows):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f'<office:body><office:spreadsheet><table:table table:name="One">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def xlsb(text, places):
    """One text in each (row, column) of `places`. The records are those of [MS-XLSB]."""

    def varint(number):
        return (
            bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)
        )

    def record(kind, *numbers, strings=()):
        body = struct.pack(f"<{len(numbers)}I", *numbers)
        body += b"".join(struct.pack("<I", len(s)) + s.encode("utf-16-le") for s in strings)
        return varint(kind) + varint(len(body)) + body

    string = b"\0" + struct.pack("<I", len(text)) + text.encode("utf-16-le")
    cells = b"".join(record(0, row, 0, 0, 0) + record(7, column, 0, 0) for row, column in places)
    relation = '<Relationship Id="r" Type="/worksheet" Target="worksheets/sheet1.bin"/>'
    return zipped(
        {
            "xl/workbook.bin": record(156, 0, 1, strings=["r", "One"]) + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{relation}</Relationships>",
            "xl/sharedStrings.bin": record(159, 1, 1) + varint(19) + varint(len(string)) + string,
            "xl/worksheets/sheet1.bin": record(148, 0, 0, 0, 0) + record(145) + cells + record(146),
        }
    )


def test_values_are_text_as_shown(tmp_path):
    values = {
        "007": "007",
        "42": 42,
        "0.3": 0.1 + 0.2,
        "0.00001": 1e-5,
        "123456789012345": 123456789012345,
        "TRUE": True,
        "2024-03-01": datetime.date(2024, 3, 1),
        "2024-03-01T09:30:00": datetime.datetime(2024, 3, 1, 9, 30),
    }
    rows = [["Report"], [], [None, "url", "value"], *([None, A, v] for v in values.values())]
    entries = read(xlsx(tmp_path, One=rows))
    assert [entry.columns for entry in entries] == [{"value": shown} for shown in values]
    assert entries[0].line == 4


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [("000", 7, "007"), ("00\\-000", 950, "00-950"), ("00", 123, "123"), ("0%", 0.155, "15.5%")],
)
def test_number_formats_that_carry_meaning(tmp_path, code, value, shown):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(1, 1, A)
        sheet.write(1, 2, value, book.add_format({"num_format": code}))
    assert read(tmp_path / "a.xlsx")[0].columns == {"column_3": shown}


def test_hyperlinks_count_and_their_labels_are_kept(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, ["Company", "id"])
        sheet.write_column(1, 2, range(1, 7))
        sheet.write_url(1, 1, f"{A}#top", string="Acme")
        sheet.write_formula(2, 1, f'=HYPERLINK("{B}","Bee")', None, "Bee")
        sheet.write_formula(3, 1, f'=HYPERLINK("{C}/"&C4,"Cee")', None, "Cee")
        sheet.write_formula(4, 1, f'=HYPERLINK(CONCATENATE("{C}/",$C$5),"Dee")', None, "Dee")
        sheet.write_formula(5, 1, f'=HYPERLINK("{C}/"&LOWER(C6),"Eee")', None, "Eee")
        sheet.write_url(6, 1, A, string=B)
    assert [(entry.url, entry.columns["Company"]) for entry in read(tmp_path / "a.xlsx")] == [
        (f"{A}#top", "Acme"),
        (B, "Bee"),
        (f"{C}/3", "Cee"),
        (f"{C}/4", "Dee"),
        ("Eee", "Eee"),
        (B, B),
    ]


def test_a_filled_down_formula_follows_its_row(tmp_path):
    path = xlsx(tmp_path, One=[["a", f'=HYPERLINK("{A}/"&A1,"open")'], ["b", "=FILLED"]])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = (
        parts["xl/worksheets/sheet1.xml"]
        .replace(b"<f>FILLED</f>", b'<f t="shared" si="0"/>')
        .replace(b"<f>", b'<f t="shared" ref="B1:B2" si="0">')
    )
    assert urls(save(tmp_path, zipped(parts))) == [f"{A}/a", f"{A}/b"]


@pytest.mark.parametrize("above", [[], [["url"], [A]]])
def test_a_link_formula_that_was_never_calculated(tmp_path, above):
    book = openpyxl.Workbook()
    for row in [*above, [f'=HYPERLINK("{B}","open")']]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert urls(tmp_path / "a.xlsx") == ([A, B] if above else [B])


def test_a_column_of_links_to_the_url_column_is_no_rival(tmp_path):
    assert urls(xlsx(tmp_path, One=[['=HYPERLINK(B1,"open")', A]])) == [A]


def test_ods_links_after_repeated_rows_and_cells(tmp_path):
    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    text = 'table:table-cell office:value-type="string"'
    rows = (
        f'<table:table-row table:number-rows-repeated="3">{gap}</table:table-row>'
        f'<table:table-row>{gap}<{text}><text:p><text:a xlink:href="{A}">Acme</text:a></text:p>'
        '</table:table-cell><table:table-cell office:value-type="float" office:value="7">'
        "<text:p>007</text:p></table:table-cell></table:table-row>"
        f"""<table:table-row>{gap}<{text} table:formula='of:=HYPERLINK("{B}";"Bee")'>"""
        "<text:p>Bee</text:p></table:table-cell></table:table-row>"
    )
    entries = read(save(tmp_path, ods(rows)))
    assert [(entry.line, entry.url, entry.columns) for entry in entries] == [
        (4, A, {"column_3": "Acme", "column_4": "007"}),
        (5, B, {"column_3": "Bee", "column_4": ""}),
    ]


def test_the_sheet_with_urls_is_found(tmp_path):
    assert urls(xlsx(tmp_path, Cover=[["Hello"]], Empty=[], Links=[[A]])) == [A]


@pytest.mark.parametrize(("shown", "expected"), [(A, A), ("Hello", B)])
def test_a_hidden_sheet_is_the_last_resort(tmp_path, shown, expected):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write("A1", shown)
        hidden = book.add_worksheet()
        hidden.write("A1", B)
        hidden.hide()
    assert urls(tmp_path / "a.xlsx") == [expected]
    assert urls(tmp_path / "a.xlsx", sheet="2") == [B]


def test_urls_on_several_sheets_need_a_choice(tmp_path):
    path = xlsx(tmp_path, Old=[[A]], New=[["x"]] * 600 + [[B]])
    assert "'Old', 'New'; choose one with -a sheet=" in refusal(path)
    assert urls(path, sheet="old") == urls(path, sheet="1") == [A]
    assert "no sheet 'Other'" in refusal(path, sheet="Other")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"ppt/presentation.xml": "<a/>"}), "PowerPoint"),
        (zipped({"xl/workbook.xml": "<a"}), "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Office file"),
    ],
    ids=["slides", "xml", "ole"],
)
def test_other_documents_are_named(tmp_path, content, cause):
    assert cause in refusal(save(tmp_path, content))


def test_zip_bombs(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LIST_BYTES", 2**20)
    bomb = bytearray(zipped({"xl/workbook.xml": bytes(2**21)}))
    assert "limit of 1 MB" in refusal(save(tmp_path, bytes(bomb)))
    struct.pack_into("<I", bomb, bomb.rindex(b"PK\1\2") + 24, 10)  # the declared size
    assert "damaged" in refusal(save(tmp_path, bytes(bomb)))


@pytest.mark.parametrize("first", ["A1", "XFC1048576"])
def test_a_cell_in_the_far_corner(tmp_path, first):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(first, A)
        sheet.write("XFD1048576", f'=HYPERLINK({first},"open")')
    assert "too many cells" in refusal(tmp_path / "a.xlsx")


def test_damage_gives_the_same_entries_or_a_message(tmp_path):
    rng = random.Random(6)
    whole = xlsx(tmp_path, One=[["url"], [A]]).read_bytes()
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[rng.randrange(4, len(whole))] = rng.randrange(256)
        try:
            assert urls(save(tmp_path, bytes(damaged))) == [A]
        except UserError as error:
            assert "list.txt" in str(error)


@pytest.mark.parametrize(("stray", "refused"), [("B1048576", False), ("AD1048576", True)])
def test_a_stray_cell_in_the_last_row(tmp_path, stray, refused):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write("A1", B)
        sheet = book.add_worksheet()
        sheet.write("A1", A)
        sheet.write(stray, " ")
    assert urls(tmp_path / "a.xlsx", sheet="1") == [B]
    if refused:
        assert "too many cells" in refusal(tmp_path / "a.xlsx", sheet="2")
    else:
        assert urls(tmp_path / "a.xlsx", sheet="2") == [A]


def test_an_everyday_workbook_starts_no_process(tmp_path, monkeypatch):
    monkeypatch.delattr("subprocess.run")
    assert urls(xlsx(tmp_path, One=[["url", "n"], *[[A, 1]] * 1000])) == [A] * 1000


def test_xls():
    assert [(e.url, e.columns) for e in read(FILES / "links.xls")] == [(A, {"id": "7"})]
    assert "256 MB of memory" in refusal(FILES / "stray_cell.xls")  # in IV65536


def test_xlsb(tmp_path):
    assert urls(save(tmp_path, xlsb(A, [(0, 0), (1, 0)]))) == [A, A]
    assert "256 MB of memory" in refusal(save(tmp_path, xlsb(A, [(0, 0), (1_048_575, 60)])))


def test_repeated_text_counts_each_time(tmp_path):
    long = "x" * 30_000
    assert len(urls(xlsx(tmp_path, One=[[A, long]] * 30))) == 30
    cell = (
        f'<table:table-cell office:value-type="string"><text:p>{long}</text:p></table:table-cell>'
    )
    for content in (
        ods(f'<table:table-row table:number-rows-repeated="100000">{cell}</table:table-row>'),
        xlsx(tmp_path, One=[[long] * 3] * 5000).read_bytes(),
        xlsb(long, [(row, 0) for row in range(30_000)]),
    ):
        assert "MB of memory" in refusal(save(tmp_path, content))


def test_formulas_that_repeat_a_cell_count_each_time(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LIST_BYTES", 2**20)
    rows = [[A + "a" * 2000], *[[f"=HYPERLINK({'&'.join(['A1'] * 100)})"]] * 6]
    assert "limit of 1 MB" in refusal(xlsx(tmp_path, One=rows))
