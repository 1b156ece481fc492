"""One run at a time on an output file, and a draft that replaces the file in one step.

Both are hidden files beside the output. A kill leaves them there, until the next run that writes
to that folder removes them.
"""

import os
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from titlespider.errors import UserError

_LOCK, _DRAFT = ".titlespider-lock", ".titlespider-draft"
_PATIENCE = 0.2  # seconds: a run that looks for leftovers holds each free lock for a moment


class OutputLock:
    def __init__(self, path: Path) -> None:
        """Take the lock on a path without links, or raise UserError."""
        self._path = path
        self._file = lock_file(path)
        self.draft = self._file.with_suffix(_DRAFT)
        self._new_folders = [folder for folder in path.parents if not folder.exists()]
        self._lock = FileLock(self._file, mode=0o666, thread_local=False)  # for any user's run
        try:
            self._lock.acquire(timeout=_PATIENCE)
        except Timeout:
            raise UserError(
                f"Another crawl is writing {path}; wait for it, or name another output."
            ) from None
        except OSError:
            pass  # A read-only folder can still hold a file that may be written.

    @property
    def held(self) -> bool:
        return self._lock.is_locked

    def open_draft(self) -> IO[bytes]:
        self.draft.unlink(missing_ok=True)
        draft = self.draft.open("xb")
        with suppress(OSError):  # There may be no old file, or no permissions on this disk.
            shutil.copymode(self._path, self.draft)
        return draft

    def publish(self, draft: IO[bytes]) -> None:
        """Close the draft, and put it in the output's place."""
        with draft:
            draft.flush()
            os.fsync(draft.fileno())
        try:
            self.draft.replace(self._path)
        except OSError:  # A file mounted into a container can be written but not replaced.
            shutil.copyfile(self.draft, self._path)

    def release(self) -> None:
        if self.held:
            _remove(self._file)
            self._lock.release()
        with suppress(OSError):  # Only an empty folder goes.
            for folder in self._new_folders:
                folder.rmdir()


def lock_file(path: Path) -> Path:
    name = os.fsencode(path.name)
    return path.with_name(f".{path.name if len(name) < 200 else sha256(name).hexdigest()}{_LOCK}")


def remove_leftovers(folder: Path) -> None:
    """Remove the locks and drafts of runs that were killed."""
    for file in folder.glob(f".*{_LOCK}"):
        with suppress(OSError), FileLock(file, mode=0o666, timeout=0):
            _remove(file)


def _remove(lock: Path) -> None:
    """For the lock's holder. Windows refuses, and there filelock removes it on release."""
    with suppress(OSError):
        lock.with_suffix(_DRAFT).unlink(missing_ok=True)
        lock.unlink()
