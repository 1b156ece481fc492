"""What the feeds ask of Scrapy's feed export."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from scrapy.extensions.feedexport import FeedExporter, apply_uri_params
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.conf import feed_complete_default_values_from_settings as with_default_options

__all__ = ["WrappingFeedExporter", "apply_uri_params", "file_beneath", "with_default_options"]


class WrappingFeedExporter(FeedExporter):
    """Scrapy's feed export, whose `open_spider`, `item_scraped` and `close_spider` we extend."""

    def build_with(self, storage: Callable[..., Any], exporter: Callable[..., Any]) -> None:
        """Have these build every storage and exporter, from its class and Scrapy's arguments."""
        self.storages = _builders(self.storages, storage)
        self.exporters = _builders(self.exporters, exporter)

    def skip_empty_feeds(self) -> None:
        for slot in self.slots:
            slot.store_empty = False


def _builders(classes: dict[str, Any], build: Callable[..., Any]) -> dict[str, Any]:
    return {key: SimpleNamespace(from_crawler=partial(build, cls)) for key, cls in classes.items()}


def file_beneath(file: object) -> object:
    """What the storage opened, given what an exporter writes to, which may be a compressor."""
    return file.file if isinstance(file, PostProcessingManager) else file
