"""How many cores this process may really use."""

import os
import sys
from contextlib import suppress
from math import ceil
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees all of its machine's cores, and may have a quota of far fewer."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    groups = root / "sys/fs/cgroup"
    # Each is a quota and its period: in one file for cgroup v2, in two for v1.
    limits = [[groups / "cpu.max"], [groups / f"cpu/cpu.cfs_{n}_us" for n in ("quota", "period")]]
    with suppress(OSError):
        own = Path((root / "proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
        limits += [[groups / folder / "cpu.max"] for folder in (own, *own.parents)]
    for files in limits:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = (int(word) for file in files for word in file.read_text().split())
            cores = min(cores, ceil(quota / period)) if quota > 0 else cores
    return cores
