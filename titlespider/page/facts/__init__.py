"""The optional fields that a page states about itself, and the user's own."""

from typing import Any

from turbohtml import Document

from titlespider.page.options import PageOptions


def read_facts(document: Document, base: str, options: PageOptions) -> dict[str, Any]:
    """A value for each of `options.add` that is known here, and for each of `options.own`."""
    raise NotImplementedError
