"""Write each formula once: as its TeX where the page carries that, else as a line of text."""

import re
from collections import Counter
from itertools import pairwise

from turbohtml import Document, Element, Text

from titlespider.page.neighbours import Side, texts_beside

FORMULA_TAG = "tex-formula"
"""The element that holds a formula's TeX, between dollar signs."""

# KaTeX, MathJax and MediaWiki put a drawing of the formula beside its MathML.
_WRAPPERS = ".katex,mjx-container,.mwe-math-element,.MathJax,.MathJax_CHTML,.MathJax_SVG"
_DRAWING = re.compile(r"\bMathJax(_\w+)?\b")
_TEX_ANNOTATION = 'annotation[encoding$="tex" i]'
_TEX_SIGN = re.compile(r"[\\^_]")
_TEX_COMMENT = re.compile(r"(?<!\\)%.*")
_TEX_STYLE = re.compile(r"\{\\(?:display|text)style (.*)\}")

# What stands before each part of a MathML element.
_SIGNS = {
    "mfrac": ("", "/"),
    "msup": ("", "^"),
    "msub": ("", "_"),
    "msubsup": ("", "_", "^"),
    "munder": ("", "_"),
    "munderover": ("", "_", "^"),
    "mroot": ("", "^(1/"),
}
_TOKENS = ("mi", "mn", "mo", "mtext", "mfenced")
_NUMBERS = ("mn", "mfrac", "msup", "msub", "msubsup", "mroot")


def find_formulas(document: Document) -> list[Element]:
    return document.find_all("math") + document.select('script[type^="math/tex"]')


def write_formulas(formulas: list[Element]) -> None:
    """Rewrite what `find_formulas` found, while its annotations are still there."""
    if not formulas:
        return
    wrappers = [formula.closest(_WRAPPERS) for formula in formulas]
    formula_counts = Counter(wrappers)
    for formula, wrapper in zip(formulas, wrappers, strict=True):
        parent = formula.parent
        if formula.tag == "script":
            _remove_drawings(formula)
            formula.insert_before(_tex(formula.text, "display" in (formula.attr("type") or "")))
        elif isinstance(parent, Element) and parent.closest("body") and not parent.closest("math"):
            if wrapper and wrapper != formula and formula_counts[wrapper] == 1:
                wrapper.clear()
                wrapper.append(formula)
            _write_mathml(formula)


def _write_mathml(math: Element) -> None:
    annotation = math.select_one(_TEX_ANNOTATION)
    source = annotation.text if annotation else math.attr("alttext") or ""
    # `alttext` may be words to be spoken instead.
    if source.strip() and (annotation or _TEX_SIGN.search(source)):
        math.clear()
        math.append(_tex(source, math.attr("display") == "block"))
        return
    for element in list(math.iter_elements(include_self=True)):
        _write_signs(element)
    if _is_digit_beside(math, "previous_sibling", -1):
        math.insert(0, Text(" "))
    if _is_digit_beside(math, "next_sibling", 0):
        math.append(Text(" "))


def _is_digit_beside(math: Element, side: Side, end: int) -> bool:
    return next(texts_beside(math, side, ()), " ")[end].isdigit()


def _tex(source: str, displayed: bool) -> Element:
    # On one line, a comment would swallow what followed it.
    lines, _, last_line = source.rpartition("\n")
    source = " ".join(f"{_TEX_COMMENT.sub('', lines)} {last_line}".split())
    if styled := _TEX_STYLE.fullmatch(source):
        source = styled[1].strip()
    dollars = "$$" if displayed else "$"
    tex = Element(FORMULA_TAG, None, [Text(source and dollars + source + dollars)])
    return Element("div", None, [tex]) if displayed else tex


def _remove_drawings(script: Element) -> None:
    """MathJax 2 puts a preview and a drawing before the script that holds the TeX."""
    while isinstance(before := script.previous_sibling, Element) and _DRAWING.search(
        before.attr("class") or ""
    ):
        before.extract()


def _write_signs(element: Element) -> None:
    """Write out what MathML shows by position alone, as in (a+1)/2 and x^2."""
    tag = element.tag
    parts = [child for child in element if isinstance(child, Element)]
    if tag in _SIGNS:
        element.clear()
        for number, part in enumerate(parts):
            sign = "".join(_SIGNS[tag][number : number + 1])
            if _core(part).tag in _TOKENS or (tag, number) == ("munder", 0):
                element.extend([Text(sign), part])
            else:
                element.extend([Text(f"{sign}("), part, Text(")")])
        if tag == "mroot" and len(parts) > 1:
            element.append(Text(")"))
        return
    if tag in ("msqrt", "mfenced"):
        element.insert(0, Text("√(" if tag == "msqrt" else element.attr("open", "(") or ""))
        element.append(Text(element.attr("close", ")") or ""))
    for first, second in pairwise(parts):
        if tag == "mfenced":
            first.insert_after(Text(","))
        elif _core(first).tag in _NUMBERS and _core(second).tag in (*_NUMBERS, "mrow"):
            first.insert_after(Text(" "))


def _core(part: Element) -> Element:
    """The element inside any groups that hold nothing else."""
    while part.tag in ("mrow", "mstyle"):
        inner = [child for child in part if isinstance(child, Element)]
        if len(inner) != 1:
            break
        part = inner[0]
    return part
