"""The optional fields that a page states about itself, and the user's own.

`markup` reads what is stated for machines and `surroundings` the text by the headline. The other
modules each decide one field from those. Nothing here changes the document.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

from turbohtml import Document

from titlespider.page.facts.author import find_authors
from titlespider.page.facts.headline import Headline, find_headline
from titlespider.page.facts.jsonld import writable
from titlespider.page.facts.links import page_links, web_url
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.own import read_own
from titlespider.page.facts.price import Price, find_price
from titlespider.page.facts.published import Dates
from titlespider.page.facts.site import Site
from titlespider.page.facts.surroundings import Surroundings
from titlespider.page.metadata import meta_content
from titlespider.page.options import PageOptions
from titlespider.page.whitespace import clean_line


def read_facts(document: Document, base: str, options: PageOptions) -> dict[str, Any]:
    """A value for each of `options.add` that is known here, and for each of `options.own`."""
    facts = _Facts(Markup(document, base))
    added = {name: _FIELDS[name](facts) for name in options.add if name in _FIELDS}
    return added | {name: read_own(document, selector) for name, selector in options.own}


class _Facts:
    """The work that several fields share, done when the first of them needs it."""

    def __init__(self, markup: Markup) -> None:
        self.markup = markup
        self.site = Site(markup)

    @cached_property
    def headline(self) -> Headline:
        return find_headline(self.markup, self.site)

    @cached_property
    def around(self) -> Surroundings:
        return Surroundings(self.markup, self.headline.element)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.markup, self.around)

    @cached_property
    def price(self) -> Price | None:
        return find_price(self.markup, self.site)


def _summary(markup: Markup) -> str | None:
    if description := meta_content(markup.document, "description"):
        return clean_line(description)
    shared = markup.meta("og:description", "twitter:description")
    return next(chain(shared, markup.stated("description", products=True)), None)


def _image(markup: Markup) -> str | None:
    shared = markup.meta(
        "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"
    )
    hrefs = chain(shared, markup.stated("image", inner="url", products=True))
    return next(filter(None, (web_url(href, markup.base) for href in hrefs)), None)


_FIELDS: dict[str, Callable[[_Facts], Any]] = {
    "headline": lambda page: page.headline.text,
    "author": lambda page: "; ".join(find_authors(page.markup, page.site, page.around)) or None,
    "published": lambda page: (day := page.dates.published()) and day.isoformat(),
    "modified": lambda page: (day := page.dates.modified()) and day.isoformat(),
    "site_name": lambda page: page.site.name(),
    "image": lambda page: _image(page.markup),
    "summary": lambda page: _summary(page.markup),
    "price": lambda page: page.price and page.price.amount,
    "currency": lambda page: page.price and page.price.currency,
    "structured_data": lambda page: [writable(value) for value in page.markup.json_ld],
    "links": lambda page: page_links(page.markup.document, page.markup.base),
}
