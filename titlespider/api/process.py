"""The caller's hold on the child process.

A process of its own leaves the caller's logging, signals, limits and event loop alone. Its standard
output carries the rows, so a caller that reads slowly slows the crawl. Its standard input stays
open for as long as the rows are wanted, so it cannot outlive the caller.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from threading import Timer

from titlespider.api.messages import Call, End, Found
from titlespider.imports import environment_with_our_imports

SECONDS_TO_STOP = 5  # to close the outputs, the store and the workers


class CrawlProcess:
    def __init__(self, call: Call) -> None:
        self._unsent = _pickled(call)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "titlespider.api.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment_with_our_imports(),
            # Ctrl-C is for the caller, which may catch it and go on.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._to_child, self._from_child = self._process.stdin, self._process.stdout

    def receive(self) -> list[Found] | End:
        try:
            if self._unsent:
                self._to_child.write(self._unsent)
                self._to_child.flush()
                self._unsent = b""
            message: list[Found] | End = pickle.load(self._from_child)
        except (EOFError, OSError, pickle.UnpicklingError):
            return End(f"The crawl's process ended early, with status {self.close()}.")
        return message

    def close(self) -> int:
        """Stop the crawl if it still runs, and give the process's exit status."""
        last_resort = Timer(SECONDS_TO_STOP + 1, self._process.kill)
        last_resort.start()
        try:
            with suppress(OSError, ValueError), self._to_child:
                self._to_child.write(b"\n")  # a fork of the caller may hold the pipe open
            self._from_child.close()
            return self._process.wait()
        finally:
            last_resort.cancel()
            self._process.kill()  # for a second Ctrl-C


def _pickled(call: Call) -> bytes:
    import cloudpickle  # which sends a class of a script or notebook whole, and is slow to import

    try:
        settings: bytes = cloudpickle.dumps(call.settings)
    except Exception as error:
        raise TypeError(f"The settings cannot be sent to the crawl's process: {error}.") from error
    if cloudpickle.__name__.encode() in settings:  # it has such a class, which no worker can import
        call.arguments.setdefault("workers", "1")
    return pickle.dumps(call.arguments) + settings
