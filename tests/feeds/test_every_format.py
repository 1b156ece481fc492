import gzip
import json
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest
from scrapy import Field, Item

from tests.feeds.crawl import crawl, export, row
from tests.feeds.readers import READERS, lines_of, read, read_jsonl
from titlespider.feeds.formats import FORMATS
from titlespider.items import FIELDS, Note
from titlespider.options import Options

needs_pyarrow = pytest.mark.skipif(not find_spec("pyarrow"), reason="needs the parquet extra")
GZIP = ["scrapy.extensions.postprocessing.GzipPlugin"]


@pytest.fixture(params=[pytest.param(f, marks=[needs_pyarrow] * (f == "parquet")) for f in READERS])
def path(request, tmp_path):
    return tmp_path / f"out.{request.param}"


def test_every_field_comes_back_in_order(path):
    title = 'Ωmega, "日本語" <b>&amp; 😀'
    [found] = read(export(path, [row(1, title=title, sku="007")]))
    order = sorted if path.suffix == ".xlsx" else list  # A workbook has an order of its own.
    assert order(found) == order([*FIELDS, "sku"])
    assert (found["title"], found["outcome"], found["sku"]) == (title, "ok", "007")


def test_a_lone_surrogate_loses_no_row(path):
    odd = {"title": "a\ud800b", "redirects": ["\udfff"], "c\udc80": "\udc80"}
    [found] = read(export(path, [row(1, **odd)]))
    assert (found["title"], found["c\ufffd"]) == ("a\ufffdb", "\ufffd")


def test_fields_choose_and_rename(path):
    rows = read(export(path, [row(1)], fields={"title": "Titel", "url": "Link"}))
    assert [list(r.items()) for r in rows] == [
        [("Titel", "Page 1"), ("Link", "https://example.org/1")]
    ]


def test_compressed_batches(path):
    template = path.with_stem("%(batch_id)d")
    export(template, map(row, [1, 2, 3]), batch_item_count=2, postprocessing=GZIP)
    batches = [gzip.decompress(file.read_bytes()) for file in sorted(path.parent.iterdir())]
    assert [lines_of(READERS[path.suffix[1:]](batch)) for batch in batches] == [[1, 2], [3]]


def test_an_empty_feed_is_a_valid_file(path):
    assert read(export(path, [])) == []


def test_other_item_types_and_odd_values(path):
    @dataclass
    class Found:
        title: str
        price: Decimal
        day: date

    class Shouted(Item):
        title = Field(serializer=str.upper)

    items = [Found("a", Decimal("1.50"), date(2026, 5, 4)), Shouted(title="b")]
    first, second = read(export(path, items))
    assert first == {"title": "a", "price": "1.50", "day": "2026-05-04"}
    assert second["title"] == "B"


def test_a_key_that_only_later_rows_have_gets_its_column(path):
    items = [row(3), row(1, b="x"), row(4), row(2, c="y")]
    found = {
        int(r["line"]): (r.get("b") or "", r.get("c") or "") for r in read(export(path, items))
    }
    assert found == {1: ("x", ""), 2: ("", "y"), 3: ("", ""), 4: ("", "")}


def test_the_fields_argument_is_for_feeds_without_their_own(path):
    other = path.with_stem("other")
    asked = Options(fields=("sku", "author"), added=("author",))
    feeds, settings = {path: {}, other: {"fields": ["title"]}}, {"FEED_EXPORT_FIELDS": "line"}
    crawl([row(1, author="Ann", sku="x")], feeds, settings, options=asked, columns=("sku",))
    assert [*read(path)[0].items()] == [("sku", "x"), ("author", "Ann")]
    assert read(other) == [{"title": "Page 1"}]


def test_optional_fields_keep_their_types(path):
    data = [{"@type": "Thing", "n": [1, None]}, {"name": "é"}]
    values = {"words": 7, "price": 1.5, "indexable": False, "redirect_statuses": [301, 302]}
    values |= {"structured_data": data, "previous": {"status": 200}}
    items = [row(1, **dict.fromkeys(values)), row(2, **values)]
    empty, found = read(export(path, items, asked=Options(added=tuple(values))))
    assert {empty[name] for name in values} <= {None, ""}
    if "json" not in path.suffix:
        found |= {name: json.loads(found[name]) for name in ("structured_data", "previous")}
    as_text = {"words": "7", "price": "1.5", "indexable": "False", "redirect_statuses": "301, 302"}
    differences = {
        ".csv": as_text,
        ".tsv": as_text,
        ".xml": as_text | {"indexable": "false", "redirect_statuses": None},
        ".xlsx": {"redirect_statuses": "301, 302"},
    }
    assert {name: found[name] for name in values} == values | differences.get(path.suffix, {})


def test_json_is_never_altered_for_spreadsheets(tmp_path):
    item = row(1, title="=1+1", text="a\nb" * 20_000, notes=[Note.TRUNCATED], big=2**70)
    assert read(export(tmp_path / "out.jsonl", [item])) == [item]


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1", "utf-8-sig"])
def test_json_in_other_encodings_keeps_every_character(tmp_path, encoding):
    items = [row(1, title="é 日本"), row(2)]
    path = export(tmp_path / "out.json", items, encoding=encoding, indent=3)
    text = path.read_text(encoding)
    assert json.loads(text) == items
    assert '\n   "line": 1' in text


