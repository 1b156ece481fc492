"""Refuse a workbook that takes too much memory, by loading it in another process first.

calamine keeps 32 bytes for each cell of a sheet's area, and copies a shared text into every cell
that uses it. So a tiny file can take gigabytes, and within one process nothing could stop that.
"""

import io
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from titlespider.errors import UserError
from titlespider.imports import environment_with_our_imports
from titlespider.lists import limits
from titlespider.lists.workbooks.sheet import worksheets

_FITS, _CRASHED, _TOO_LARGE = 0, 10, 11  # exit statuses
_SECONDS_BETWEEN_LOOKS = 0.005


def try_loading(name: str, data: bytes, unpacked_size: int, sheet: str | None) -> None:
    limit = limits.WORKBOOK_MEMORY + limits.WORKBOOK_MEMORY_FOR_A_BYTE * unpacked_size
    ended = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((data, sheet, limit)),
        capture_output=True,
        env=environment_with_our_imports(),
        start_new_session=True,  # Ctrl-C is for this process
    )
    if ended.returncode == 1:  # Python's own, as for a missing library
        cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"{name} could not be checked for its size ({cause}).")
    if ended.returncode == _CRASHED:
        raise CalamineError
    if ended.returncode != _FITS:  # also if the system had less memory to give
        raise UserError(
            f"{name} has too many cells or too much text for the limit of {limit // 2**20} MB of "
            "memory; delete stray cells far from the table, or save it as CSV."
        )


def _load(data: bytes, sheet: str | None) -> list[CalamineSheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    wanted = worksheets("", book, sheet)
    return [book.get_sheet_by_name(each.name, load_merged_cells=False) for each in wanted]


def _main() -> int:
    import psutil  # slow to import, and only the child needs it

    data, sheet, limit = pickle.load(sys.stdin.buffer)
    loading = ThreadPoolExecutor().submit(_load, data, sheet)
    while True:
        is_done = wait([loading], _SECONDS_BETWEEN_LOOKS).done
        if psutil.Process().memory_info().rss > limit:
            return _TOO_LARGE
        if is_done:
            # The real reading explains these errors, but would not survive a panic in calamine.
            return _FITS if isinstance(loading.exception(), Exception | None) else _CRASHED


if __name__ == "__main__":
    os._exit(_main())  # without waiting for the thread
