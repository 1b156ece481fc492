"""What the main process and a worker say to each other."""

from dataclasses import dataclass, field
from typing import Any

from titlespider.crawl.visit import Visit
from titlespider.work.split import Split


@dataclass(slots=True)
class Setup:
    """What a worker is started with. Then it is sent lists of visits."""

    spider: type
    arguments: dict[str, Any]
    settings: dict[str, Any]
    part: int
    split: Split


@dataclass(slots=True)
class Report:
    items: list[Any] = field(default_factory=list)
    done: list[int] = field(default_factory=list)  # the lines of the visits that have ended
    moved: list[Visit] = field(default_factory=list)  # redirected to another part's host
    logs: list[dict[str, Any]] = field(default_factory=list)
    # In the last report only: the worker's stats, and the longest wait still owed to a host.
    stats: dict[str, Any] | None = None
    owed: float = 0
    error: str | None = None  # why it could not start
