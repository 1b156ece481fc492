"""Files that the first release wrote."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.crawl.command import environment, read_rows
from tests.crawl.sites import page
from tests.store.sites import DB, conditional, query
from tests.store.version_1.site import ADDRESS, LIST, PORT, TOKEN, URL, routes

FILES = Path(__file__).parent / "version_1"
EXPORTED = [
    row | {"url": row["url"].replace(TOKEN, "***")} for row in read_rows(FILES / "finished.jsonl")
]
KILLED_AT_COMMIT = """
import os, sqlite3, sys
from titlespider.store.migration import migrate
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA cache_size = 1")  # so that the changes reach the disk
db.set_trace_callback(lambda sql: "COMMIT" in sql and os.kill(os.getpid(), 9))
migrate(db, 1)
"""


def take(crawl, name):
    (crawl.folder / "list.csv").write_text(LIST)
    return Path(shutil.copyfile(FILES / f"{name}.sqlite", crawl.folder / DB))


def test_it_exports_the_same_rows_and_stays_as_it_is(crawl):
    path = take(crawl, "finished")
    assert crawl(db=DB).rows == EXPORTED
    assert path.read_bytes() == (FILES / "finished.sqlite").read_bytes()


def test_a_kill_during_the_migration_loses_nothing(crawl):
    command = [sys.executable, "-c", KILLED_AT_COMMIT, take(crawl, "finished")]
    assert subprocess.run(command, env=environment(), check=False).returncode == -signal.SIGKILL
    assert query(crawl, "PRAGMA user_version") == [(1,)]
    assert crawl(db=DB).rows == EXPORTED


def test_an_unfinished_run_resumes_and_the_upgrade_is_no_change(serve, crawl):
    site = serve(routes() | {"/edited": page("Edited")}, address=ADDRESS, port=PORT)
    path = take(crawl, "unfinished")
    resumed = crawl("list.csv", db=DB)
    assert site.hits == {"/outage": 1} and resumed.column("line") == [*range(2, 11)]
    assert resumed.column("change") == [
        *["unchanged"] * 2,
        "changed",
        *["unchanged"] * 5,
        "unknown",
    ]
    assert TOKEN.encode() not in path.read_bytes()
    changed = "SELECT url, title, columns ->> 'id' FROM results WHERE change = 'changed'"
    assert query(crawl, changed) == [(f"{URL}/edited", "Edited", "02")]
    assert len(query(crawl, "SELECT url, title, text FROM pages JOIN texts ON page = id")) == 7

    # As if the first release had read this page less well.
    query(crawl, "UPDATE texts SET text = 'Caf' WHERE text LIKE 'Caf%'")
    query(crawl, "UPDATE pages SET digest = x'00' WHERE url LIKE '%/tagged'")
    site.routes["/private"] = page("Plain", "Tea costs 5 pounds.")
    site.seen.clear()
    rows = crawl("list.csv", db=DB, changes="changed,removed").rows
    assert {row["url"].rpartition("/")[2]: row["change"] for row in rows} == {
        "private": "changed",
        "left": "removed",
    }
    assert conditional(site) == []
    assert crawl("list.csv", db=DB).rows[0]["text"] == "Café au lait."
    assert conditional(site) == ["/tagged"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_is_exported_from_a_read_only_folder(crawl, version):
    folder = crawl.folder / "archive #1"
    folder.mkdir()
    if version == 1:
        take(crawl, "finished")
    else:
        crawl(["http://no-such-name.test/"], db=DB)
    rows = crawl(db=DB).rows
    (crawl.folder / DB).rename(folder / DB).chmod(0o444)
    folder.chmod(0o555)
    command = [sys.executable, "-m", "titlespider", "-a", f"db={folder / DB}", "-O", "again.jsonl"]
    if os.geteuid() == 0:  # who may write anywhere, unless that right is dropped
        if not shutil.which("setpriv"):
            pytest.skip("needs setpriv, or a user other than root")
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    subprocess.run(command, cwd=crawl.folder, env=environment(), check=True)
    assert read_rows(crawl.folder / "again.jsonl") == rows
    assert [each.name for each in folder.iterdir()] == [DB]
