"""The split by host that shards, workers and a cluster's parts all use."""

from functools import lru_cache
from hashlib import blake2b

from titlespider.arguments import Shard


@lru_cache(maxsize=4096)
def _number(host: str) -> int:
    """The same on every machine and in every release. www. goes with its bare name."""
    digest = blake2b(host.removeprefix("www.").encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big")


def in_shard(host: str, shard: Shard) -> bool:
    return shard.of == 1 or _number(host) % shard.of == shard.number - 1


def part_of(host: str, parts: int, shard: Shard) -> int:
    """From 0. The shard is divided out first, or all its hosts could fall to one part."""
    return _number(host) // shard.of % parts
