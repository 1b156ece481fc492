"""Time in which this process could not read its sockets, which must not count against a site."""

import asyncio

_BEAT = 0.1
_LATE = 0.25


class Stalls:
    """A slow pipeline, a full pipe or a suspended laptop makes a regular timer late."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._total = 0.0
        self._due = self._loop.time()
        self._beat()

    @property
    def seconds(self) -> float:
        late = self._loop.time() - self._due
        return self._total + (late if late > _LATE else 0)

    def _beat(self) -> None:
        self._total, self._due = self.seconds, self._loop.time() + _BEAT
        self._timer = self._loop.call_later(_BEAT, self._beat)

    def close(self) -> None:
        self._timer.cancel()
