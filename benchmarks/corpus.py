"""A corpus folder: gzipped pages, and `labels.jsonl.gz` with one line for each."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class Sample:
    """One page, with its line of labels: `file`, and whatever else the corpus records."""

    body: bytes
    label: dict[str, Any]


def load(folder: Path) -> Iterator[Sample]:
    for line in gzip.decompress((folder / "labels.jsonl.gz").read_bytes()).splitlines():
        label = json.loads(line)
        yield Sample(gzip.decompress((folder / label["file"]).read_bytes()), label)
