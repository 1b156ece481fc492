"""Give each item the number or letter that the page shows, since its text may refer to that."""

from string import ascii_lowercase

from turbohtml import Element, Node, Text

from titlespider.page.markdown.blocks import children, number_in
from titlespider.page.text import HEADINGS

_NUMERALS = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_HIGHEST_NUMERAL = 3999


def fix_lists(root: Element) -> None:
    """Call this while the items without text are still items, as they count too."""
    for listing in list(root.iter_elements("ol")):
        _number_items(listing)
    # An item that only holds a list is the usual way to put that under the item before.
    for inner in root.select("ul > li + li > :is(ul,ol):only-child"):
        if (item := inner.parent) and len([*filter(_has_content, item)]) == 1:
            item.unwrap()


def _number_items(listing: Element) -> None:
    items = children(listing, ("li",))
    step = -1 if "reversed" in listing.attrs else 1
    style = listing.attr("type") or ""
    # Markdown only counts upwards, and in digits. Other lists get bullets, and labels as text.
    is_labelled = step < 0 or style in ("a", "A", "i", "I")
    number = number_in(listing, "start", len(items) if step < 0 else 1)
    for item in items:
        number = number_in(item, "value", number)
        if not is_labelled:
            item.attrs["value"] = str(number)
        elif any(item.stripped_strings):
            _first_block(item).insert(0, Text(f"{_label(number, style)}. "))
        number += step
    if is_labelled and items:
        listing.tag = "ul"


def _label(number: int, style: str) -> str:
    label = ""
    if style in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, len(ascii_lowercase))
            label = ascii_lowercase[letter] + label
    elif style in ("i", "I") and 0 < number <= _HIGHEST_NUMERAL:
        for value, numeral in _NUMERALS:
            times, number = divmod(number, value)
            label += numeral * times
    return (label.upper() if style.isupper() else label) or str(number)


def _first_block(element: Element) -> Element:
    while True:
        first = next(filter(_has_content, element), None)
        if not isinstance(first, Element) or first.tag not in ("p", "div", *HEADINGS):
            return element
        element = first


def _has_content(node: Node) -> bool:
    return isinstance(node, Element) or (isinstance(node, Text) and bool(node.data.strip()))
