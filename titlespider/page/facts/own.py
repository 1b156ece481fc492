"""Fields of the user's own: the first match of CSS, with Scrapy's additions, or of XPath."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import isfinite

from turbohtml import Comment, Document, Element, Node, Text, XPath, parse

from titlespider.page.facts.lines import element_line
from titlespider.page.whitespace import clean_line

Reader = Callable[[Document], str | None]

_XPATH_START = re.compile(r"\.{0,2}/|[(@]|[\w-]+\s*\(|(?:descendant(?:-or-self)?|child)::")
_PSEUDO_ELEMENT = re.compile(r"([^,]*?)::(?:text|attr\(([A-Za-z][\w-]*)\))")
_BRACKETS = re.compile(r""""[^"]*"|'[^']*'|[\[\]]""")
_XPATH_ERRORS = (ValueError, TypeError, re.error)


def check_selector(selector: str) -> None:
    """Raises ValueError, with a sentence for the user, for one that cannot be used."""
    _reader(selector)


def read_own(document: Document, selector: str) -> str | None:
    """The text of the first match, on one line."""
    return _reader(selector)(document) or None


@lru_cache(maxsize=256)
def _reader(selector: str) -> Reader:
    selector = selector.strip()
    if not selector:
        raise ValueError("A field's selector is empty. Give CSS, such as .price, or XPath.")
    if _XPATH_START.match(selector):
        try:
            return _xpath_reader(selector)
        except _XPATH_ERRORS as error:
            raise ValueError(f"{selector!r} is not valid XPath: {error}.") from None
    if _is_css(selector):
        return lambda document: _text_of(document.select_one(selector))
    if parts := _PSEUDO_ELEMENT.fullmatch(selector):
        css, attribute = parts.groups()
        if css == css.rstrip() and _is_css(css):
            if attribute:
                css = f"{css}[{attribute}]"
                return lambda document: _attribute(document.select_one(css), attribute.lower())
            return lambda document: _first_text(_own_texts(document.select(css)))
    return _scrapy_reader(selector)


def _scrapy_reader(selector: str) -> Reader:
    """For the rest of what Scrapy takes, such as `:contains()`. It is slower, through XPath."""
    from cssselect import SelectorError
    from parsel import css2xpath

    try:
        return _xpath_reader(css2xpath(selector))
    except (SelectorError, RecursionError, *_XPATH_ERRORS) as error:
        raise ValueError(
            f"{selector!r} is not a valid CSS selector: {error}. XPath starts with //."
        ) from None


def _xpath_reader(expression: str) -> Reader:
    path = XPath(expression)
    # An unknown function or variable shows only when it is evaluated, so try each predicate too.
    blank = parse("")
    for trial in (expression, *(f"/*{predicate}" for predicate in _predicates(expression))):
        blank.xpath(trial)

    def read(document: Document) -> str | None:
        try:
            found = path(document)
        except _XPATH_ERRORS:  # such as a pattern that is taken from the page
            return None
        if isinstance(found, bool):
            return str(found).lower()
        if isinstance(found, float):
            return f"{found:.15g}" if isfinite(found) else None
        if isinstance(found, str):
            return clean_line(found)
        if found and isinstance(found[0], Node):
            return _text_of(found[0])
        return _first_text(each for each in found if isinstance(each, str))

    return read


def _predicates(expression: str) -> Iterator[str]:
    starts = []
    for mark in _BRACKETS.finditer(expression):
        if mark[0] == "[":
            starts.append(mark.start())
        elif mark[0] == "]":
            yield expression[starts.pop() : mark.end()]


def _is_css(selector: str) -> bool:
    try:
        Element("p").matches(selector)
    except ValueError:
        return False
    return True


def _text_of(node: Node | None) -> str | None:
    if isinstance(node, Document):
        node = node.root
    if isinstance(node, Element):
        return element_line(node)
    return clean_line(node.data) if isinstance(node, Comment) else None


def _attribute(element: Element | None, name: str) -> str | None:
    return clean_line(element.attr(name) or "") if element else None


def _own_texts(elements: list[Element]) -> Iterator[str]:
    return (node.data for element in elements for node in element if isinstance(node, Text))


def _first_text(texts: Iterable[str]) -> str | None:
    """The space between tags is a text node too, but nobody is asking for it."""
    return next(filter(None, map(clean_line, texts)), None)
