"""Several files as one list: the column that tells them apart, and the order of their rows."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from titlespider.lists.argument import escape_stray_bytes, existing_path, file_names

FILE_COLUMN = "list_file"

Place = tuple[int, int, int, str]  # the file's rank, the line, and a found page's depth and URL


def short_names(files: Sequence[str]) -> list[str]:
    """Without the folders that all share, since outputs are passed on to other people."""
    paths = [Path(os.path.abspath(existing_path(file) or file)) for file in files]  # noqa: PTH100
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [escape_stray_bytes(Path(*path.parts[shared:]).as_posix()) for path in paths]


class ListOrder:
    """Where a row stands: by file, then line. Found pages follow the page that led to them."""

    def __init__(self, urls: object, columns: Sequence[str]) -> None:
        has_column = bool(columns and re.fullmatch(rf"{FILE_COLUMN}(_\d+)?", columns[0]))
        files = file_names(urls) if has_column and isinstance(urls, str) else []
        #: The files' names, if there are several. The export of a db does not know them.
        self.files = list(dict.fromkeys(short_names(files))) if len(files) > 1 else []
        self._column = columns[0] if self.files or (has_column and urls is None) else None
        self._ranks = {name: rank for rank, name in enumerate(self.files)}

    def place(self, row: Mapping[str, Any]) -> Place:
        line, depth = row.get("line"), row.get("depth")
        if not isinstance(line, int):
            return sys.maxsize, 0, 0, ""
        rank = 0
        if self._column:
            rank = self._ranks.setdefault(str(row.get(self._column)), len(self._ranks))
        if isinstance(depth, int) and depth:
            return rank, line, depth, ascii(row.get("url"))  # so that two runs can be compared
        return rank, line, 0, ""
