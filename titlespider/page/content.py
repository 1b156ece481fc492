"""The text of a page, in the mode and from the elements that were asked for."""

from turbohtml import Document, Element

from titlespider.items import Note, TextMode
from titlespider.page.options import PageOptions
from titlespider.page.selection import Selection
from titlespider.page.text import render_text


class Content:
    """Make it while the document is whole: CSS and the main text's hints need all of it.

    Main text and Markdown are imported where they are used, so that a plain crawl pays for neither.
    """

    def __init__(self, document: Document, base: str, options: PageOptions) -> None:
        self._base = base
        self._options = options
        self._selection = Selection(document, options.select, options.drop)
        self._hints = None
        if options.text != TextMode.ALL:
            from titlespider.page.main.hints import Hints

            self._hints = Hints.of(document)

    def read(self, body: Element) -> tuple[str, list[Note]]:
        """The text of the visible body, which this cuts down and rewrites, and its notes."""
        is_markdown = self._options.text == TextMode.MARKDOWN
        is_selected = self._selection.apply(body)
        notes = [Note.SELECT_MISSED] if self._options.select and not is_selected else []
        if self._hints and not is_selected:
            from titlespider.page.main.prune import keep_main

            keep_main(body, self._hints, headline=is_markdown)
        if not is_markdown:
            return render_text(body), notes
        from titlespider.page.markdown import render_markdown

        return render_markdown(body, self._base, is_main_text=not is_selected), notes
