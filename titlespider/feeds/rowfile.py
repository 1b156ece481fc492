"""The file that exporters write to: few system calls, and never half a row."""

import os
import re
import select
from collections.abc import Iterable
from contextlib import suppress
from io import BufferedWriter, FileIO
from pathlib import Path
from typing import IO

from titlespider.feeds.locks import OutputLock
from titlespider.feeds.places import size_of

BUFFER_SIZE = 256 * 1024
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")


class RowFile:
    """Buffers a storage's file, taking each `write` for one row that must not be split.

    A failure is kept in `error` and later writes are dropped. Raising it instead would surface as
    a traceback from whichever compressor or destructor happened to be writing.
    """

    closed = False

    def __init__(
        self, file: IO[bytes], path: Path | None = None, lock: OutputLock | None = None
    ) -> None:
        #: Set only for a regular local file.
        self.path = path
        #: Set if the file can be replaced by a draft.
        self.lock = lock if lock and lock.held else None
        #: The bytes that were there before this run.
        self.start = path.stat().st_size if path else 0
        #: Closes the document after the last whole row if a write fails.
        self.ending = b""
        self.error: OSError | None = None
        self._file = file
        # Standard output is a FileIO under PYTHONUNBUFFERED.
        self._descriptor = file.fileno() if isinstance(file, BufferedWriter | FileIO) else None
        self._on_terminal = self._descriptor is not None and os.isatty(self._descriptor)
        self._rows: list[bytes] = []
        self._flushed = self._position = self.start

    def write(self, row: bytes) -> int:
        if self.error is None:
            # Text from a list must not steer the terminal.
            self._rows.append(_CONTROL.sub(b" ", row) if self._on_terminal else bytes(row))
            self._position += len(row)
            if self._position - self._flushed >= BUFFER_SIZE:
                self.flush()
        return len(row)

    def tell(self) -> int:
        return self._position

    @property
    def grew(self) -> bool:
        """Whether anything of this run's is in the file."""
        return bool(self.path and size_of(self.path) > self.start)

    def flush(self) -> None:
        if not self._rows:
            return
        try:
            if self._descriptor is not None:
                self._write_unbuffered(self._descriptor)
            else:
                self._file.write(b"".join(self._rows))
        except OSError as error:
            self.error = error
        self._rows.clear()
        self._flushed = self._position

    def lacks_line_end(self) -> bool:
        """Whether the file being appended to stops in the middle of a line."""
        if not (self.path and self.start):
            return False
        with self.path.open("rb") as old:
            old.seek(max(self.start - 4, 0))
            # UTF-16 and UTF-32 pad a line end with zeros.
            return not old.read(4).rstrip(b"\0").endswith((b"\n", b"\r"))

    def rewrite(self, chunks: Iterable[bytes]) -> None:
        """Replace the local file's content, so that a whole copy exists at every moment."""
        assert self.lock
        with self.lock.open_draft() as draft:
            draft.writelines(chunks)
            self._file.close()  # Windows cannot replace an open file.
            self.lock.publish(draft)

    def _write_unbuffered(self, descriptor: int) -> None:
        # Python's own buffer would hide how much was written, and try the rest again on closing.
        data = memoryview(b"".join(self._rows))
        written = 0
        try:
            while written < len(data):
                try:
                    written += os.write(descriptor, data[written:])
                except BlockingIOError:  # A full pipe that its reader made non-blocking.
                    select.select([], [descriptor], [])
        except OSError:
            with suppress(OSError):  # Pipes and devices cannot take anything back.
                self._drop_partial_row(descriptor, written)
            raise

    def _drop_partial_row(self, descriptor: int, written: int) -> None:
        kept = 0
        for row in self._rows:
            if kept + len(row) + len(self.ending) > written:
                break
            kept += len(row)
        if kept < written:
            os.ftruncate(descriptor, os.lseek(descriptor, kept - written, os.SEEK_CUR))
        if kept or self._flushed:
            os.write(descriptor, self.ending)
