"""Elements and stated values as one clean line, and lines as words to compare."""

import html
import re
from copy import copy
from itertools import islice

from turbohtml import Element, Text

from titlespider.page.text import render_text
from titlespider.page.whitespace import clean_line

# No title, name, address or summary is longer.
MAX_VALUE = 5000
UNSEEN = "script,style,svg,template,iframe"

_MAX_NODES = 150
# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_TAG = re.compile(r"</?(?:a|b|br|div|em|i|p|span|strong|sub|sup)(?:\s[^<>]*+)?/?>")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,31});")


def element_line(element: Element, without: str = UNSEEN) -> str:
    """The text of an element, less the descendants that the selector `without` matches."""
    if all(isinstance(child, Text) for child in element):
        return clean_line(element.text)
    # Rendering flattens all below its root, so it gets a copy inside a new one.
    return clean_line(render_text(Element("div", children=[copy(element).remove(without)])))


def is_small(element: Element) -> bool:
    """False for one that holds much of the page, as an element that is never closed may."""
    return next(islice(element.descendants, _MAX_NODES, None), None) is None


def stated_line(value: object) -> str:
    """A value from markup. Templates often escape it twice, or leave tags in it."""
    if not isinstance(value, str) or len(value) > MAX_VALUE:
        return ""
    if "&" in value:
        value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), value)
    return clean_line(_TAG.sub(" ", value) if "<" in value else value)


def words_of(line: str) -> list[str]:
    return _WORD.findall(line.lower())


def letters_of(line: str) -> str:
    """What is left to compare when case, spaces and punctuation do not count."""
    return "".join(words_of(line))
