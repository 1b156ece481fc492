"""The network that scores blocks, and the file that holds its weights.

Each node starts as a vector made from its words and numbers. Then, in each of a few rounds, a group
reads its blocks, and a block reads the groups around it and the blocks before and after it. That is
how a paragraph comes to know that it stands in a comment, and whether comments are the content.
"""

import gzip
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import repeat

import numpy as np

from titlespider.page.main.blocks import Floats, Ints
from titlespider.page.main.features import Features

MODEL_FILE = "model.npz.gz"
ROUNDS = 2
# The blocks that a block reads, as ranges of offsets from it.
WINDOWS = ((-1, 0), (1, 2), (-6, 0), (1, 7), (-(10**6), 0), (1, 10**6))
ANCESTOR_SCALE = 0.25

Weights = dict[str, Floats]


@dataclass(frozen=True, slots=True)
class Model:
    vocabulary: dict[str, int]
    weights: Weights

    def score(self, features: Features) -> Floats:
        """The probability that each block is main text."""
        logits = forward(self.weights, Graph.of(features), *known_words(features, self.vocabulary))
        return sigmoid(logits)

    def to_bytes(self, credit: str) -> bytes:
        buffer = io.BytesIO()
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        texts = {"vocabulary": "\n".join(self.vocabulary), "credit": credit}
        encoded = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        np.savez(buffer, allow_pickle=False, **arrays, **encoded)
        return gzip.compress(buffer.getvalue(), mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        arrays = dict(np.load(io.BytesIO(gzip.decompress(data)), allow_pickle=False))
        words = arrays.pop("vocabulary").tobytes().decode().split("\n")
        del arrays["credit"]
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls({word: row for row, word in enumerate(words)}, weights)


@cache
def shipped_model() -> Model:
    return Model.from_bytes(files("titlespider.page.main").joinpath(MODEL_FILE).read_bytes())


@dataclass(frozen=True, slots=True)
class Graph:
    """Who reads whom. Every reading is a sum over a range, and so takes linear time."""

    features: Features
    order: Ints
    """Every block in document order, and then again with peers together."""
    mass: Floats
    """The weight of each of those in a mean."""
    starts: Ints
    ends: Ints
    scale: Floats
    """The ranges of `order` to average: the groups, then each block's windows and its peers."""
    closing_order: Ints
    opened: Ints
    closed: Ints
    """How many groups have begun, and how many have ended, at each block."""

    @classmethod
    def of(cls, features: Features) -> "Graph":
        index = np.arange(len(features.lengths))
        windows = (index[:, None, None] + np.array(WINDOWS)).clip(0, len(index))
        edges = len(index) + np.concatenate([[0], np.bincount(features.peers).cumsum()])
        peers = edges[features.peers[:, None, None] + [0, 1]]
        ranges = np.concatenate([windows, peers], 1).reshape(-1, 2)
        starts = np.concatenate([features.starts, ranges[:, 0]])
        ends = np.concatenate([features.ends, ranges[:, 1]])
        order = np.concatenate([index, features.peers.argsort(kind="stable")])
        mass = np.sqrt(features.lengths)[order, None]
        total = np.concatenate([[[0]], mass.cumsum(0)], dtype=mass.dtype)
        scale = 1 / np.maximum(total[ends] - total[starts], 1)
        closing = features.ends.argsort(kind="stable")
        opened = features.starts.searchsorted(index, "right")
        closed = features.ends[closing].searchsorted(index, "right")
        return cls(features, order, mass, starts, ends, scale, closing, opened, closed)

    def means(self, blocks: Floats) -> Floats:
        total = running_sum(blocks.take(self.order, 0) * self.mass)
        return (total.take(self.ends, 0) - total.take(self.starts, 0)) * self.scale

    def ancestors(self, groups: Floats) -> Floats:
        """For each block, the sum of the groups around it."""
        opened = running_sum(groups).take(self.opened, 0)
        return opened - running_sum(groups[self.closing_order]).take(self.closed, 0)


def known_words(features: Features, vocabulary: dict[str, int]) -> tuple[Ints, Ints]:
    """The row of each word that the model knows, and its node, in the order of the nodes."""
    rows = np.fromiter(map(vocabulary.get, features.words, repeat(-1)), np.intp)
    known = np.flatnonzero(rows >= 0)
    known = known[features.owners[known].argsort(kind="stable")]
    return rows[known], features.owners[known]


def forward(
    weights: Weights, graph: Graph, rows: Ints, owners: Ints, trace: list[Floats] | None = None
) -> Floats:
    """The logit of each block. Training passes `trace`, to get each layer's input and output."""
    features = graph.features
    count, group_count = len(features.blocks), len(features.groups)

    def layer(name: str, inputs: Floats, extra: Floats | None = None) -> Floats:
        outputs = _product(inputs, weights[name]) + weights[f"{name}_bias"]
        if extra is not None:
            outputs += extra
        np.maximum(outputs, 0, out=outputs)
        if trace is not None:
            trace.extend((inputs, outputs))
        return outputs

    sizes = np.bincount(owners, minlength=count + group_count)
    ends = sizes.cumsum()
    total = running_sum(weights["words"].take(rows, 0))
    bags = (total[ends] - total[ends - sizes]) / np.sqrt(sizes + 1, dtype=np.float32)[:, None]
    blocks = layer("block", features.blocks, bags[:count])
    groups = layer("group", features.groups, bags[count:])
    for step in range(ROUNDS):
        means = graph.means(blocks)
        groups = groups + layer(f"group{step}", np.hstack([groups, means[:group_count]]))
        context = [
            blocks,
            graph.ancestors(groups) * ANCESTOR_SCALE,
            groups.take(features.parents, 0),
            means[group_count:].reshape(count, -1),
        ]
        blocks = blocks + layer(f"block{step}", np.hstack(context))
    if trace is not None:
        trace.append(blocks)
    return _product(blocks, weights["score"])[:, 0]


def running_sum(rows: Floats) -> Floats:
    """Sums of the first 0, 1, 2 ... rows."""
    total = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
    # numpy adds one column at a time; as complex numbers, it adds two.
    rows.view(np.complex64).cumsum(0, out=total[1:].view(np.complex64))
    return total


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _product(left: Floats, right: Floats) -> Floats:
    """A matrix product, in slices too small for BLAS to start threads that other workers need."""
    step = 200_000 // right.size
    return np.concatenate([left[at : at + step] @ right for at in range(0, len(left), step)])
