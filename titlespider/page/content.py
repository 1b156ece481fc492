"""The text of a page, in the mode and from the elements that were asked for."""

from collections.abc import Callable
from typing import NamedTuple

from turbohtml import Document, Element, SelectorSyntaxError

from titlespider.items import Note, TextMode
from titlespider.page.options import PageOptions
from titlespider.page.selection import Selection
from titlespider.page.text import render_text


class Content(NamedTuple):
    text: str | None
    notes: tuple[Note, ...] = ()


def check_selection(select: str | None, drop: str | None) -> None:
    """Raises ValueError for CSS that cannot be used."""
    for name, selector in (("select", select), ("drop", drop)):
        if not selector:
            continue
        try:
            Element("body").select(selector)
        except SelectorSyntaxError as error:
            raise ValueError(
                f"{name} must be CSS that matches elements, such as 'main, .post': {error}"
            ) from None


def content_reader(
    document: Document, base: str, options: PageOptions
) -> Callable[[Element], Content]:
    """What turns the visible body into text. Call this while the document is still whole."""
    if options.text == TextMode.NONE:
        return lambda body: Content(None)
    if options.text == TextMode.ALL and not (options.select or options.drop):
        return lambda body: Content(render_text(body))
    selection = Selection.of(document, options.select, options.drop)
    keep_usual = _usual_part(document, options.text)

    def read(body: Element) -> Content:
        is_selected = selection.apply(body)
        root = body if is_selected else keep_usual(body)
        notes = (Note.SELECT_MISSED,) if options.select and not is_selected else ()
        if options.text != TextMode.MARKDOWN:
            return Content(render_text(root), notes)
        from titlespider.page.markdown import render_markdown  # a plain crawl does not pay for it

        return Content(render_markdown(root, base, is_main_text=not is_selected), notes)

    return read


def _usual_part(document: Document, mode: TextMode) -> Callable[[Element], Element]:
    """What cuts the body down when nothing is selected."""
    if mode == TextMode.ALL:
        return lambda body: body
    # Imported here, so that the other modes never pay for numpy or the model.
    from titlespider.page.main.hints import Hints
    from titlespider.page.main.prune import keep_main

    hints = Hints.of(document)
    return lambda body: keep_main(body, hints, headline=mode == TextMode.MARKDOWN)
