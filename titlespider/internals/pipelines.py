"""A cheaper chain of item pipelines."""

from typing import Any

from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.defer import ensure_awaitable


class PipelineChain(ItemPipelineManager):
    """Scrapy's chain, less the coroutine around each pipeline that gives its item straight back."""

    async def process_item_async(self, item: Any) -> Any:
        if self._mw_methods_requiring_spider:
            return await super().process_item_async(item)
        for method in self.methods["process_item"]:
            if method and (result := method(item)) is not item:
                item = await ensure_awaitable(result)
        return item
