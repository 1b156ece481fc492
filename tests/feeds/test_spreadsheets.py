import asyncio
import codecs
import csv
import gzip
import io
import os
import random
import signal

import pytest

from tests.feeds.crawl import crawl, export, row, run_program
from tests.feeds.readers import lines_of, read, read_csv
from titlespider.errors import UserError
from titlespider.feeds.formats.csv import excel_cell
from titlespider.items import FIELDS
from titlespider.lists.opening import open_list
from titlespider.stats import FAILURE_STAT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
GZIP = ["scrapy.extensions.postprocessing.GzipPlugin"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.csv"


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "\n=1", "＝1", "+49 30 12"]
)
def test_formulas_get_an_apostrophe(text):
    assert excel_cell(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["-5", "+3.5", "-1,234.50", "-1e-3", "-5%", "-", "007", "a=b", "", "a; -b ;-)"]
)
def test_harmless_cells_stay(text):
    assert excel_cell(text) == text


def test_no_formula_appears_where_excel_splits_at_semicolons(path):
    export(path, [row(1, title="a;=1+1;@b;", text='c;"=2')], fields=["line", "title", "text"])
    cells = path.read_text("utf-8-sig").split(";")
    assert len(cells) == 5
    assert not [cell for cell in cells if cell.lstrip('"').startswith(("=", "@"))]


def test_csv_for_excel(path):
    item = row(1, title="=1+1", text="one\ntwo", redirects=["a", "b"], **{"=head": "x\ny"})
    [found] = read(export(path, [item]))
    assert path.read_bytes().startswith(codecs.BOM_UTF8 + b"line,url,")
    assert (found["title"], found["text"], found["redirects"]) == ("'=1+1", "one two", "a, b")
    assert found["'=head"] == "x\ny"


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("plain", [False, True])
def test_an_output_that_is_listed_again_gives_the_users_cells(tmp_path, name, plain):
    url = "https://example.org/a;-b"
    cells = ["+44 20 7946", "=me", " @ann", "=a;=b", "-5", "'-5", "'tis", "a;'b", "'"]
    cells += ["'=kept", "a;'=kept"] * plain
    items = [row(1, url=url, **{"=owner": cell}) for cell in cells]
    path = export(tmp_path / name, items, {"TITLESPIDER_CSV_PLAIN": plain})
    found = [(entry.url, entry.columns) for entry in open_list(str(path), None).entries]
    assert found == [(url, {"=owner": cell}) for cell in cells]


@pytest.mark.parametrize("above", ["sep=,\n", "Link audit\n\n"])
def test_an_output_is_known_below_added_lines(path, above):
    text = export(path, [row(1, owner="=me")]).read_text("utf-8-sig")
    path.write_text(above + text, "utf-8-sig")
    assert [entry.columns for entry in open_list(str(path), None).entries] == [{"owner": "=me"}]


@pytest.mark.parametrize("headings", ["url,a,b,c,d", "url,title,status,notes,outcome"])
def test_a_users_own_table_keeps_its_apostrophes(path, headings):
    path.write_text(f"{headings},owner\nhttps://example.org/,,,,,'=me\n", "utf-8-sig")
    [entry] = open_list(str(path), None).entries
    assert entry.columns["owner"] == "'=me"


def test_plain_csv_for_programs(path):
    item = row(1, title="=1+1", text="one\ntwo" * 9000)
    [found] = read(export(path, [item], {"TITLESPIDER_CSV_PLAIN": "1"}))
    assert path.read_bytes().startswith(b"line,url,")
    assert (found["title"], found["text"]) == (item["title"], item["text"])


@pytest.mark.parametrize(("name", "dialect"), [("out.csv", "excel"), ("out.tsv", "excel-tab")])
@pytest.mark.parametrize("fields", ["a", "abc"])
def test_plain_csv_is_what_the_csv_module_writes(tmp_path, name, dialect, fields):
    rng = random.Random(0)
    items = [
        {field: "".join(rng.choices('aé ,;"\t\r\n', k=rng.randrange(4))) for field in fields}
        for _ in range(200)
    ]
    expected = io.StringIO()
    csv.writer(expected, dialect).writerows([fields, *(item.values() for item in items)])
    path = export(tmp_path / name, items, {"TITLESPIDER_CSV_PLAIN": True})
    assert path.read_bytes().decode() == expected.getvalue()


