"""What the main process and a worker say to each other."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from titlespider.crawl.visit import Finds, Visit
from titlespider.parallel.split import Split


@dataclass(slots=True)
class Setup:
    """What a worker is started with. Then it is sent lists of visits, the last of them empty."""

    spider: type
    arguments: dict[str, Any]
    settings: dict[str, Any]
    part: int
    split: Split


@dataclass(slots=True)
class Report:
    items: list[Any] = field(default_factory=list)
    # Visits, by id, that have their row; that went on to another host of this worker's;
    finished: list[int] = field(default_factory=list)
    left_host: list[int] = field(default_factory=list)
    # and whole, those that were redirected to another part's host, and those that kill workers.
    moved: list[Visit] = field(default_factory=list)
    crashed: list[Visit] = field(default_factory=list)
    finds: dict[int, Finds] = field(default_factory=dict)  # of finished ones, to be followed
    logs: list[dict[str, Any]] = field(default_factory=list)
    # In the last report only: the worker's stats, and the longest wait still owed to a host.
    stats: dict[str, Any] | None = None
    owed: float = 0
    error: str | None = None  # why it could not start

    @property
    def handed_back(self) -> list[int]:
        """The ids of the visits that the worker no longer has."""
        return [*self.finished, *(visit.id for visit in (*self.moved, *self.crashed))]


OnReport = Callable[[Report], Awaitable[None]]
