"""Measure the text of each block: its length, links and punctuation, and its echo of the title."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from titlespider.page.main.blocks import Floats, Ints, Layout
from titlespider.page.main.hints import Hints
from titlespider.page.main.words import KINDS, SPACE, Words

_BUCKET_BITS = 13
# A character takes 100 bytes here, so a longer page is judged by how each of its texts begins.
_MAX_TEXT = 2_000_000
# From this length on, a block is a paragraph, and its last signs and numbers are not counted.
_PARAGRAPH = 60


@dataclass(frozen=True, slots=True)
class Wording:
    words: Words
    homes: Ints
    """The block of each word. The title and the description come last, as two more blocks."""
    firsts: Ints
    """For each block, its first word, and then the title's."""
    lengths: Floats
    link_lengths: Floats
    echoes: Floats
    """Two rows: the share of each block that is words of the title, and of the description."""
    matches: Floats
    """The same, but low unless the block also has all of the title, or of the description."""
    kinds: Ints
    """A row for each kind of word, with its count in each block."""

    @classmethod
    def of(cls, layout: Layout, hints: Hints) -> Self:
        count = len(layout.lines)
        strings = layout.strings
        if sum(map(len, strings)) > _MAX_TEXT:
            strings = [string[: _MAX_TEXT // len(strings)] for string in strings]
        words = Words.of([*strings, hints.title, hints.description])
        homes = np.concatenate([layout.blocks, [count, count + 1]])[words.owners]
        edges = homes.searchsorted(np.arange(count + 3))
        buckets = (words.numbers >> 32 - _BUCKET_BITS).astype(np.intp)
        hinted = np.zeros((2, 2**_BUCKET_BITS), bool)
        hinted[homes[edges[count] :] - count, buckets[edges[count] :]] = True

        sizes = words.sizes + 1.0
        running = np.zeros((4, len(sizes) + 1))
        running[0, 1:] = sizes
        running[1, 1:] = sizes * layout.linked.take(words.owners, mode="clip")
        running[2:, 1:] = sizes * hinted.take(buckets, 1)
        running = running.cumsum(1).take(edges, 1)
        sums = running[:, 1:] - running[:, :-1]
        lengths, hint_lengths = sums[0, :count] + 1, sums[0, count:, None] + 1
        echoes = sums[2:, :count] / lengths
        # A paragraph may end in a stop, a reference, an emoji or nothing, and is none the worse.
        spelled = words.spelled.cumsum()
        counted_to = np.where(lengths < _PARAGRAPH, -1, spelled[edges[1 : count + 1] - 1])
        is_ending = (spelled == counted_to.take(homes, mode="clip")) & ~words.spelled
        cells = homes * len(KINDS) + np.where(is_ending, SPACE, words.kinds)
        kinds = np.bincount(cells, minlength=count * len(KINDS))[: count * len(KINDS)]
        return cls(
            words=words,
            homes=homes,
            firsts=edges[: count + 1],
            lengths=lengths,
            link_lengths=sums[1, :count],
            echoes=echoes,
            matches=echoes * np.minimum(sums[2:, :count] / hint_lengths, 1),
            kinds=kinds.reshape(count, -1).T,
        )
