"""The file that exporters write to: few system calls, and never half a row."""

import os
import re
import select
import shutil
from collections.abc import Iterable
from contextlib import suppress
from io import BufferedWriter, FileIO
from pathlib import Path
from typing import IO

BUFFER_SIZE = 256 * 1024
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")


class RowFile:
    """Buffers a storage's file, taking each `write` for one row that must not be split.

    A failure is kept in `error` and later writes are dropped. Raising it instead would surface as
    a traceback from whichever compressor or destructor happened to be writing.
    """

    closed = False

    def __init__(self, file: IO[bytes], path: Path | None = None) -> None:
        #: Set only for a regular local file.
        self.path = path
        #: The bytes that were there before this run.
        self.start = path.stat().st_size if path else 0
        #: Closes the document after the last whole row if a write fails.
        self.ending = b""
        #: Set for a format of which a part is of no use, so that a failed write leaves none.
        self.all_or_nothing = False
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
        return bool(self.path and self.path.exists() and self.path.stat().st_size > self.start)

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

    def abandon(self) -> None:
        """The exporter could not finish: take back what is of no use without the rest."""
        if self.all_or_nothing and self.path:
            self._rows.clear()
            with suppress(OSError):
                os.truncate(self.path, self.start)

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
        assert self.path
        draft = self.path.with_name(f".{self.path.name[:50]}.{os.getpid()}.sorting")
        try:
            with draft.open("xb", buffering=BUFFER_SIZE) as file:
                with suppress(OSError):  # Some file systems have no permissions.
                    shutil.copymode(self.path, draft)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        self._file.close()  # Windows cannot replace an open file.
        try:
            draft.replace(self.path)
        except OSError:  # A file mounted into a container can be written but not replaced.
            shutil.move(draft, self.path, copy_function=shutil.copyfile)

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
        if self.all_or_nothing:
            self.abandon()
            return
        kept = 0
        for row in self._rows:
            if kept + len(row) + len(self.ending) > written:
                break
            kept += len(row)
        if kept < written:
            os.ftruncate(descriptor, os.lseek(descriptor, kept - written, os.SEEK_CUR))
        if kept or self._flushed:
            os.write(descriptor, self.ending)
