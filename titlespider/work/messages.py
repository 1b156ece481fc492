"""What the main process and a worker say to each other, over a socket that only they hold."""

import asyncio
import pickle
from dataclasses import dataclass, field
from typing import Any

from titlespider.visit import Visit

_LENGTH_BYTES = 8
READ_BUFFER = 2**20


@dataclass(slots=True)
class Setup:
    """A worker's first message; lists of visits follow."""

    spider: type
    arguments: dict[str, Any]
    settings: dict[str, Any]
    part: int
    parts: int


@dataclass(slots=True)
class Report:
    items: list[Any] = field(default_factory=list)
    done: list[int] = field(default_factory=list)  # the lines of the visits that have ended
    moved: list[Visit] = field(default_factory=list)  # redirected to another part's host
    logs: list[dict[str, Any]] = field(default_factory=list)
    # In the last report only: the worker's stats, and the longest wait still owed to a host.
    stats: dict[str, Any] | None = None
    owed: float = 0


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_LENGTH_BYTES) + data


async def receive(reader: asyncio.StreamReader) -> Any:
    """The next message, or None once the other side has gone."""
    try:
        length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
        return pickle.loads(await reader.readexactly(length))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
