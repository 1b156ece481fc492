import asyncio
import os
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest
from scrapy import Spider
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings

from tests.feeds.crawl import SETTINGS, RowsSpider, crawl, row, run_program
from tests.feeds.readers import READERS, lines_of, read, read_csv
from titlespider.crawl.abort import abort
from titlespider.errors import UserError
from titlespider.feeds.checks import check_columns, prepare_feeds
from titlespider.feeds.places import local_path
from titlespider.options import Options
from titlespider.stats import FAILURE_STAT, OUTPUTS_STAT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
GZIP = "scrapy.extensions.postprocessing.GzipPlugin"
REMOTE = "remote://ann:secret@host/out.csv"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepared(feeds, **settings):
    settings = Settings(SETTINGS | settings)
    settings.set("FEEDS", feeds, "cmdline")
    prepare_feeds(settings, RowsSpider())
    return settings.getdict("FEEDS")


def remote_storage(upload):
    class Remote:
        supported_modes = frozenset({"overwrite"})

        def __init__(self, uri, *, feed_options):
            pass

        def open(self, spider):
            return NamedTemporaryFile()

        async def store(self, file):
            with file:
                file.seek(0)
                upload(file.read())

    return {"FEED_STORAGES": {"remote": Remote}, "FEED_MODE": "overwrite"}


@pytest.mark.parametrize(
    ("uri", "options", "cause"),
    [
        ("folder", {"format": "csv"}, "is a folder"),
        ("new/", {"format": "csv"}, "is a folder"),
        ("old.json/sub/out.csv", {}, "Not a directory"),
        ("x" * 300 + ".csv", {}, "too long"),
        ("out.doc", {}, "'doc', is not one of bulk, csv"),
        ("gopher://ann:secret@host/out.csv", {}, "'gopher', is not one of file, ftp"),
        ("ftp:///out.csv", {}, "no host"),
        ("ftp://host/out.csv", {"mode": "append"}, "repeat its header"),
        ("s3://bucket/out.csv", {}, "pip install boto3"),
        ("out.parquet", {}, r"extra 'parquet'"),
        ("old.json", {"mode": "create"}, "exists already"),
        ("out.csv", {"mode": "update"}, "its mode"),
        ("out.csv", {"batch_item_count": 5}, "batches need"),
        ("%(batch_id).csv", {"batch_item_count": 5}, "lacks its type"),
        ("%(time)d.csv", {}, "number is required"),
        ("out.csv", {"encoding": "klingon"}, "unknown encoding"),
        ("out.csv", {"item_export_kwargs": {"delimeter": ";"}}, "delimeter"),
        ("out.csv", {"postprocessing": ["no.Such"]}, "No module"),
        ("out.csv", {"postprocessing": [GZIP], "gzip_compresslevel": 99}, "Cannot write out.csv"),
        ("out.csv", {"encoding": "hex"}, "not a text encoding"),
        ("out.csv", {"fields": "url,title"}, "must be a list"),
        ("out.csv", {"item_classes": ["no.Such"]}, "No module"),
        ("out.csv", {"item_export_kwargs": {"errors": "skip"}}, "unknown error handler"),
        ("%(batch_id)d.csv", {"batch_item_count": "5"}, "whole number"),
        ("ftp://host:port/out.csv", {}, "Port"),
        ("./new/good.csv", {}, "two outputs"),
        *[("old.json", {"format": f}, "use -O") for f in ("json", "xml", "xlsx", "html")],
    ],
)
def test_a_bad_feed_is_refused_and_nothing_is_touched(tmp_path, monkeypatch, uri, options, cause):
    monkeypatch.setitem(sys.modules, "boto3", None)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    Path("folder").mkdir()
    Path("old.json").write_text("[]")
    with pytest.raises(UserError, match=cause) as caught:
        prepared({"new/good.csv": {}, uri: options})
    assert "secret" not in str(caught.value)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "old.json"]
    assert Path("old.json").read_text() == "[]"


@pytest.mark.parametrize("options", [{"compression": "squash"}, {"compresion": "zstd"}])
def test_parquet_options_are_tried_first(options):
    pytest.importorskip("pyarrow")
    with pytest.raises(UserError, match=r"squash|compresion"):
        prepared({"out.parquet": {"item_export_kwargs": options}})


def check_names(feed=None, fields=None, spider=Spider, **settings):
    settings = Settings(SETTINGS | {"FEEDS": {"out.csv": feed or {}}} | settings)
    spider = spider("any", options=Options(fields=fields, added=("own",)), columns=("sku",))
    prepare_feeds(settings, spider)
    check_columns(settings, spider)


def test_a_field_that_no_row_could_have_is_refused():
    check_names(fields=("sku", "own", "url"))
    check_names(fields=("zzz",), ITEM_PIPELINES={"their.Pipeline": 1})
    check_names(fields=("zzz",), spider=RowsSpider)
    for given, message in [
        ({"fields": ("titel",)}, "^fields=: .* did you mean 'title'"),
        ({"FEED_EXPORT_FIELDS": "url,author"}, "^FEED_EXPORT_FIELDS: .* add=author"),
        ({"feed": {"fields": {"SKU": "sku"}}}, "^The fields of out.csv: .* 'SKU'"),
    ]:
        with pytest.raises(UserError, match=message):
            check_names(**given)


def test_a_failing_item_processor_fails_the_run(caplog):
    stats = crawl([row(1)], {"out.csv": {"item_processor": lambda item: [item["price"]]}})
    assert "KeyError('price')" in stats[FAILURE_STAT]
    assert not [r for r in caplog.records if r.exc_info and r.levelname != "DEBUG"]


def test_an_unknown_placeholder_is_refused():
    with pytest.raises(UserError, match="'nmae'"):
        crawl([row(1)], {"%(nmae)s.csv": {}})


