"""A scrapyd on loopback, set up as docs/scrapyd.md says, with this checkout's egg."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.nginx import free_port

ROOT = Path(__file__).parents[1]
SCRIPTS = Path(sys.executable).parent
BUILD_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "README.md", "scrapy.cfg")
PATIENCE = 300


def _wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.05)
    sys.exit("scrapyd did not get there")


@dataclass(frozen=True)
class Daemon:
    folder: Path
    port: int

    def call(self, name: str, fields: dict[str, Any] | None = None) -> Any:
        data = urlencode(fields, doseq=True).encode() if fields else None
        url = f"http://127.0.0.1:{self.port}/{name}"
        with build_opener(ProxyHandler({})).open(url, data, timeout=PATIENCE) as answer:
            return json.load(answer)

    def run_job(self, arguments: dict[str, str], settings: dict[str, str]) -> None:
        fields = {"project": "titlespider", "spider": "titles", **arguments}
        setting = [f"{name}={value}" for name, value in settings.items()]
        job = self.call("schedule.json", fields | {"setting": setting})["jobid"]
        _wait_until(lambda: self.call(f"status.json?job={job}")["currstate"] == "finished")
        log = (self.folder / f"logs/titlespider/titles/{job}.log").read_text()
        assert "ERROR" not in log, log[-2000:]


@contextmanager
def run_daemon() -> Iterator[Daemon]:
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as source:
        daemon = Daemon(Path(name), free_port())
        config = (ROOT / "examples/scrapyd.conf").read_text()
        (daemon.folder / "scrapyd.conf").write_text(config.replace("6800", str(daemon.port)))
        shutil.copytree(ROOT / "titlespider", Path(source, "titlespider"))
        for file in BUILD_FILES:
            text = (ROOT / file).read_text().replace(":6800", f":{daemon.port}")
            Path(source, file).write_text(text)
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        quiet["env"] = {**os.environ, "PYTHONPATH": ""}
        with subprocess.Popen([SCRIPTS / "scrapyd"], cwd=name, **quiet) as process:
            try:
                _wait_until(lambda: daemon.call("daemonstatus.json"))
                subprocess.run([SCRIPTS / "scrapyd-deploy"], cwd=source, check=True, **quiet)
                yield daemon
            finally:
                process.terminate()
