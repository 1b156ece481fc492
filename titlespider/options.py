"""What a crawl was asked to do: the spider's arguments, checked and typed."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler

from titlespider.items import FIELDS, Change, Outcome
from titlespider.page import PageOptions


class Scope(StrEnum):
    SITE = auto()
    FOLDER = auto()


class Render(StrEnum):
    NEVER = auto()
    AUTO = auto()
    ALWAYS = auto()


@dataclass(frozen=True, slots=True)
class Shard:
    number: int = 1
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*map(int, text.split("/")))

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


@dataclass(frozen=True, slots=True)
class Follow:
    scope: Scope
    outbound: bool = False
    depth: int | None = None
    max_pages: int = 10_000
    exclude: re.Pattern[str] | None = None


@dataclass(frozen=True, slots=True)
class Options:
    urls: str | tuple[str, ...] | None = None  # a tuple, from Python, holds the URLs themselves
    urls_from: str | None = None
    column: str | None = None
    sheet: str | None = None
    list_encoding: str | None = None
    follow: Follow | None = None
    render: Render = Render.NEVER
    page: PageOptions = field(default_factory=PageOptions)
    added: tuple[str, ...] = ()  # the optional and own fields that each row has
    fields: tuple[str, ...] | None = None  # export only these
    keep: frozenset[Outcome] | None = None
    db: Path | None = None
    changes: frozenset[Change] | None = None
    watch: frozenset[str] | None = None
    retry_failed: bool = False
    workers: int | None = None
    shard: Shard = Shard()
    cluster: str | None = None

    @staticmethod
    def of(crawler: Crawler) -> "Options":
        """The defaults when the spider is not ours, as in `scrapy shell` or another project."""
        options = getattr(crawler.spider, "options", None)
        return options if isinstance(options, Options) else Options()

    @property
    def has_list(self) -> bool:
        return self.urls is not None or self.urls_from is not None

    @property
    def row_fields(self) -> tuple[str, ...]:
        """The fields of each row, which a table's own columns follow."""
        return (*FIELDS, *self.added)
