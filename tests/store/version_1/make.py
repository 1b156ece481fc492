"""Has the release of version 1 write the files beside this one. They should never need it again.

git archive 5a9eb2d | tar -x -C OLD && python -m tests.store.version_1.make OLD
"""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.crawl.command import Command, environment, wait_until
from tests.crawl.sites import Site, page, reply, silence
from tests.store.sites import DB, query, stored
from tests.store.version_1.site import ADDRESS, LIST, PORT, URL, URLS, routes

HERE = Path(__file__).parent


def make(release, site, crawl):
    def start(*words):
        command = [sys.executable, "-m", "titlespider", "crawl", "titles", "-a", f"db={DB}", *words]
        return subprocess.Popen(command, cwd=crawl.folder, env=environment(PYTHONPATH=release))

    listed = ("-a", "urls=list.csv", "-s", "RETRY_TIMES=0", "-O", "out.jsonl")
    (crawl.folder / "list.csv").write_text(f"{LIST}99,{URL}/left\n")
    assert start(*listed).wait() == 0
    (crawl.folder / "list.csv").write_text(LIST)
    site.routes["/outage"] = reply(status=500)
    assert start(*listed).wait() == 0
    assert start("-O", str(HERE / "finished.jsonl")).wait() == 0
    shutil.copyfile(crawl.folder / DB, HERE / "finished.sqlite")

    site.routes |= {"/outage": silence, "/edited": page("Edited")}
    process = start(*listed)
    wait_until(lambda: query(crawl, "SELECT max(id) FROM runs") == [(3,)])
    wait_until(lambda: stored(crawl) == len(URLS) - 1)
    process.kill()
    process.wait()
    query(crawl, "PRAGMA wal_checkpoint")
    shutil.copyfile(crawl.folder / DB, HERE / "unfinished.sqlite")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        closing(Site(routes(), address=ADDRESS, port=PORT)) as site,
    ):
        make(str(Path(sys.argv[1]).resolve()), site, Command(Path(folder)))
