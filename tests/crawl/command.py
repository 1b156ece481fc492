"""The real command, run in a folder of its own."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
STUBS = "tests.crawl.stubs"


def read_rows(path):
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    return sorted(rows, key=lambda row: row["line"])


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def environment(**extra):
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # or every crawl would compile the project
    return inherited | {"PYTHONPATH": str(ROOT)} | extra


def component(setting, name, priority):
    return f"{setting}={json.dumps({f'{STUBS}.{name}': priority})}"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def rows(self):
        return read_rows(self.folder / "out.jsonl")

    def column(self, name):
        return [row[name] for row in self.rows]


class Command:
    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def start(self, urls=None, *options, settings=(), names=None, env=None, fragile=False,
              output=("-O", "out.jsonl"), popen=None, spider="titles",
              **arguments):  # fmt: skip
        if isinstance(urls, list):
            (self.folder / "urls.txt").write_text("\n".join(urls), encoding="utf-8")
            urls = "urls.txt"
        stubs = ["StubNetwork", *(["FragileParser"] if fragile else [])]
        extensions = json.dumps({f"{STUBS}.{name}": 0 for name in stubs})
        words = [sys.executable, "-m", "titlespider", "crawl", spider, *output, *options]
        for setting in [f"EXTENSIONS={extensions}", *settings]:
            words += ["-s", setting]
        for name, value in ({"urls": urls} | arguments).items():
            words += ["-a", f"{name}={value}"] if value is not None else []
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            words,
            cwd=self.folder,
            env=environment(STUB_NAMES=json.dumps(names or {}), **env or {}),
            encoding="utf-8",
            **pipes | (popen or {}),
        )
        self._started.append(process)
        return process

    def finish(self, process, stdin=None):
        stdout, stderr = process.communicate(stdin, timeout=90)
        return Result(process.returncode, stdout, stderr, self.folder)

    def attempt(self, *args, stdin=None, **options):
        return self.finish(self.start(*args, **options), stdin)

    def __call__(self, *args, **options):
        """A crawl that must succeed."""
        result = self.attempt(*args, **options)
        assert result.status == 0, result.stderr
        assert "Traceback" not in result.stderr and "Warning" not in result.stderr, result.stderr
        return result

    def refusal(self, *args, **options):
        """The one sentence of a crawl that must not start."""
        result = self.attempt(*args, **options)
        assert result.status != 0
        assert len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr

    def close(self):
        for process in self._started:
            if process.returncode is None:
                process.kill()
                process.communicate()