def test_csv_options(path):
    options = {"delimiter": ";", "include_headers_line": False, "join_multivalued": "|"}
    items = [row(2, title="é日"), row(1, notes=["a", "b"])]
    export(path, items, fields=["title", "notes"], encoding="cp1252", item_export_kwargs=options)
    assert path.read_bytes() == b"Page 1;a|b\r\n\xe9?;\r\n"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_long_cells_are_visibly_cut_in_utf16_units(tmp_path, name):
    texts = ["😀" * 20_000, "=" + "😀" * 20_000, "x" * 40_000]
    for found in read(export(tmp_path / name, [row(1, text=text) for text in texts])):
        assert 32_000 < len(found["text"].encode("utf-16-le")) // 2 <= 32_767
        assert found["text"].endswith("[…cut]")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_list_order_even_without_the_line_column(tmp_path, name):
    lines = random.Random(0).sample(range(1, 101), 100)
    items = [row(n, memo='a\r\n"b",' * n * 50) for n in lines]
    found = read(export(tmp_path / name, items, fields=["title", "memo"]))
    assert [r["title"] for r in found] == [f"Page {n}" for n in range(1, 101)]
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_list_order_on_standard_output():
    result = run_program([row(2), row(3), row(1)], {"stdout:": {"format": "csv"}})
    assert lines_of(read_csv(result.stdout)) == [1, 2, 3]


def test_list_order_after_an_interruption(path):
    async def interrupt(crawler):
        while len(path.read_bytes().splitlines() if path.exists() else ()) < 3:
            await asyncio.sleep(0.02)
        await crawler.engine.close_spider_async(reason="shutdown")

    export(path, [row(2), row(1), interrupt, row(3)])
    assert lines_of(read(path)) == [1, 2]


def test_an_empty_csv_has_the_lists_columns(path):
    export(path, [], columns=("sku",))
    assert path.read_text("utf-8-sig").strip() == ",".join([*FIELDS, "sku"])


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_found_pages_follow_their_listed_page_by_depth_then_url(tmp_path, name):
    places = {"e": (2, 0), "b": (1, 2), "d": (1, 1), "f": (None, None), "c": (1, 1), "z": (1, 0)}
    items = [row(line, depth=depth, url=url) for url, (line, depth) in places.items()]
    assert [r["url"] for r in read(export(tmp_path / name, items))] == list("zcdbef")


def test_late_columns_leave_no_short_record_and_can_be_appended_to(path):
    export(path, [row(1), row(2, b="x"), row(3, c="y")])
    found = read(export(path, [row(4, c="z")]))
    assert [(r["b"], r["c"]) for r in found] == [("", ""), ("x", ""), ("", "y"), ("", "z")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("options", [{}, {"postprocessing": GZIP}])
def test_appending_sorts_this_run_and_repeats_nothing(path, encoding, options):
    for lines in [9, 8], [], [2, 1]:
        export(path, map(row, lines), encoding=encoding, **options)
    data = gzip.decompress(path.read_bytes()) if options else path.read_bytes()
    assert lines_of(read_csv(data, encoding.replace("8", "8-sig"))) == [8, 9, 1, 2]


def test_appending_to_a_csv_that_lacks_a_final_line_end(path):
    path.write_bytes(b"line\r\n9")
    assert lines_of(read(export(path, map(row, [2, 1]), fields=["line"]))) == [9, 1, 2]


def test_appending_to_other_columns_is_refused_up_front(path):
    path.write_bytes(b"name,price\r\n")
    with pytest.raises(UserError, match="other columns: use -O"):
        crawl([row(1)], {path: {}})
    assert path.read_bytes() == b"name,price\r\n"


def test_columns_known_only_from_the_first_row_are_checked_then(path):
    before = export(path, [row(1, sku="1")]).read_bytes()
    assert "no column for 'price'" in crawl([row(1, price="2")], {path: {}})[FAILURE_STAT]
    assert path.read_bytes() == before


@posix_only
def test_sorting_keeps_links_and_permissions(path):
    real = path.with_name("real.csv")
    real.touch(0o600)
    path.symlink_to(real)
    export(path, map(row, [2, 1]))
    assert (lines_of(read(real)), real.stat().st_mode & 0o777) == ([1, 2], 0o600)
    assert path.is_symlink()


@posix_only
def test_a_kill_during_the_sort_loses_no_row(path):
    prelude = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)"
    result = run_program([row(2), row(3), row(1)], {str(path): {}}, prelude)
    assert result.returncode == -signal.SIGKILL
    assert lines_of(read(path)) == [2, 3, 1]


def test_a_failed_sort_loses_no_row(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "holds every row" in crawl(map(row, [2, 1]), {path: {}})[FAILURE_STAT]
    assert lines_of(read(path)) == [2, 1]
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_another_program_changed_is_not_sorted(path):
    async def add_a_row(crawler):
        while not (path.exists() and path.stat().st_size):
            await asyncio.sleep(0.02)
        with path.open("ab") as file:
            file.write(b"7\r\n")

    export(path, [row(2), add_a_row, row(1)], fields=["line"])
    assert lines_of(read(path)) == [2, 7, 1]
