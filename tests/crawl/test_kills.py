"""kill -9 at random moments. For the long run: KILLS=50 python run.py test -k kills"""

import os
import random
import sqlite3
from contextlib import closing, suppress
from subprocess import TimeoutExpired

import pytest

from tests.crawl.command import wait_until
from tests.crawl.sites import after, named_by_path

KILLS = int(os.environ.get("KILLS", "6"))


@pytest.mark.parametrize("workers", [1, 2])
def test_no_row_is_lost_or_repeated(serve, crawl, workers):
    chance = random.Random(workers)
    sites = [serve(after(0.05, named_by_path)) for _ in range(4)]
    paths = [f"/{n}" for n in range(KILLS * 30)]
    urls = [site.url + path for path in paths for site in sites]
    options = {"db": "crawl.sqlite", "workers": workers, "output": ("-o", "out.jsonl")}

    def asked():
        return sum(len(site.seen) for site in sites)

    for _ in range(KILLS // 2):
        process, before = crawl.start(urls, **options), asked()
        if chance.random() < 0.7:  # otherwise it is still starting, or replaying stored rows
            wait_until(lambda before=before: asked() > before)
        with suppress(TimeoutExpired):
            process.wait(chance.uniform(0, 0.5 if asked() > before else 1))
        process.kill()
        assert crawl.finish(process).status == -9
    result = crawl(urls, **options)
    assert result.column("url") == urls
    assert result.column("title") == [path for path in paths for _ in sites]
    assert set(result.column("change")) == {"new"}
    with closing(sqlite3.connect(crawl.folder / "crawl.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("SELECT count(*) FROM results").fetchall() == [(len(urls),)]
