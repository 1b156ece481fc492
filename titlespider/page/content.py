"""The text of a page, in the mode and from the elements that were asked for."""

from collections.abc import Callable
from typing import NamedTuple

from turbohtml import Document, Element

from titlespider.items import Note, TextMode
from titlespider.page.options import PageOptions
from titlespider.page.text import render_text


class Content(NamedTuple):
    text: str | None
    notes: tuple[Note, ...] = ()


def check_selection(select: str | None, drop: str | None) -> None:
    """Raises ValueError for CSS that cannot be used."""
    raise NotImplementedError


def content_reader(
    document: Document, base: str, options: PageOptions
) -> Callable[[Element], Content]:
    """What turns the visible body into text. Call this while the document is still whole."""
    if options.text == TextMode.ALL:
        return lambda body: Content(render_text(body))
    if options.text == TextMode.NONE:
        return lambda body: Content(None)

    # Imported here, so that the other modes never pay for numpy or the model.
    from titlespider.page.main.hints import Hints
    from titlespider.page.main.prune import keep_main
    from titlespider.page.markdown import render_markdown

    hints = Hints.of(document)
    if options.text == TextMode.MAIN:
        return lambda body: Content(render_text(keep_main(body, hints)))
    return lambda body: Content(render_markdown(keep_main(body, hints, headline=True), base))
