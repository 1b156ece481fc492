"""What a page states for machines. Each part is read once, and only if it is needed."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from turbohtml import Document, Element

from titlespider.page import metadata
from titlespider.page.facts import jsonld
from titlespider.page.facts.lines import MAX_VALUE, stated_line

_MAX_VALUES = 100
_WORKS = ("article", "posting", "report", "recipe", "question", "howto", "episode", "review")


class Markup:
    def __init__(self, document: Document, base: str) -> None:
        self.document = document
        self.base = base

    def meta(self, *names: str) -> Iterator[str]:
        """The content of each <meta> with these names, in the order of the names."""
        for name in names:
            for tag in self._metas.get(name, ())[:_MAX_VALUES]:
                if line := stated_line(tag.attr("content")):
                    yield line

    def stated(self, key: str, *, inner: str = "name", products: bool = False) -> Iterator[str]:
        """A JSON-LD property of the page's own work, then of the page, then of its one product."""
        sold = self.graph.of_type("product", "productgroup") if products else []
        for thing in self.subjects + (sold if len(sold) == 1 else []):
            yield from self.graph.lines(thing, key, inner)

    def microdata(self, name: str) -> list[Element]:
        """The elements that hold a microdata property."""
        return self._properties.get(name, [])[:_MAX_VALUES]

    @cached_property
    def json_ld(self) -> list[Any]:
        return jsonld.read_values(self.document)

    @cached_property
    def graph(self) -> jsonld.Graph:
        return jsonld.Graph(self.json_ld)

    @cached_property
    def works(self) -> list[jsonld.Thing]:
        """The article or post that the page holds. A page with many only lists them."""
        works = [
            each
            for each in self.graph.of_type(*_WORKS)
            if "reviewRating" not in each or "headline" in each
        ]
        headlines = {line for work in works for line in self.graph.lines(work, "headline")[:1]}
        return works[:4] if len(headlines) <= 2 else []

    @cached_property
    def subjects(self) -> list[jsonld.Thing]:
        return self.works + self.graph.of_type("page", "creativework")[:4]

    @cached_property
    def is_article(self) -> bool:
        return bool(self.works) or next(self.meta("og:type"), "").lower() == "article"

    @cached_property
    def is_product(self) -> bool:
        return "product" in next(self.meta("og:type"), "") or bool(self.graph.of_type("product"))

    @cached_property
    def title(self) -> str:
        element = metadata.title_element(self.document)
        return stated_line(element.text[:MAX_VALUE]) if element else ""

    @cached_property
    def address(self) -> str:
        """Where the page says that it is, or else where it was found."""
        stated = metadata.canonical(self.document, self.base) or next(self.meta("og:url"), "")
        return (stated if "://" in stated else self.base)[:MAX_VALUE]

    @cached_property
    def _metas(self) -> dict[str, list[Element]]:
        metas: dict[str, list[Element]] = {}
        for tag in self.document.select("meta"):
            name, other = tag.attr("property"), tag.attr("name")
            if name:
                metas.setdefault(name.lower(), []).append(tag)
            if other and other != name:
                metas.setdefault(other.lower(), []).append(tag)
        return metas

    @cached_property
    def _properties(self) -> dict[str, list[Element]]:
        properties: dict[str, list[Element]] = {}
        for element in self.document.select("[itemprop]"):
            for name in (element.attr("itemprop") or "").split():
                properties.setdefault(name, []).append(element)
        return properties
