"""What titlespider/internals/feeds.py assumes. A new Scrapy must pass these first."""

from io import BytesIO

import pytest
from scrapy.extensions.postprocessing import GzipPlugin, PostProcessingManager
from scrapy.settings import Settings

from tests.feeds.crawl import crawl, row
from titlespider.internals import feeds as internals


def test_signals_reach_a_subclass_and_its_functions_build_the_components(tmp_path):
    def storage(cls, crawler, uri, *, feed_options):
        calls.append((cls.__name__, feed_options["mode"]))
        return cls(uri)

    def exporter(cls, crawler, file, **options):
        calls.append(cls.__name__)
        return cls(file, **options)

    class Noting(internals.WrappingFeedExporter):
        def open_spider(self, spider):
            self.build_with(storage, exporter)
            super().open_spider(spider)

        async def item_scraped(self, item, spider):
            calls.append(item["line"])
            await super().item_scraped(item, spider)

    calls = []
    crawl([row(1)], {tmp_path / "out.jsonl": {}}, {"EXTENSIONS_BASE": {Noting: 0}})
    assert calls == [("FileFeedStorage", "append"), 1, "JsonLinesExporter"]


@pytest.mark.parametrize("skip", [False, True])
def test_a_feed_without_rows_can_stay_unopened(tmp_path, skip):
    class Skipping(internals.WrappingFeedExporter):
        async def close_spider(self, spider):
            if skip:
                self.skip_empty_feeds()
            await super().close_spider(spider)

    crawl([], {tmp_path / "out.jsonl": {}}, {"EXTENSIONS_BASE": {Skipping: 0}})
    assert (tmp_path / "out.jsonl").exists() is not skip


def test_the_file_beneath_a_compressor():
    with PostProcessingManager([GzipPlugin], file := BytesIO(), {}) as compressor:
        assert internals.file_beneath(compressor) is internals.file_beneath(file) is file


def test_a_feeds_options_are_completed_from_its_name_and_the_settings():
    options = internals.with_default_options({}, Settings({"FEED_EXPORT_FIELDS": "a,b"}), "o.csv")
    assert (options["format"], options["fields"]) == ("csv", ["a", "b"])


def test_placeholders_are_filled_in_and_other_percent_signs_stay():
    assert internals.apply_uri_params("a%20%(n)02d", {"n": 1}) == "a%2001"
