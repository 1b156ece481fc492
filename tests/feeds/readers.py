"""Reads outputs back with other code than wrote them."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook


def read_csv(data, encoding="utf-8-sig", **dialect):
    lines = io.StringIO(data.decode(encoding), newline="")
    return list(csv.DictReader(lines, strict=True, **dialect))


def read_jsonl(data):
    return [json.loads(line) for line in data.splitlines()]


def read_xml(data):
    return [
        {field.get("name", field.tag): field.text for field in item}
        for item in ElementTree.fromstring(data)
    ]


def read_xlsx(data):
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(data))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    return [dict(zip(header, cells, strict=True)) for cells in rows]


def read_parquet(data):
    return pytest.importorskip("pyarrow.parquet").ParquetFile(io.BytesIO(data)).read().to_pylist()


READERS = {
    "json": json.loads,
    "jsonl": read_jsonl,
    "csv": read_csv,
    "tsv": lambda data: read_csv(data, delimiter="\t"),
    "xml": read_xml,
    "xlsx": read_xlsx,
    "parquet": read_parquet,
}


def read(path):
    return READERS[path.suffix[1:]](path.read_bytes())


def lines_of(rows):
    return [int(row["line"]) for row in rows]
