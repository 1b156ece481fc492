"""The real daemon, running the real egg."""

import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.crawl.command import ROOT, environment, read_rows, wait_until
from tests.crawl.sites import named_by_path, page
from titlespider import __version__

SCRIPTS = Path(sys.executable).parent
BUILD_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "README.md", "scrapy.cfg")


class Daemon:
    def __init__(self, folder, port):
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"

    def call(self, name, fields=None):
        data = fields and urlencode({"project": "titlespider", **fields}).encode()
        with build_opener(ProxyHandler({})).open(f"{self.url}/{name}", data, timeout=30) as answer:
            return json.load(answer)

    def is_up(self):
        with suppress(OSError):
            return self.call("daemonstatus.json")

    def schedule(self, **arguments):
        return self.call("schedule.json", {"spider": "titles", **arguments})["jobid"]

    def log(self, job):
        wait_until(lambda: self.call(f"status.json?job={job}")["currstate"] == "finished")
        return (self.folder / f"logs/titlespider/titles/{job}.log").read_text()

    def items(self, job):
        assert "Traceback" not in self.log(job)
        return read_rows(self.folder / f"items/titlespider/titles/{job}.jl")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("daemon"), tmp_path_factory.mktemp("source")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    config = (ROOT / "examples/scrapyd.conf").read_text().replace("6800", str(port))
    config = config.replace("items_dir =", "items_dir = items").replace("val = 1", "val = 0.1")
    (folder / "scrapyd.conf").write_text(config)
    shutil.copytree(ROOT / "titlespider", source / "titlespider")
    for name in BUILD_FILES:
        (source / name).write_text((ROOT / name).read_text().replace(":6800", f":{port}"))
    # A version of its own shows that jobs run the egg, and not what is installed.
    marked = source / "titlespider/__init__.py"
    marked.write_text(marked.read_text().replace(__version__, "99.0"))
    env = environment(PYTHONPATH="")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([SCRIPTS / "scrapyd"], cwd=folder, env=env, **quiet) as process:
        try:
            daemon = Daemon(folder, port)
            wait_until(daemon.is_up)
            subprocess.run([SCRIPTS / "scrapyd-deploy"], cwd=source, env=env, check=True)
            assert daemon.call("listspiders.json?project=titlespider")["spiders"] == ["titles"]
            yield daemon
        finally:
            process.terminate()


def test_second_job_sees_the_changes(daemon, serve):
    steady, moving = serve(page("Steady")), serve(page("Monday"))
    arguments = {
        "urls": f"{steady.url} {moving.url}",
        "db": "a.sqlite",
        "workers": 2,
        "text": "main",
    }
    first = daemon.items(daemon.schedule(**arguments))
    assert [(row["change"], row["text"]) for row in first] == [("new", "Some words.")] * 2
    moving.routes["*"] = page("Tuesday")
    second = daemon.items(daemon.schedule(**arguments))
    assert [row["change"] for row in second] == ["unchanged", "changed"]
    assert "titlespider/99.0" in steady.pages[0].headers["User-Agent"]


def test_rows_outlast_the_items_folder_and_the_log_says_where(daemon, serve):
    log = daemon.log(daemon.schedule(urls=serve(page("Kept")).url))
    (kept,) = re.findall(r"\S+/titles-\S+\.jsonl", log)
    assert Path(kept).parent == daemon.folder
    assert [row["title"] for row in read_rows(kept)] == ["Kept"]


def test_a_mistake_is_in_the_log(daemon):
    assert "did you mean urls=?" in daemon.log(daemon.schedule(url="a.test"))


def test_a_cancelled_job_resumes(daemon, serve):
    released = Event()
    quick, held = serve(named_by_path), serve(lambda request: released.wait(30) and page("Held"))
    arguments = {"urls": " ".join([*quick.urls(3), held.url]), "db": "b.sqlite"}
    job = daemon.schedule(**arguments)
    items = daemon.folder / f"items/titlespider/titles/{job}.jl"
    wait_until(lambda: items.exists() and items.read_text().count("\n") == 3)
    daemon.call("cancel.json", {"job": job})
    assert "stopped before" in daemon.log(job)
    released.set()
    assert len(daemon.items(daemon.schedule(**arguments))) == 4
    assert set(quick.hits.values()) == {1}


def test_a_job_need_not_compile_the_egg_and_can_still_read_its_source(daemon):
    """A `db` notices an edited subclass by its source."""
    (egg,) = daemon.folder.glob("eggs/titlespider/*.egg")
    script = (
        "import inspect, titlespider.errors as each; print(each.__file__, inspect.getsource(each))"
    )
    said = subprocess.check_output(
        [sys.executable, "-P", "-c", script], env=environment(PYTHONPATH=str(egg)), text=True
    )
    assert said.startswith(f"{egg}/titlespider/errors.pyc ")
    assert "class UserError" in said
