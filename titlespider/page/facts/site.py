"""The site's name, and how to take it off a title."""

import re
from functools import cached_property
from itertools import islice

from titlespider.page.facts.lines import words_of
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.vocabulary import AROUND_SITE_NAMES

_SEPARATOR = re.compile(
    r"(\s[-–—·•»«›‹>/~:―]{1,2}\s|\s?(?:[|｜]|——)\s?|:\s|(?<=[\u3040-\u9fff])[_-](?!\d))"
)
_HOST = re.compile(r"://(?:[^/?#@]*+@)?(?:www\.)?([^/?#:]*[a-z])(?![^/?#:])")
_MAX_NAME = 100
_MAX_PARTS = 12


class Site:
    def __init__(self, markup: Markup) -> None:
        self._markup = markup

    def name(self) -> str | None:
        """As the markup states it, or else the end of the title that spells the site's host."""
        parts = title_parts(self._markup.title)
        ends = [parts[-1], parts[0]] if len(parts) > 1 else []
        return next(iter(self._stated_names or filter(self.is_named, ends)), None)

    def is_named(self, text: str) -> bool:
        """Whether the text is the site's name and little else."""
        words = words_of(text[: 2 * _MAX_NAME])
        return not self._spellings.isdisjoint(_spell(words))

    def without_name(self, title: str) -> str:
        """A title less the part that is known to be the site's name, and all that follows it."""
        pieces = _SEPARATOR.split(title, maxsplit=_MAX_PARTS)
        if len(pieces) == 1:
            return title
        named = [self.is_named(part) for part in pieces[::2]]
        start = int(named[0] and True not in named[1:])
        end = named.index(True, 1) if True in named[1:] else len(named)
        return "".join(pieces[2 * start : 2 * end - 1]).strip() or title

    def own_part(self, title: str) -> str:
        """What a title says of its own page, even if the site's name is not known."""
        rest = self.without_name(title)
        pieces = _SEPARATOR.split(rest, maxsplit=_MAX_PARTS)
        # A colon more often stands inside a headline than after one.
        cuts = [n for n in range(1, len(pieces), 2) if pieces[n].strip() != ":"]
        if cuts and rest == title:
            head, tail = "".join(pieces[: cuts[-1]]), "".join(pieces[cuts[-1] + 1 :])
            if len(words_of(tail)) > max(5, 2 * len(words_of(head))) or not head:
                return tail
            rest = head
        first = rest.partition("|")[0].strip()
        return first if len(words_of(first)) > 1 else rest

    @cached_property
    def _stated_names(self) -> list[str]:
        markup, graph = self._markup, self._markup.graph
        names = [
            *islice(markup.meta("og:site_name"), 2),
            *(name for site in graph.of_type("website")[:2] for name in graph.lines(site, "name")),
            *islice(markup.stated("publisher"), 2),
            *markup.meta("application-name"),
        ]
        # Some templates put the page's whole title there.
        title = markup.title if len(title_parts(markup.title)) > 1 else ""
        names = [name for name in names[:8] if name != title]
        return [name for name in names if len(name) <= _MAX_NAME and "://" not in name]

    @cached_property
    def _spellings(self) -> set[str]:
        names = set(self._stated_names)
        names |= {title_parts(name)[0] for name in names}
        if host := _HOST.search(self._markup.address):
            labels = host[1].split(".")
            # The label before the suffix, which may be one like co.uk.
            own = labels[-3] if len(labels) > 2 and len(labels[-2]) <= 3 else labels[-2:][0]
            names |= {host[1], own}
        return {spelling for name in names for spelling in _spell(words_of(name)) if spelling}


def _spell(words: list[str]) -> tuple[str, str]:
    """The River Post Online is spelled both theriverpostonline and riverpost."""
    return "".join(words), "".join([word for word in words if word not in AROUND_SITE_NAMES])


def title_parts(title: str) -> list[str]:
    return _SEPARATOR.split(title, maxsplit=_MAX_PARTS)[::2]