def test_json_encoder_options(tmp_path):
    options = {"sort_keys": True, "ensure_ascii": True}
    path = export(tmp_path / "out.jsonl", [{"b": "é", "a": 1}], item_export_kwargs=options)
    assert path.read_bytes() == b'{"a": 1, "b": "\\u00e9"}\n'


def test_appending_to_json_lines_that_lack_a_final_line_end(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_bytes(b'{"line": 9}')
    assert lines_of(read(export(path, map(row, [2, 1])))) == [9, 2, 1]


@pytest.mark.parametrize(
    "options", [{}, {"encoding": "ascii", "indent": 2}, {"encoding": "utf-16"}]
)
def test_xml_is_well_formed_whatever_it_holds(tmp_path, options):
    names = ["my column", "1st", "", 'a"<&\n', "x:y", "名前"]
    item = row(1, title="\0\x0b\uffff]]>\r\né", redirects=["a", "b"], **dict.fromkeys(names, "v"))
    path = export(tmp_path / "out.xml", [item], **options)
    [found] = read(path)
    assert found["title"] == "\ufffd\ufffd\ufffd]]>\r\né"
    assert list(found)[len(FIELDS) :] == names
    assert [v.text for v in ElementTree.parse(path).iterfind("item/redirects/value")] == ["a", "b"]


@needs_pyarrow
def test_parquet_is_typed_and_grouped(tmp_path, monkeypatch):
    from pyarrow.parquet import read_metadata

    monkeypatch.setattr("titlespider.feeds.formats.parquet.GROUP_SIZE", 10_000)
    items = [row(n, text="x" * 5000, notes=[Note.TRUNCATED], status=None) for n in range(5)]
    path = export(tmp_path / "out.parquet", items)
    when = datetime(2026, 5, 4, 3, 2, 1, tzinfo=UTC)
    assert read(path) == [item | {"fetched_at": when} for item in items]
    assert read_metadata(path).num_row_groups == 3
    assert read_metadata(path).schema.to_arrow_schema().field("status").type == "int32"


def test_bulk_indexes_pages_deletes_gone_ones_and_ignores_outages(tmp_path):
    url = "https://example.org/" + "é" * 600
    first = [row(1, url=url), row(2)]
    second = [
        row(7, url=url, outcome="http_error", status=404, change="gone"),
        row(8, outcome="timeout", change="unknown"),
        row(9, outcome="http_error", status=503),
        row(10, notes=[Note.TRUNCATED], change="unknown"),
    ]
    options = {"fields": ["title"], "indent": 2, "encoding": "utf-16"}
    one, page, two, _ = read_jsonl(export(tmp_path / "1.bulk", first, **options).read_bytes())
    assert page == {"title": "Page 1"}
    assert one != two
    assert len(one["index"]["_id"].encode()) <= 512
    assert read_jsonl(export(tmp_path / "2.bulk", second).read_bytes()) == [
        {"delete": one["index"]}
    ]


@pytest.mark.parametrize(
    ("fields", "actions"),
    [
        ({"notes": ["error_page"]}, []),
        ({"notes": ["blank"], "change": "new"}, []),
        ({"notes": ["login_page"], "redirect_statuses": [301, 302]}, []),
        ({"notes": ["redirected_home"], "redirect_statuses": [301]}, ["index"]),
        ({"notes": ["soft_404"]}, []),
        ({"notes": ["soft_404"], "change": "changed"}, ["delete"]),
        ({"notes": ["parked"], "change": "unchanged"}, ["delete"]),
        ({"notes": ["soft_404", "truncated"], "change": "unknown"}, []),
        ({"notes": ["truncated"], "change": "new"}, ["index"]),
    ],
)
def test_bulk_takes_no_stand_in_for_the_page(tmp_path, fields, actions):
    lines = read_jsonl(export(tmp_path / "1.bulk", [row(1, **fields)]).read_bytes())
    assert [action for line in lines[::2] for action in line] == actions


def test_bulk_ids_go_by_url_and_removed_pages_are_deleted(tmp_path):
    found = [row(1, url=f"https://example.org/{name}", depth=1) for name in "ab"]
    path = export(tmp_path / "1.bulk", [*found, found[1] | {"line": None, "change": "removed"}])
    a, _, b, _, deletion = read_jsonl(path.read_bytes())
    assert a != b
    assert deletion == {"delete": b["index"]}


def test_bulk_field_names_are_ones_that_the_servers_take(tmp_path):
    item = row(1, **{"_id": 1, "title.de": 2, "title_de": 3, " ": 4})
    _, document = read_jsonl(export(tmp_path / "1.bulk", [item]).read_bytes())
    own = list(document.items())[len(FIELDS) :]
    assert own == [("list_id", 1), ("title_de_", 2), ("title_de", 3), ("list", 4)]
    chosen = export(tmp_path / "2.bulk", [item], fields={"title": "page.title"})
    assert read_jsonl(chosen.read_bytes())[1] == {"page.title": "Page 1"}


def test_a_users_own_exporter_gets_the_real_file(tmp_path):
    path = tmp_path / "out.txt"
    exporters = {"txt": "scrapy.exporters.CsvItemExporter"}
    crawl([{"a": 1}], {path: {}}, {"FEED_EXPORTERS": exporters})
    assert path.read_bytes() == b"a\r\n1\r\n"


def test_loading_the_exporters_imports_no_heavy_library():
    modules = ", ".join({path.rpartition(".")[0] for path in FORMATS.values()})
    code = f"import sys, {modules}; print({{'pyarrow', 'xlsxwriter'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
