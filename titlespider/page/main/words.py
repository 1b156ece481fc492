"""The words that describe elements and blocks. Those of names are in capitals, unlike text."""

import re
from functools import lru_cache

import numpy as np
from turbohtml import Element

from titlespider.page.main.blocks import Layout

Words = tuple[str, ...]

_ANNOTATED = "[id],[role],[itemprop],[hidden],[aria-hidden=true],[style*=none]"
_LANDMARKS = frozenset({"img", "input", "hr"})
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# The quick way to the same words, for names with no capitals to split at.
_LETTERS_ONLY = bytes(code - 32 if 97 <= code <= 122 else 32 for code in range(256))


def element_words(layout: Layout) -> list[Words]:
    """For each leading element: its tag, the words of its class and id, and its role."""
    annotated = set(layout.elements[0].select(_ANNOTATED))
    bags = []
    for number in layout.leading.tolist():
        element = layout.elements[number]
        names = element.attr("class")
        words = _name_words(layout.tags[number], names and names[:70])
        bags.append(words + _annotations(element) if element in annotated else words)
    return bags


def block_words(layout: Layout) -> list[list[str]]:
    """For each block: its first words, its last character, and an image or the like before it."""
    bags = [text[:60].lower().split(" ", 6) for text in layout.texts]
    for bag, text in zip(bags, layout.texts, strict=True):
        bag[6:] = ("$" + text[-1],)
    landmarks = [number for number, tag in enumerate(layout.tags) if tag in _LANDMARKS]
    next_nodes = np.maximum.accumulate(layout.holders)[:-1].searchsorted(landmarks)
    before = dict(zip(layout.node_blocks[next_nodes].tolist(), landmarks, strict=True))
    for block, number in before.items():
        bags[block].append("<after>" + layout.tags[number])
    return bags


def _annotations(element: Element) -> Words:
    words: Words = ()
    if name := element.attr("id"):
        words += _name_words("id", name[:40])
    if role := element.attr("role") or element.attr("itemprop"):
        words += ("<role>" + role.lower(),)
    if element.attr("hidden") is not None or "display:none" in (
        element.attr("style") or ""
    ).replace(" ", ""):
        words += ("<hidden>",)
    if element.attr("aria-hidden") == "true":
        words += ("<aria-hidden>",)
    return words


@lru_cache(maxsize=4096)
def _name_words(tag: str, names: str | None) -> Words:
    if not names:
        return (f"<{tag}>",)
    if names.isascii() and names.islower():
        return (f"<{tag}>", *names.encode().translate(_LETTERS_ONLY).decode().split())
    return (f"<{tag}>", *" ".join(_NAME_WORD.findall(names)).upper().split())
