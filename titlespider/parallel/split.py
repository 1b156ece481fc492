"""The split by host that shards, workers and a cluster's parts all use."""

from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import Self

from titlespider.crawl.visit import host_of
from titlespider.lists import Entry
from titlespider.options import Shard


@lru_cache(maxsize=4096)
def _number(host: str) -> int:
    """The same on every machine and in every release. www. goes with its bare name."""
    digest = blake2b(host.removeprefix("www.").encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big")


def in_shard(host: str, shard: Shard) -> bool:
    return shard.of == 1 or _number(host) % shard.of == shard.number - 1


def was_in_shard(url: str, line: int, then: Shard, now: Shard) -> bool:
    """Whether a URL that the shard `then` had would be the shard `now`'s, if it were listed."""
    return then == now if then.of == now.of else in_shard(host_of(Entry(line, url)), now)


@dataclass(frozen=True, slots=True)
class Split:
    parts: int
    shard: Shard
    # The biggest hosts are dealt out by size, since chance alone divides a few hosts badly.
    dealt: dict[int, int] = field(default_factory=dict)

    @classmethod
    def balanced(cls, parts: int, shard: Shard, sizes: list[tuple[str, int]]) -> Self:
        """`sizes` has hosts with their numbers of entries, the biggest first."""
        loads, dealt = [0] * parts, dict[int, int]()
        for host, size in sizes:
            loads[dealt.setdefault(_number(host), loads.index(min(loads)))] += size
        return cls(parts, shard, dealt)

    def part_of(self, host: str) -> int:
        """From 0. The shard is divided out first, or all its hosts could fall to one part."""
        number = _number(host)
        return self.dealt.get(number, number // self.shard.of % self.parts)
