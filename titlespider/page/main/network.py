"""The network that scores blocks, and the file that holds its weights.

Each node starts as a vector made from its clues and numbers. Each of a few rounds begins with a
guess at which blocks are content. A group then reads its blocks, and a block reads the groups
around it and the blocks before and after it, with how much of the guessed content lies there. That
is how a paragraph comes to know that it stands in a comment, and whether comments are the content.
"""

import gzip
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from titlespider.page.main.blocks import Floats, Ints
from titlespider.page.main.features import Features
from titlespider.page.main.graph import GROUP_RANGES, Graph, running_sum

MODEL_FILE = "model.npz.gz"
ROUNDS = 2
# Characters of likely content. With this many, a part of the page is half sure to hold some.
PARAGRAPH = 200
_MOST_FOR_ONE_THREAD = 2**18 - 1  # multiplications

Weights = dict[str, Floats]


@dataclass(frozen=True, slots=True)
class Model:
    vocabulary: Ints
    """The clues that it knows, in order."""
    weights: Weights

    def score(self, features: Features) -> Floats:
        """The probability that each block is main text."""
        logits = forward(self.weights, Graph.of(features), *known_clues(features, self.vocabulary))
        return sigmoid(logits)

    def to_bytes(self, credit: str) -> bytes:
        buffer = io.BytesIO()
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        others = {"vocabulary": self.vocabulary, "credit": np.array(credit.encode())}
        np.savez(buffer, allow_pickle=False, **arrays, **others)
        return gzip.compress(buffer.getvalue(), mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        arrays = dict(np.load(io.BytesIO(gzip.decompress(data)), allow_pickle=False))
        vocabulary = arrays.pop("vocabulary")
        del arrays["credit"]
        return cls(vocabulary, {name: array.astype(np.float32) for name, array in arrays.items()})


@cache
def shipped_model() -> Model:
    return Model.from_bytes(files("titlespider.page.main").joinpath(MODEL_FILE).read_bytes())


def known_clues(features: Features, vocabulary: Ints) -> tuple[Ints, Ints]:
    """The row of each clue that the model knows, and its node, in the order of the nodes."""
    rows = vocabulary.searchsorted(features.clues)
    known = (vocabulary.take(rows, mode="clip") == features.clues).nonzero()[0]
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

    edges = owners.searchsorted(np.arange(count + group_count + 1))
    total = running_sum(weights["clues"].take(rows, 0)).take(edges, 0)
    bags = (total[1:] - total[:-1]) / np.sqrt(edges[1:] - edges[:-1] + 1, dtype=np.float32)[:, None]
    blocks = layer("block", features.blocks, bags[:count])
    groups = layer("group", features.groups, bags[count:])
    for step in range(ROUNDS):
        guesses = sigmoid(_product(blocks, weights[f"guess{step}"])[:, 0])
        content = (guesses * features.lengths)[:, None]
        readings = graph.sums(np.concatenate([blocks * graph.mass, content, content], 1))
        amounts = readings[:, -1].copy()
        if trace is not None:
            trace.extend((blocks, guesses, amounts))
        # A range's mean, how much of the page's content it holds, and whether it holds any.
        readings *= graph.scale
        readings[:, -2] = amounts / (amounts[0] + PARAGRAPH)
        readings[:, -1] = amounts / (amounts + PARAGRAPH)
        within = readings[: group_count * GROUP_RANGES].reshape(group_count, -1)
        groups = groups + layer(f"group{step}", np.concatenate([groups, within], 1))
        around = graph.ancestors(groups), groups.take(features.spans.parents, 0)
        beside = readings[group_count * GROUP_RANGES :].reshape(count, -1)
        blocks = blocks + layer(f"block{step}", np.concatenate([blocks, *around, beside], 1))
    if trace is not None:
        trace.append(blocks)
    return _product(blocks, weights["score"])[:, 0]


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _product(left: Floats, right: Floats) -> Floats:
    """A matrix product, in slices too small for BLAS to start threads that other workers need."""
    step = _MOST_FOR_ONE_THREAD // right.size
    if len(left) <= step:
        return left @ right
    product = np.empty((len(left), right.shape[1]), right.dtype)
    for at in range(0, len(left), step):
        np.dot(left[at : at + step], right, out=product[at : at + step])
    return product
