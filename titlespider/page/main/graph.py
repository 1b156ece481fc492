"""Which blocks and groups each node of the network reads."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from titlespider.page.main.blocks import Floats, Ints
from titlespider.page.main.features import Features

# The blocks that a block reads, as ranges of offsets from it.
WINDOWS = ((-1, 0), (1, 2), (-6, 0), (1, 7), (-(10**6), 0), (1, 10**6))
# A block also reads its heading and its peers.
BLOCK_RANGES = len(WINDOWS) + 2
# A group reads all its blocks, and the two that may be its title: its first and the one before.
GROUP_RANGES = 3
ANCESTOR_SCALE = 0.25
_WINDOW_EDGES = np.array(WINDOWS).T[:, None]
_SIGNS = np.array([[ANCESTOR_SCALE], [-ANCESTOR_SCALE]], np.float32)


@dataclass(frozen=True, slots=True)
class Graph:
    """Every reading is a sum over a range, and so takes linear time."""

    features: Features
    order: Ints
    """Every block in document order, and then again with peers together."""
    mass: Floats
    """The weight of each block in a mean."""
    starts: Ints
    ends: Ints
    scale: Floats
    """The ranges of `order` to average: those of each group, then those of each block."""
    events: Ints
    signs: Floats
    passed: Ints
    """The groups as they begin (+) and end (-), and how many of those come before each block."""

    @classmethod
    def of(cls, features: Features) -> Self:
        count, group_count = len(features.lengths), len(features.groups)
        index = np.arange(count)
        order = np.concatenate([index, features.peers.argsort(kind="stable")])
        sizes = np.bincount(features.peers)
        ranges = np.empty((2, count, BLOCK_RANGES), np.intp)
        ranges[:, :, :-2] = np.minimum(index[:, None] + _WINDOW_EDGES, count)
        ranges[:, :, -2] = features.headings, features.headings + 1
        ranges[1, :, -1] = sizes.cumsum()[features.peers] + count
        ranges[0, :, -1] = ranges[1, :, -1] - sizes[features.peers]
        edges = np.concatenate([features.spans.starts, features.spans.ends])
        group_ranges = features.spans.starts[:, None] + np.array([[[0, 0, -1]], [[0, 1, 0]]])
        group_ranges[1, :, 0] = features.spans.ends
        all_ranges = np.concatenate([group_ranges.reshape(2, -1), ranges.reshape(2, -1)], 1)
        starts, ends = np.maximum(all_ranges, 0)
        mass = np.sqrt(features.lengths)
        total = np.zeros(len(order) + 1, np.float32)
        mass[order].cumsum(out=total[1:])
        scale = 1 / np.maximum(total[ends] - total[starts], 1)
        turns = edges.argsort(kind="stable")
        closes, events = np.divmod(turns, group_count)
        signs, passed = _SIGNS.take(closes, 0), edges[turns].searchsorted(index, "right")
        return cls(
            features, order, mass[:, None], starts, ends, scale[:, None], events, signs, passed
        )

    def sums(self, rows: Floats) -> Floats:
        """For each range, the sum of the rows of its blocks."""
        total = running_sum(rows.take(self.order, 0))
        sums = total.take(self.ends, 0)
        sums -= total.take(self.starts, 0)
        return sums

    def ancestors(self, groups: Floats) -> Floats:
        """For each block, the scaled sum of the groups around it."""
        return running_sum(groups.take(self.events, 0) * self.signs).take(self.passed, 0)


def running_sum(rows: Floats) -> Floats:
    """Sums of the first 0, 1, 2 ... rows."""
    total = np.zeros((len(rows) + 1, rows.shape[1]), rows.dtype)
    as_pairs(rows).cumsum(0, out=as_pairs(total)[1:])
    return total


def as_pairs(rows: Floats) -> NDArray[np.complexfloating[Any, Any]]:
    """The same memory as complex numbers, so that numpy adds two columns at a time, not one."""
    return rows.view(np.promote_types(rows.dtype, np.complex64))
