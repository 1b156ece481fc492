"""The headline: the heading that agrees with the page's titles, or else a title less the site."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from titlespider.page.facts.lines import UNSEEN, element_line, is_small, letters_of, words_of
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.site import Site, title_parts
from titlespider.page.whitespace import clean_line

_MAX_LENGTH = 300
_NOT_ITS_WORDS = f"{UNSEEN},button,time,.headerlink,.sr-only,.visually-hidden,.screen-reader-text"
_NOT_CONTENT = (
    "nav,footer,aside,dialog,template,[role=dialog],"
    ".site-title,#site-title,.site-name,.site-branding,#logo"
)
_TITLED = "[class*=title],[class*=headline]"
# Shares of words that a heading and a title have in common.
_SAME, _ALIKE, _RELATED = 0.9, 0.8, 0.4


@dataclass(frozen=True, slots=True)
class Headline:
    text: str | None
    element: Element | None  # the page's main heading, which is where a byline will be


def find_headline(markup: Markup, site: Site) -> Headline:
    titles = _Titles(markup, site)
    document = markup.document
    h1s = [each for each in _headings(document.select("h1")[:12]) if titles.allow(each)]
    best = max(h1s, key=titles.rank, default=None)
    likeness = titles.likeness(best.text) if best else 0
    if likeness < _ALIKE:
        lesser = _headings(islice(document.iter_elements(("h2", "h3", "h4")), 30))
        if same := next(filter(titles.repeat, lesser), None):
            return Headline(titles.trim(same), same.element)
    if best and (
        not titles.own
        or titles.have_part(best.text)
        or likeness >= (_SAME if best.text.endswith(".") else _RELATED)  # a stop suggests a slogan
        # On other pages, an <h1> that shares so little with the title is a slogan too.
        or (len(h1s) == 1 and (markup.is_product or is_article(markup, best.element)))
    ):
        return Headline(titles.trim(best), best.element)
    lookalikes = _headings(document.select(_TITLED)[:30])
    shown = next((each for each in lookalikes if titles.likeness(each.text) >= _SAME), best)
    return Headline(next(iter(titles.own or titles.whole), None), shown.element if shown else None)


def is_article(markup: Markup, heading: Element | None) -> bool:
    return markup.is_article or bool(heading and heading.closest("article"))


@dataclass(frozen=True, slots=True)
class _Heading:
    text: str
    element: Element


class _Titles:
    """What the page calls itself in its markup."""

    def __init__(self, markup: Markup, site: Site) -> None:
        self._site = site
        shared = next(markup.meta("og:title", "twitter:title"), "")
        stated = dict.fromkeys([markup.title, shared, next(markup.stated("headline"), "")])
        self.whole = [title for title in stated if title]
        self.own = [own for own in map(site.own_part, self.whole) if own and not site.is_named(own)]
        forms = {*self.own, *map(site.without_name, self.whole)}
        self._words = [set(words_of(form)) for form in forms if not site.is_named(form)]

    def likeness(self, text: str) -> float:
        """From 0 for no word in common with any title to 1 for the same words as one."""
        words = set(words_of(text))
        shares = (2 * len(words & own) / (len(words) + len(own) or 1) for own in self._words)
        return max(shares, default=0)

    def repeat(self, heading: _Heading) -> bool:
        """Whether it is a title, or a post's permalink that is either end of one."""
        if self.likeness(heading.text) >= _SAME:
            return True
        if not heading.element.select_one("a[rel~=bookmark]") or self._site.is_named(heading.text):
            return False
        ends = (title_parts(title)[end] for title in self.whole for end in (0, -1))
        return letters_of(heading.text) in map(letters_of, ends)

    def rank(self, heading: _Heading) -> tuple[float, bool]:
        """Of two that match equally, a single word is more often the name of a section."""
        return self.likeness(heading.text), " " in heading.text

    def have_part(self, text: str) -> bool:
        """Whether a title starts with this, and goes on after a separator."""
        return any(letters_of(title_parts(own)[0]) == letters_of(text) for own in self.own)

    def allow(self, heading: _Heading) -> bool:
        """False for a heading that only names the site, as a logo does, or asks for scripts."""
        if self.likeness(heading.text) >= _SAME:
            return True
        link = heading.element.select_one("a") or heading.element.closest("a")
        leads_home = link and (link.attr("href") == "/" or link.attr("rel") == "home")
        return not (
            leads_home or heading.element.closest("noscript") or self._site.is_named(heading.text)
        )

    def trim(self, heading: _Heading) -> str:
        """Less a kicker, a date or a subtitle, if the rest of the heading is a title."""
        if self.likeness(heading.text) < _SAME:
            for piece in heading.element.stripped_strings:
                if len(piece) > len(heading.text) / 2 and self.likeness(piece) == 1:
                    return clean_line(piece)
        rest = self._site.without_name(heading.text)
        return rest if heading.text.startswith(rest) else heading.text


def _headings(elements: Iterable[Element]) -> Iterator[_Heading]:
    for element in elements:
        if is_small(element) and not element.closest(_NOT_CONTENT):
            text = element_line(element, _NOT_ITS_WORDS).removesuffix(" #").strip("¶ \u200b")
            if text and len(text) <= _MAX_LENGTH:
                yield _Heading(text, element)
