"""A program that loads a workbook from standard input, and gives up at a limit of memory.

Its arguments are that limit in bytes, and a JSON list of the sheets to load or null for all. It is
run from its text and imports nothing of ours, since the package is slow to import.
"""

import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

FITS, TOO_LARGE, DAMAGED = 0, 10, 11  # exit statuses
_SECONDS_BETWEEN_LOOKS = 0.005


def _load(data: bytes, names: list[str] | None, sheets: list[CalamineSheet]) -> None:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in book.sheet_names if names is None else names:
        with suppress(CalamineError):  # such as a chart, which the real reading passes over
            sheets.append(book.get_sheet_by_name(name, load_merged_cells=False))


def _main() -> int:
    import psutil  # type: ignore[import-untyped,unused-ignore]

    limit, names = map(json.loads, sys.argv[1:])
    sheets: list[CalamineSheet] = []  # kept, so that their memory adds up
    loading = ThreadPoolExecutor().submit(_load, sys.stdin.buffer.read(), names, sheets)
    while True:
        is_done = wait([loading], _SECONDS_BETWEEN_LOOKS).done
        if psutil.Process().memory_info().rss > limit:
            return TOO_LARGE
        if is_done:
            # The real reading explains calamine's own errors, but could not survive a panic.
            return FITS if isinstance(loading.exception(), CalamineError | None) else DAMAGED


if __name__ == "__main__":
    os._exit(_main())  # without waiting for the thread
