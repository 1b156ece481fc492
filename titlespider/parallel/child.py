"""A child process, and pickled messages to and from it over a socket that only the two hold."""

import asyncio
import pickle
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from titlespider.imports import environment_with_our_imports

_LENGTH_BYTES = 8
_READ_BUFFER = 2**20
_WRITE_BUFFER = 8 * 2**20
_SECONDS_TO_EXIT = 3


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._sending = True
        writer.transport.set_write_buffer_limits(_WRITE_BUFFER)

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        return cls(*await asyncio.open_connection(sock=end, limit=_READ_BUFFER))

    @classmethod
    async def to_parent(cls) -> Self:
        return await cls.over(socket.socket(fileno=int(sys.argv[1])))

    def send(self, message: object) -> None:
        """Nothing happens if the other side has gone: `receive` tells of that."""
        if self._sending and not self._writer.is_closing():
            data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
            self._writer.writelines([len(data).to_bytes(_LENGTH_BYTES), data])

    async def drain(self) -> None:
        """Wait while much that was sent has not left yet."""
        with suppress(ConnectionError):
            await self._writer.drain()

    async def receive(self) -> Any:
        """The next message, or None once the other side has no more."""
        try:
            length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
            return pickle.loads(await self._reader.readexactly(length))
        except (asyncio.IncompleteReadError, ConnectionError):
            return None

    def stop_sending(self) -> None:
        self._sending = False
        if not self._writer.is_closing():
            self._writer.write_eof()

    async def close(self) -> None:
        """Once all that was sent has left."""
        self._writer.close()
        with suppress(OSError):
            await self._writer.wait_closed()


@asynccontextmanager
async def child(module: str, stdin: bytes = b"") -> AsyncIterator[Channel]:
    """Run a module, which must exit when its channel closes, and so cannot outlive this process."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(theirs.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
            env=environment_with_our_imports(),
            start_new_session=True,  # Ctrl-C is for the main process, which stops its children
        )
    channel = None
    try:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(stdin)
        yield (channel := await Channel.over(ours))
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(process.wait, _SECONDS_TO_EXIT)
    finally:
        process.kill()
        process.wait()
        if channel:
            await channel.close()
