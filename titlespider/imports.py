"""Lets a child process import what this one can, be it from scrapyd's egg or the user's folder."""

import os
import sys


def environment_with_our_imports() -> dict[str, str]:
    paths = (os.fspath(path) or os.curdir for path in sys.path)
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
