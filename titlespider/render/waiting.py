"""Where pages wait for a tab: on disk, so that they hold up no other page."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from scrapy.crawler import Crawler
from scrapy.http import Response

from titlespider.internals.engine import swap_body
from titlespider.middlewares.encoding import DecodedResponse


class WaitingPages:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._db = sqlite3.connect("", isolation_level=None)  # a file that vanishes with us
        self._db.execute("CREATE TABLE pages (content)")

    @contextmanager
    def set_aside(self, response: Response) -> Iterator[None]:
        """Empty the response for a while, since Scrapy keeps it until its callback has ended."""
        if not isinstance(response, DecodedResponse):  # a user's middleware has made its own
            yield
            return
        number = self._db.execute(
            "INSERT INTO pages VALUES (?)", [pickle.dumps((response.body, response.decoded))]
        ).lastrowid
        response.decoded = None
        swap_body(self._crawler.engine, response, b"")
        try:
            yield
        finally:
            found = self._db.execute("SELECT content FROM pages WHERE rowid = ?", [number])
            body, response.decoded = pickle.loads(found.fetchone()[0])
            swap_body(self._crawler.engine, response, body)
            self._db.execute("DELETE FROM pages WHERE rowid = ?", [number])

    def close(self) -> None:
        self._db.close()
