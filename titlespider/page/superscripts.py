"""Keep a superscript or a subscript from fusing with the number beside it.

10<sup>6</sup> becomes 10^6. One that is read rightly on the line, as in 1st or H2O, is left alone.
"""

import re
from collections.abc import Container
from itertools import islice

from turbohtml import Element, Text

from titlespider.page.neighbours import texts_beside

SCRIPT_TAGS = ("sup", "sub")

# A number, perhaps with a sign, or a sum or a letter of algebra. Other letters end ordinals.
_QUANTITY = re.compile(r"[-+−–(]?[.,]?\d|[-+−–]\w|[^\W\d] ?[-+−–*/=\d]|[bci-npqxyzKMN]$")
_ONE_TERM = re.compile(r"[-+−–]?[\w.,]+|\(.*\)")
_NUMBER_END = re.compile(r"\d[.,]?\Z")
_NUMBER_START = re.compile(r"[.,]?\d")
_PRICE = re.compile(r"[$£] ?[\d,]+\.?\Z|€ ?[\d,.]+[.,]\Z")
_CENTS = re.compile(r"([.,]?)\d\d")
_SLASHES = ("/", "⁄", "∕")
# How many texts and characters are looked at, which bounds the work on any page.
_TEXTS = 32
_CHARACTERS = 40


def mark_script(script: Element, boundaries: Container[str]) -> None:
    """Mark a <sup> or <sub> if it needs that. Text is not beside it across `boundaries`."""
    text = "".join(each[:_CHARACTERS] for each in islice(script.strings, _TEXTS))
    if not (_QUANTITY.match(text) or text.rstrip()[-1:].isdigit()):
        return
    before = next(texts_beside(script, "previous_sibling", boundaries), "")[-_CHARACTERS:]
    after = next(texts_beside(script, "next_sibling", boundaries), "")[:_CHARACTERS]
    opening = closing = ""
    if _NUMBER_END.search(before) and _QUANTITY.match(text):
        opening, closing = _marks(script, text.strip(), before, after)
    # In x<sub>1</sub><sup>2</sup>, the second one's mark will part them.
    following = script.next_sibling
    is_paired = isinstance(following, Element) and {following.tag, script.tag} == {*SCRIPT_TAGS}
    if not closing and text[-1].isdigit() and _NUMBER_START.match(after) and not is_paired:
        closing = " " * (after[0].isdigit() or bool(opening))
    if opening:
        script.insert(0, Text(opening))
    if closing:
        script.append(Text(closing))


def _marks(script: Element, text: str, before: str, after: str) -> tuple[str, str]:
    """What goes around a script that follows a number."""
    if script.tag == "sup":
        if after.startswith(_SLASHES) and (after[1:].strip() == "" or after[0] != "/"):
            return " ", ""  # the top of the fraction in 2 1/2
        cents = _CENTS.fullmatch(text)
        if cents and (cents[1] or _PRICE.search(before)) and not _is_link(script):
            return "." if before[-1].isdigit() and not cents[1] else "", ""
        if not before[-1].isdigit() or _is_link(script):
            return "[", "]"  # a footnote
    mark = "^" if script.tag == "sup" else "_"
    return (mark, "") if _ONE_TERM.fullmatch(text) else (f"{mark}(", ")")


def _is_link(script: Element) -> bool:
    """Whether it has a link of its own, rather than lying in a longer one."""
    parent = script.parent
    if isinstance(parent, Element) and parent.tag == "a":
        return script.previous_sibling is None
    return script.find("a") is not None
