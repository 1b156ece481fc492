import csv
import datetime
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.lists.reading import A, B, C, read, refusal, save, urls
from titlespider.items import FIELDS
from titlespider.lists import limits


def parquet(records):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), out)
    return out.getvalue()


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def as_csv(records):
    out = io.StringIO()
    writer = csv.DictWriter(out, records[0])
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue()


@pytest.mark.parametrize(
    "value",
    [
        [A, B],
        [{"n/a": A}, {"n/a": B}],
        [{"page": {"url": A}}, {"page": {"url": B}}],
        [["name", "url"], ["a", A], ["b", B]],
        {"next": C, "tags": ["x"], "data": {"items": [{"link": A}, {"link": B}]}},
        {"news": [A], "blogs": [B]},
        {"Tides": A, "Ferries": B},
        {A: "Tides", B: "Ferries"},
        {"url": {"0": A, "1": B}, "id": {"0": 1, "1": 2}},
    ],
    ids=str,
)
def test_shapes_of_json(tmp_path, value):
    assert urls(save(tmp_path, json.dumps(value, indent=1))) == [A, B]


def test_bookmarks_in_folders(tmp_path):
    folder = {"name": "Sea", "children": [{"title": "Ferries", "uri": B, "iconUri": C}]}
    tree = {"roots": {"bar": {"children": [{"name": "Tides", "url": A}, folder]}}}
    assert [(entry.url, entry.columns) for entry in read(save(tmp_path, json.dumps(tree)))] == [
        (A, {"label": "Tides"}),
        (B, {"label": "Ferries"}),
    ]


def test_every_record_gives_an_entry_with_every_key(tmp_path):
    text = (
        f'{{"id": "# 1", "url": null}}\n\n{{"url": "{A}", "id": {2**70}, "title": "\\ud800"}}\n'
        f'{{"url": "{B}", "id": NaN, "tags": ["é", true]}}'
    )
    assert [(entry.line, entry.url, entry.columns) for entry in read(save(tmp_path, text))] == [
        (1, "", {"id": "# 1", "list_title": "", "tags": ""}),
        (3, A, {"id": str(2**70), "list_title": "?", "tags": ""}),
        (4, B, {"id": "", "list_title": "", "tags": '["é", true]'}),
    ]


def test_parquet_values_are_text(tmp_path):
    record = {"url": A, "n": 7, "day": datetime.date(2024, 3, 1), "none": None}
    [entry] = read(save(tmp_path, parquet([record])))
    assert (entry.line, entry.columns) == (1, {"n": "7", "day": "2024-03-01", "none": ""})


@pytest.mark.parametrize("write", [json.dumps, json_lines, parquet])
def test_two_fields_of_urls_need_a_choice(tmp_path, write):
    path = save(tmp_path, write([{"old": A, "new": B}, {"old": A, "new": C}]))
    assert "column=" in refusal(path)
    assert urls(path, column="new") == [B, C]


@pytest.mark.parametrize("write", [json.dumps, json_lines, parquet, as_csv])
@pytest.mark.parametrize("rows", [1, 3])
def test_our_own_output_gives_its_urls_and_the_users_columns(tmp_path, write, rows):
    row = dict.fromkeys(FIELDS, "x") | {"url": A, "final_url": B, "redirects": [C], "depth": 1}
    row |= {"text": f"See [this]({C}), or\n{C}.", "owner": "Ann"}
    path = save(tmp_path, write([row] * rows))
    assert [(entry.url, entry.columns) for entry in read(path)] == [(A, {"owner": "Ann"})] * rows
    assert urls(path, column="final_url") == [B] * rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[]", "no links"),
        (f'{{"url": "{A}"}}\n{{"url": "{B}', "malformed at line 2"),
        (f'[\n"{A}",\n"{B}"\n"{C}"]', "malformed at line 4"),
        ('{"a":' * 100_000, "nested too deeply"),
        (parquet([{"url": A}])[:-9], "damaged Parquet"),
    ],
    ids=["empty", "cut", "comma", "deep", "parquet"],
)
def test_problems_are_named(tmp_path, content, cause):
    assert cause in refusal(save(tmp_path, content))


def test_small_files_that_make_huge_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LIST_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    assert "1 MB" in refusal(save(tmp_path, parquet([{"url": A, "note": "x" * 30_000}] * 40)))
    assert "1,000 cells" in refusal(save(tmp_path, json_lines({"url": A, n: n} for n in range(40))))


@pytest.mark.parametrize("form", ["```json\n{}\n```\n", "// today\n{}", "/* a\nb */ {}\n# end"])
@pytest.mark.parametrize("write", [json.dumps, json_lines])
def test_comments_and_fences_around_json(tmp_path, form, write):
    entries = read(save(tmp_path, form.format(write([{"id": 1, "url": A}] * 2))))
    assert [(entry.url, entry.columns) for entry in entries] == [(A, {"id": "1"})] * 2
