"""Cut a page down to the elements that the user's CSS selects, less those that it drops."""

from turbohtml import Document, Element, SelectorSyntaxError, Text

from titlespider.page.text import BLOCKS, CELLS

_MARK = "data-titlespider-selected"
# A selected item, row or piece of code stays in its list, table or code block.
_CONTAINERS = ("ul", "ol", "table", "thead", "tbody", "tfoot", "tr", "pre")


def check_css(name: str, selector: str) -> None:
    """Raises ValueError for CSS that cannot be used as the argument of this name."""
    try:
        Element("body").select(selector)
    except SelectorSyntaxError as error:
        raise ValueError(
            f"{name} must be CSS that matches elements, such as 'main, .post': {error}"
        ) from None


class Selection:
    """Make it while the document is whole, so that CSS means what it means in a browser."""

    def __init__(self, document: Document, select: str | None, drop: str | None) -> None:
        self._selected = document.select(select) if select else []
        self._dropped = document.select(drop) if drop else []

    def apply(self, body: Element) -> bool:
        """Cut the visible body, and tell whether it held anything selected."""
        whole = (body, body.parent)
        selected = [each for each in self._selected if each in whole or each.closest("body")]
        if selected and not any(each in whole for each in selected):
            _keep_only(body, selected)
        for element in self._dropped:
            # It is emptied and not removed, so that a block still parts the text around it.
            (body if element in whole else element).clear()
            if element.tag in ("img", "br", "hr") and element.parent:
                element.replace_with(Text(" "))
        return bool(selected)


def _keep_only(body: Element, selected: list[Element]) -> None:
    outermost = []
    for element in selected:
        if not element.closest(f"[{_MARK}]"):
            element.attrs[_MARK] = ""
            outermost.append(element)
    body.prune(f"[{_MARK}]")
    seen = {body}
    for element in outermost:
        is_container = True
        parent = element.parent
        while isinstance(parent, Element) and parent not in seen:
            seen.add(parent)
            is_container = is_container and parent.tag in _CONTAINERS
            if not is_container:
                parent.tag = "center"  # a plain block, which no class makes more
            parent = parent.parent
        if element.tag not in BLOCKS and element.tag not in (*CELLS, *_CONTAINERS):
            element.wrap(Element("div"))
