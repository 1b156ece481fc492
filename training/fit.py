"""Fit the network by gradient descent."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from titlespider.page.main.blocks import Ints
from titlespider.page.main.clues import Source
from titlespider.page.main.features import CAPITALS, Features
from titlespider.page.main.graph import BLOCK_RANGES, GROUP_RANGES, Graph
from titlespider.page.main.network import ROUNDS, Model, Weights, known_clues
from training.examples import Example
from training.gradients import add_gradients

WIDTH = 24
EPOCHS = 30
BATCH = 5
LEARNING_RATE = 0.0035
DECAY = 0.05
WORD_DECAY = 0.5
# A word must be on this many sites to be learned, so that the model knows no site by name.
MIN_SITES = 12
# An epoch reads about this many examples of one site at most.
MOST_OF_A_SITE = 40
WORD_DROPOUT = 0.25
NOISE = 0.15
DROPOUT = 0.2
# The shares of pages that are read as if in an unknown language, and with generated class names.
FOREIGN = 0.25
NAMELESS = 0.1


def fit(examples: list[Example], seed: int, epochs: int = EPOCHS) -> Model:
    random = np.random.default_rng(seed)
    vocabulary = _vocabulary(examples)
    is_text, is_name = (vocabulary % len(Source) == each for each in (Source.TEXT, Source.NAME))
    weights = initial_weights(examples[0].features, len(vocabulary), random)
    pages = [
        (each, Graph.of(each.features), *known_clues(each.features, vocabulary))
        for each in examples
    ]
    momentum, variance = _zeros(weights), _zeros(weights)
    batches = _batches(examples, epochs, random)

    for step, batch in enumerate(batches, 1):
        gradients = _zeros(weights)
        # Dropout: this batch does without some of the inputs of each round.
        masks = {
            name: (random.random((len(weights[name]), 1)) >= DROPOUT) / np.float32(1 - DROPOUT)
            for name in weights
            if name[-1].isdigit()
        }
        thinned = weights | {name: weights[name] * mask for name, mask in masks.items()}
        for example, graph, rows, owners in map(pages.__getitem__, batch):
            foreign = random.random() < FOREIGN
            hidden = random.random(len(vocabulary), np.float32) < WORD_DROPOUT
            hidden |= (is_text & foreign) | (is_name & (random.random() < NAMELESS))
            shown = ~hidden[rows]
            jittered = _jitter(graph, random, caseless=foreign and random.random() < 0.5)
            add_gradients(gradients, thinned, example, jittered, rows[shown], owners[shown])
        for name, mask in masks.items():
            gradients[name] *= mask
        # AdamW, with a short warm-up and then a linear decline.
        rate = LEARNING_RATE * min(step / 100, 1 - step / len(batches))
        for name, gradient in gradients.items():
            momentum[name] += 0.1 * (gradient - momentum[name])
            variance[name] += 0.005 * (gradient * gradient - variance[name])
            weights[name] *= 1 - rate * (WORD_DECAY if name == "clues" else DECAY)
            weights[name] -= rate * momentum[name] / (np.sqrt(variance[name]) + 1e-5)
    return Model(vocabulary, weights)


def initial_weights(sample: Features, words: int, random: np.random.Generator) -> Weights:
    inputs = {"block": sample.blocks.shape[1], "group": sample.groups.shape[1]}
    weights = {
        "clues": random.normal(0, 0.02, (words, WIDTH)),
        "score": random.normal(0, 0.05, (WIDTH, 1)),
    }
    reading = WIDTH + 2  # a range's mean, and two measures of its likely content
    for step in range(ROUNDS):
        inputs[f"group{step}"] = WIDTH + GROUP_RANGES * reading
        inputs[f"block{step}"] = 3 * WIDTH + BLOCK_RANGES * reading
        weights[f"guess{step}"] = random.normal(0, 0.05, (WIDTH, 1))
    for name, size in inputs.items():
        weights[name] = random.normal(0, 0.7 / size**0.5, (size, WIDTH))
        weights[f"{name}_bias"] = np.zeros(WIDTH)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _vocabulary(examples: list[Example]) -> Ints:
    by_site = defaultdict(set)
    for example in examples:
        by_site[example.site].update(example.features.clues.tolist())
    sites = Counter(word for words in by_site.values() for word in words)
    return np.array(sorted(word for word, count in sites.items() if count >= MIN_SITES), np.uint32)


def _batches(examples: list[Example], epochs: int, random: np.random.Generator) -> list[Ints]:
    sizes = Counter(each.site for each in examples)
    chances = np.array([MOST_OF_A_SITE / sizes[each.site] for each in examples])
    drawn = [np.flatnonzero(random.random(len(chances)) < chances) for _ in range(epochs)]
    order = np.concatenate([random.permutation(each) for each in drawn])
    return np.array_split(order, max(1, len(order) // BATCH))


def _jitter(graph: Graph, random: np.random.Generator, caseless: bool) -> Graph:
    """Shift each column by a little, so that a page cannot be recognised by its numbers."""
    blocks, groups = (
        table + NOISE * random.standard_normal(table.shape[1], np.float32)
        for table in (graph.features.blocks, graph.features.groups)
    )
    if caseless:
        blocks[:, CAPITALS] = 0
    return replace(graph, features=replace(graph.features, blocks=blocks, groups=groups))


def _zeros(weights: Weights) -> Weights:
    return {name: np.zeros_like(array) for name, array in weights.items()}
