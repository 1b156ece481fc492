"""Runs the pipelines, and fails the run when one of them fails."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from titlespider.crawl.abort import fail
from titlespider.internals.pipelines import PipelineChain
from titlespider.items import FIELD_NAMES, Row


class Pipelines(PipelineChain):
    async def process_item_async(self, item: Any) -> Any:
        if type(item) is dict and item.keys() >= FIELD_NAMES:
            item = Row(item)  # a spider middleware's copy of one
        try:
            return await super().process_item_async(item)
        except DropItem:
            raise
        except Exception as error:
            self._fail(error)
            raise

    async def close_spider_async(self) -> None:
        try:
            await super().close_spider_async()
        except Exception as error:
            self._fail(error)
            raise

    def _fail(self, error: Exception) -> None:
        assert self.crawler
        cause = f"A pipeline failed, so not every row was written ({error!r:.200})"
        fail(self.crawler, f"{cause}; mend it, or have it raise DropItem.")


class NoPipelines(ItemPipelineManager):
    """For workers, whatever their settings and add-ons say."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler=crawler)