def test_feeds_get_the_mode_that_scrapy_would_use():
    feeds = {"a.csv": {}, "ftp://host/a.csv": {}, "b.csv": {"overwrite": True}}
    assert [*prepared(feeds).values()] == [
        {"mode": m} for m in ("append", "overwrite", "overwrite")
    ]
    assert prepared({"a.csv": {}}, FEED_MODE="create") == {"a.csv": {"mode": "create"}}


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("out/a b.csv", Path("out/a b.csv")),
        ("file:///data/a%20b.csv", Path("/data/a b.csv")),
        (r"C:\out.csv", Path(r"C:\out.csv")),
        ("stdout:", None),
        ("s3://bucket/a.csv", None),
    ],
)
def test_local_path(uri, path):
    assert local_path(uri) == path


def test_places_written_are_listed_without_passwords(caplog):
    caplog.set_level("INFO")
    uploads = []
    feeds = {"%(name)s-%(batch_id)d.jsonl": {"batch_item_count": 2}, REMOTE: {}}
    stats = crawl(map(row, [3, 1, 2]), feeds, remote_storage(uploads.append))
    places = ["remote://ann:***@host/out.csv", "rows-1.jsonl", "rows-2.jsonl"]
    assert sorted(stats[OUTPUTS_STAT]) == places
    assert stats["feedexport/success_count/FileFeedStorage"] == 2
    assert [lines_of(read_csv(upload)) for upload in uploads] == [[1, 2, 3]]
    assert f"in: {places[0]}" in caplog.text


def test_a_failed_upload_fails_the_run(caplog):
    def refuse(data):
        raise RuntimeError("Access denied")

    stats = crawl([row(1)], {REMOTE: {}}, remote_storage(refuse))
    assert stats[FAILURE_STAT] == "Cannot write remote://ann:***@host/out.csv: Access denied."
    assert stats["feedexport/failed_count/Remote"] == 1
    assert OUTPUTS_STAT not in stats
    assert not [r for r in caplog.records if r.exc_info and r.levelname != "DEBUG"]


def test_a_storage_that_disables_itself_fails_the_run():
    class Unusable:
        def __init__(self, uri, *, feed_options):
            raise NotConfigured("no key")

    settings = {"FEED_STORAGES": {"remote": Unusable}, "FEED_MODE": "overwrite"}
    with pytest.raises(UserError, match="cannot be used"):
        crawl([row(1)], {REMOTE: {}}, settings)


@pytest.mark.parametrize("mode", ["append", "create"])
def test_a_later_batch_does_not_spoil_an_existing_file(mode):
    Path("2.json").write_text("[]")
    feeds = {"%(batch_id)d.json": {"batch_item_count": 1, "mode": mode}}
    stats = crawl(map(row, [1, 2]), feeds)
    assert "2.json" in stats[FAILURE_STAT]
    assert Path("2.json").read_text() == "[]"


def test_a_run_that_fails_before_any_row_keeps_the_old_file():
    async def fail(crawler):
        abort(crawler, "The list could not be fetched.")

    Path("out.csv").write_text("old")
    crawl([fail], {"out.csv": {"mode": "overwrite"}})
    assert Path("out.csv").read_text() == "old"


def test_rows_reach_the_disk_while_no_further_row_comes():
    paths = [Path("out.csv"), Path("out.jsonl")]
    seen = []

    async def wait_for_the_row(crawler):
        async with asyncio.timeout(30):
            while not all(path.exists() and read(path) for path in paths):
                await asyncio.sleep(0.02)
        seen.extend(lines_of(read(path)) for path in paths)

    crawl([row(1), wait_for_the_row], {path: {} for path in paths})
    assert seen == [[1], [1]]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("options", [{}, {"postprocessing": [GZIP]}])
@pytest.mark.parametrize("name", [*READERS, "html", "bulk", "pickle"])
def test_a_full_disk_is_told_in_one_sentence(name, options, caplog):
    if name == "parquet":
        pytest.importorskip("pyarrow")
    stats = crawl([row(1), row(2)], {"/dev/full": {"format": name, **options}, "good.csv": {}})
    assert stats[FAILURE_STAT] == "Cannot write /dev/full: No space left on device."
    assert stats[OUTPUTS_STAT] == ["good.csv"]
    assert "Traceback" not in caplog.text


def size_limit(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@posix_only
def test_a_write_that_fails_midway_leaves_whole_rows(tmp_path):
    items = [row(n, text="é" * 3000) for n in range(200, 0, -1)]
    paths = [tmp_path / f"out.{name}" for name in ("csv", "jsonl", "json", "xml")]
    feeds = {str(path): {} for path in [*paths, tmp_path / "out.xlsx"]}
    result = run_program(items, feeds, size_limit(100_000))
    assert result.returncode == 1
    assert result.stderr.endswith(b": File too large.\n")
    assert b"Traceback" not in result.stderr
    for path in paths:
        found = read(path)
        assert len(found) > 10
        assert lines_of(found) == lines_of(items)[: len(found)]
        assert {r["text"] for r in found} == {"é" * 3000}


@posix_only
def test_a_workbook_that_cannot_be_built_gives_no_traceback(tmp_path):
    result = run_program([row(1)], {str(tmp_path / "out.xlsx"): {}}, size_limit(2000))
    assert result.stderr.endswith(b"out.xlsx: File too large.\n")
    assert b"Traceback" not in result.stderr


@posix_only
def test_a_closed_pipe_is_told_in_one_sentence():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = run_program([row(1)], {"stdout:": {"format": "jsonl"}}, stdout=pipe)
    assert result.stderr.endswith(b"Cannot write standard output: Broken pipe.\n")
    assert b"Traceback" not in result.stderr
