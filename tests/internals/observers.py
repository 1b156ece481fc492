"""A user's components that write down what Scrapy shows them."""

import asyncio
import gc
import json
from collections import defaultdict
from pathlib import Path

from pydispatch import dispatcher
from scrapy import signals
from scrapy.exceptions import StopDownload
from scrapy.http import Response

from titlespider.crawl.abort import abort
from titlespider.downloads.transfer import Transfer

_OF_A_REQUEST = [
    "request_scheduled",
    "request_reached_downloader",
    "headers_received",
    "response_downloaded",
    "response_received",
]


class Observer:
    """A downloader middleware. It leaves observed.json, with each path's events in order."""

    def __init__(self, crawler):
        gc.disable()  # so that whatever a cycle holds is still there at the end
        self.crawler, self.events, self.slots, self.most_bytes = crawler, defaultdict(list), {}, 0
        self.names = {getattr(signals, name): name for name in _OF_A_REQUEST}
        for signal in self.names:
            crawler.signals.connect(self.on_signal, signal)
        dispatcher.connect(self.on_leaving, signals.request_left_downloader)  # from any sender
        crawler.signals.connect(self.fail_on_row, signals.item_scraped)
        crawler.signals.connect(self.on_row, signals.item_scraped)
        crawler.signals.connect(self.write, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def note(self, url, event):
        self.events[url.rpartition("/")[2]].append(event)

    def on_signal(self, signal, request):
        self.note(request.url, self.names[signal])
        if signal is signals.headers_received and request.url.endswith("/stopped"):
            raise StopDownload
        if request.url.endswith("/slot"):
            raise ZeroDivisionError("on purpose")

    def on_leaving(self, request):
        self.note(request.url, f"left slot {request.meta['download_slot']}")
        self.slots[request.meta["download_slot"]] = self.crawler.engine.downloader.slots[
            request.meta["download_slot"]
        ].delay

    def fail_on_row(self, item):
        if item["url"].endswith("/page"):
            raise ZeroDivisionError("on purpose")

    async def on_row(self, item):
        await asyncio.sleep(0)
        self.note(item["url"], f"row {item['outcome']} {item['title']}")

    async def process_request(self, request):
        await asyncio.sleep(0)
        name = request.url.rpartition("/")[2]
        if name == "delayed":
            request.meta["delay"] = 0.01
        elif name == "slot":
            request.meta["download_slot"] = "chosen"
        elif name == "made":
            return Response(request.url, body=b"<html><title>Made</title>")
        return "nonsense" if name == "bad-request" else None

    def process_response(self, request, response):
        self.most_bytes = max(self.most_bytes, self.crawler.engine.response_active_size)
        self.note(request.url, f"response {response.status} after {request.meta.get('delayed')}")
        if request.url.endswith("/raise"):
            raise ZeroDivisionError("on purpose")
        return None if request.url.endswith("/bad-response") else response

    def process_exception(self, request, exception):
        self.note(request.url, "exception")

    def write(self):
        kept = sum(each.size for each in gc.get_objects() if type(each) is Transfer)
        observed = {
            "events": self.events,
            "delays": self.slots,
            "most_bytes": self.most_bytes,
            "bytes_kept": self.crawler.engine.response_active_size + kept,
            "responses": self.crawler.stats.get_value("response_received_count"),
            "dropped": self.crawler.stats.get_value("downloader/request_dropped_count"),
            "classes": [
                type(each).__module__
                for each in (self.crawler.engine.signals, self.crawler.engine.downloader.middleware)
            ],
        }
        Path("observed.json").write_text(json.dumps(observed))


class Aborting(Observer):
    def on_row(self, item):
        abort(self.crawler, "Enough.")


class Deprecated:
    def process_request(self, request, spider):
        request.headers["X-Spider"] = spider.name
