"""Turn a corpus's labels, which are text, into a target for each block."""

import re
from collections import defaultdict

import numpy as np

from titlespider.page.main.blocks import Floats

WORD = re.compile(r"\w+")
SHINGLE = 3
MAX_PLACES = 20


def from_main_text(blocks: list[str], main_text: str) -> Floats:
    """The share of each block's words that the main text has in the same order.

    The longest matches claim their words first, and each word is claimed once, so that a heading
    counts where it stands in the article and not in the table of contents.
    """
    split = [WORD.findall(block.lower()) for block in blocks]
    page = [word for words in split for word in words]
    owners = np.repeat(np.arange(len(blocks)), [len(words) for words in split])
    lines = [WORD.findall(line) for line in main_text.lower().splitlines()]
    truth = [word for words in lines for word in words]

    matched, claimed = np.zeros(len(page), bool), np.zeros(len(truth), bool)
    for length, here, there in sorted(_runs(page, truth), key=lambda run: -run[0]):
        free = ~matched[here : here + length] & ~claimed[there : there + length]
        if free.sum() >= min(length, SHINGLE):
            matched[here : here + length] |= free
            claimed[there : there + length] |= free
    sizes = np.bincount(owners, minlength=len(blocks))
    targets = np.bincount(owners, matched, len(blocks)) / np.maximum(sizes, 1)

    # A line too short for a shingle goes to the equal block nearest to other main text.
    by_words = defaultdict(list)
    for index, words in enumerate(split):
        by_words[tuple(words)].append(index)
    nearby = np.convolve(targets, np.ones(7))[3:-3]
    at = 0
    for words in lines:
        if words and not claimed[at : at + len(words)].any():
            candidates = [index for index in by_words[tuple(words)] if targets[index] < 0.5]
            if candidates:
                targets[max(candidates, key=nearby.__getitem__)] = 1
        at += len(words)
    # A block without words, such as a closing brace, goes with its neighbours.
    worded = np.flatnonzero(sizes)
    if len(worded):
        between = np.interp(np.arange(len(blocks)), worded, targets[worded])
        targets = np.where(sizes > 0, targets, between > 0.9)
    return targets


def from_snippets(blocks: list[str], inside: list[str], outside: list[str]) -> Floats:
    """1 or 0 for the blocks that a snippet points at, and NaN for the others."""
    texts = ["".join(block.split()) for block in blocks]
    targets = np.full(len(blocks), np.nan)
    for snippets, target in ((outside, 0), (inside, 1)):
        for snippet in snippets:
            wanted = "".join(snippet.split())
            found = [index for index, text in enumerate(texts) if wanted in text]
            # Of a repeated phrase, every copy is unwanted, but only one need be the wanted one.
            if target == 0 or len(found) == 1:
                targets[found] = target
    return targets


def _runs(page: list[str], truth: list[str]) -> list[tuple[int, int, int]]:
    """Every maximal common run of words: its length and its start in each."""
    places = defaultdict(list)
    for there in range(len(truth) - SHINGLE + 1):
        places[tuple(truth[there : there + SHINGLE])].append(there)
    runs = []
    for here in range(len(page) - SHINGLE + 1):
        for there in places.get(tuple(page[here : here + SHINGLE]), [])[:MAX_PLACES]:
            if here and there and page[here - 1] == truth[there - 1]:
                continue
            length, most = SHINGLE, min(len(page) - here, len(truth) - there)
            while length < most and page[here + length] == truth[there + length]:
                length += 1
            runs.append((length, here, there))
    return runs
