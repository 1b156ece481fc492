"""Two runs on one file, kills, and files that vanish."""

import asyncio
import os
import signal

import pytest

from tests.feeds.crawl import crawl, export, row, run_program
from tests.feeds.readers import lines_of, read
from titlespider.stats import FAILURE_STAT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def test_a_second_run_on_one_output_is_refused_before_it_starts(tmp_path):
    async def run_another(crawler):
        others.append(run_program([row(9)], {str(tmp_path / "new/a.csv"): {}, str(path): {}}))

    others, path = [], tmp_path / "out.csv"
    export(path, [run_another, row(2), row(1)], mode="overwrite")
    assert f"Another crawl is writing {path}".encode() in others[0].stderr
    assert b"Spider opened" not in others[0].stderr
    assert lines_of(read(path)) == [1, 2]
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_keeps_old_files_and_leaves_nothing_for_good(tmp_path):
    paths = [tmp_path / name for name in ("old.json", "old.xlsx", "old.xml")]
    crawl([row(7)], {path: {} for path in paths})
    feeds = {str(path): {"mode": "overwrite"} for path in paths}
    prelude = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)"
    assert run_program([row(1)], feeds, prelude).returncode == -signal.SIGKILL
    assert [lines_of(read(path)) for path in paths] == [[7]] * 3
    other = export(tmp_path / "other.jsonl", [row(1)])
    assert sorted(tmp_path.iterdir()) == [*paths, other]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.pickle"])
def test_an_output_deleted_during_the_run_fails_it(tmp_path, name):
    async def delete(crawler):
        while not path.exists():
            await asyncio.sleep(0.01)
        path.unlink()

    path = tmp_path / name
    assert "was deleted" in crawl([row(2), delete, row(1)], {path: {}})[FAILURE_STAT]
