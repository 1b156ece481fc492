"""The gradient of one page's loss. It mirrors `network.forward` step for step, backwards.

tests/page/test_training.py compares it with the loss's own slope, for every table of weights.
"""

import numpy as np

from titlespider.page.main.blocks import Floats, Ints
from titlespider.page.main.graph import ANCESTOR_SCALE, Graph, as_pairs, running_sum
from titlespider.page.main.network import PARAGRAPH, ROUNDS, Weights, forward, sigmoid
from training.examples import Example

# What the guess of each round counts for in the loss, beside the final score.
GUESS_WEIGHT = 0.2


def add_gradients(
    gradients: Weights, weights: Weights, example: Example, graph: Graph, rows: Ints, owners: Ints
) -> None:
    features = graph.features
    trace: list[Floats] = []
    d_logits = _loss_gradient(example, forward(weights, graph, rows, owners, trace))[:, None]

    def back(name: str, d_outputs: Floats) -> Floats:
        """Undo the latest layer, as far as its activation's input."""
        d_sums = d_outputs * (trace.pop() > 0)
        gradients[name] += trace.pop().T @ d_sums
        gradients[f"{name}_bias"] += d_sums.sum(0)
        return d_sums

    gradients["score"] += trace.pop().T @ d_logits
    d_blocks = d_logits * weights["score"].T
    width = d_blocks.shape[1]
    d_groups = np.zeros((len(features.groups), width), d_blocks.dtype)
    for step in reversed(range(ROUNDS)):
        d_context = back(f"block{step}", d_blocks) @ weights[f"block{step}"].T
        d_own, d_ancestors, d_parents = (d_context[:, n * width :][:, :width] for n in range(3))
        total = running_sum(d_ancestors * ANCESTOR_SCALE)
        d_groups += total[features.spans.ends] - total[features.spans.starts]
        _add_rows(d_groups, features.spans.parents, d_parents.copy())
        d_inputs = back(f"group{step}", d_groups) @ weights[f"group{step}"].T
        d_groups += d_inputs[:, :width]

        amounts, guesses, blocks = trace.pop(), trace.pop(), trace.pop()
        d_readings = np.concatenate([d_inputs[:, width:], d_context[:, 3 * width :]], None)
        d_read, d_content = _back_through_ranges(graph, d_readings.reshape(-1, width + 2), amounts)
        d_guesses = d_content * features.lengths * guesses * (1 - guesses)
        d_guesses += GUESS_WEIGHT * example.importance * (guesses - example.targets)
        gradients[f"guess{step}"] += blocks.T @ d_guesses[:, None]
        d_blocks += d_own + d_read + d_guesses[:, None] * weights[f"guess{step}"].T
    d_group_bags = back("group", d_groups)
    d_bags = np.concatenate([back("block", d_blocks), d_group_bags])
    d_bags /= np.sqrt(np.bincount(owners, minlength=len(d_bags)) + 1)[:, None]
    _add_rows(gradients["clues"], rows, d_bags.take(owners, 0))


def _loss_gradient(example: Example, logits: Floats) -> Floats:
    """Of cross-entropy, less the page's expected F1 where every block has a target."""
    chances = sigmoid(logits)
    gradient = example.importance * (chances - example.targets)
    if example.complete:
        lengths = example.features.lengths
        total = lengths @ (chances + example.targets) + 1
        f1 = 2 * (lengths * chances) @ example.targets / total
        gradient -= lengths * (2 * example.targets - f1) / total * chances * (1 - chances)
    return gradient.astype(logits.dtype)


def _back_through_ranges(
    graph: Graph, d_readings: Floats, amounts: Floats
) -> tuple[Floats, Floats]:
    """The gradients of each block's state, and of its characters of likely content."""
    count = len(graph.features.blocks)
    d_share, d_presence = d_readings[:, -2:].T
    whole = amounts[0] + PARAGRAPH
    d_amounts = d_share / whole + d_presence * PARAGRAPH / (amounts + PARAGRAPH) ** 2
    d_amounts[0] -= d_share @ amounts / whole**2
    # Means and amounts are sums over the same ranges, so they go back in one table.
    d_readings *= graph.scale
    d_readings[:, -1] = d_amounts
    edges = np.zeros((2 * count + 1, d_readings.shape[1]), d_readings.dtype)
    _add_rows(edges, graph.starts, d_readings)
    _add_rows(edges, graph.ends, -d_readings)
    d_ordered = running_sum(edges)[1:-1]
    d_blocks = d_ordered[:count]
    d_blocks[graph.order[count:]] += d_ordered[count:]
    return d_blocks[:, :-2] * graph.mass, d_blocks[:, -1]


def _add_rows(table: Floats, rows: Ints, values: Floats) -> None:
    """Add each of `values` to its row of `table`. A row may be named many times."""
    pairs = as_pairs(table)
    cells = (rows * pairs.shape[1])[:, None] + np.arange(pairs.shape[1])
    np.add.at(pairs.reshape(-1), cells.reshape(-1), as_pairs(values).reshape(-1))
