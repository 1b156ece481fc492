"""What the store's tests share."""

import sqlite3
from contextlib import closing
from hashlib import sha256

from tests.crawl.sites import reply

DB = "crawl.sqlite"


def tagged(response):
    """The response with an ETag, or a 304 for a request that has it."""
    tag = f'"{sha256(response).hexdigest()[:8]}"'

    def route(request):
        if request.headers["If-None-Match"] == tag:
            return reply(status=304, kind=None)
        return response.replace(b"\r\n", f"\r\nETag: {tag}\r\n".encode(), 1)

    return route


def conditional(site):
    """The paths that were asked for on a condition since the last call."""
    paths = sorted(request.path for request in site.pages if request.headers["If-None-Match"])
    site.seen.clear()
    return paths


def query(crawl, sql, name=DB):
    with closing(sqlite3.connect(crawl.folder / name)) as db, db:
        return db.execute(sql).fetchall()


def stored(crawl, name=DB):
    if not (crawl.folder / name).exists():
        return 0
    try:
        return query(crawl, "SELECT count(*) FROM results", name)[0][0]
    except sqlite3.OperationalError:
        return 0
