"""What a page says of its own content, outside its visible text."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Self

from turbohtml import Document

from titlespider.page import metadata

_SCHEMA_TYPE = re.compile(r'"@type"\s*+:[\s\[]*+"(\w{1,40})"')
_MOST_SCRIPTS = 8
_MOST_JSON = 8000
_MOST_TEXT = 300


@dataclass(frozen=True, slots=True)
class Hints:
    title: str
    description: str
    kinds: str
    """Its Open Graph and schema.org types."""

    @classmethod
    def of(cls, document: Document) -> Self:
        title = metadata.title_element(document)
        scripts = islice(document.select('script[type="application/ld+json"]'), _MOST_SCRIPTS)
        kinds = {
            kind for each in scripts for kind in _SCHEMA_TYPE.findall(each.text, 0, _MOST_JSON)
        }
        kinds.add("og" + (metadata.meta_content(document, "og:type") or "")[:40])
        description = metadata.meta_content(document, "description")
        return cls(
            title.text.strip()[:_MOST_TEXT] if title else "",
            (description or metadata.meta_content(document, "og:description") or "")[:_MOST_TEXT],
            " ".join(sorted(kinds)).lower(),
        )
