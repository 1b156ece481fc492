"""Set up .venv if need be, then: python run.py demo | test [pytest options] | lint"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).parent.absolute()
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
TEST_PROCESSES = (os.cpu_count() or 1) + 1  # some tests mostly wait for a crawl
# For each task: what it needs installed, and the modules that it runs.
TASKS = {
    "demo": (".", [["examples.demo"]]),
    "test": (".[dev]", [["pytest", f"--numprocesses={TEST_PROCESSES}", "--dist=loadfile"]]),
    "lint": (
        ".[dev]",
        [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    ),
}


def run(name: str, *words: str) -> None:
    # import-linter has a script, but no module to run.
    program = [PYTHON.with_name(name)] if name == "lint-imports" else [PYTHON, "-m", name]
    if status := subprocess.call([*program, *words], cwd=ROOT):
        sys.exit(status)


def install(requirement: str) -> None:
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = VENV / f"installed-{hashlib.sha256(lists + requirement.encode()).hexdigest()[:12]}"
    if not done.exists():
        print(f"Installing into {VENV} ...", flush=True)
        if not PYTHON.exists():
            venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
        run("pip", "install", "--quiet", "--editable", requirement)
        done.touch()


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("titlespider needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    requirement, commands = TASKS[sys.argv[1]]
    install(requirement)
    for command in commands:
        run(*command, *sys.argv[2:])
