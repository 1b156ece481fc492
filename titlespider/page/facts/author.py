"""Who wrote a page."""

from collections.abc import Iterable, Iterator
from itertools import chain

from titlespider.page.facts import vocabulary
from titlespider.page.facts.bylines import Byline, Sign, read_bylines
from titlespider.page.facts.lines import stated_line, words_of
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.names import is_full_name, names_in, stated_names
from titlespider.page.facts.site import Site
from titlespider.page.facts.surroundings import Surroundings

Names = list[str]

_AUTHORS = "[class*=uthor],[class*=byline],[class*=autor],a[rel~=author],.username"
_CLOSE = 15  # runs from the headline
_MAX_NAMES = 100


def find_authors(markup: Markup, site: Site, around: Surroundings) -> Names:
    """Those in the markup or by the headline, else in a byline further off, else the site."""
    bylines = [*read_bylines(around.after, around), *read_bylines(around.before, around)]
    close = [byline for byline in bylines if byline.distance <= _CLOSE]
    labelled, marked = _with_sign(close, Sign.LABEL), _with_sign(close, Sign.MARK)
    stated = [
        *(_stated(markup.graph.lines(subject, "author")) for subject in markup.subjects),
        *labelled,
        *(_stated(markup.meta(name)) for name in vocabulary.AUTHOR_METAS),
        *_microdata(markup, around),
        *marked,
    ]
    claims = [names for names in stated if names]
    if people := [names for names in claims if not site.is_named(names[0])]:
        return _best(people, labelled, marked)
    further = _with_sign(bylines, Sign.LABEL) or _with_sign(bylines, Sign.MARK) or _alone(around)
    guesses = further or (_with_sign(close, Sign.DATE) if around.is_article and not claims else [])
    return next(chain(guesses, claims), [])


def _best(claims: list[Names], labelled: list[Names], marked: list[Names]) -> Names:
    """Markup often holds the account that posted the page, or only the first of its authors."""
    best = claims[0]
    shown = labelled[:1] if is_full_name(best[0]) else labelled + marked
    best = next((names for names in shown if names in claims and is_full_name(names[0])), best)
    words = _words(best)
    fuller = (names for names in claims if words < _words(names) and all(map(is_full_name, names)))
    return next(fuller, best)


def _alone(around: Surroundings) -> list[Names]:
    """The bylines anywhere on the page. Several authors mean that it lists other pages."""
    bylines = (byline for runs in around.marked(_AUTHORS) for byline in read_bylines(runs, around))
    found = [byline.names for byline in bylines if byline.sign is not Sign.DATE]
    return found if len({names[0] for names in found}) == 1 else []


def _words(names: Names) -> set[str]:
    return set(words_of(" ".join(names)))


def _with_sign(bylines: list[Byline], sign: Sign) -> list[Names]:
    return [byline.names for byline in bylines if byline.sign is sign]


def _stated(values: Iterable[str]) -> Names:
    return list(dict.fromkeys(name for value in values for name in stated_names(value)))[
        :_MAX_NAMES
    ]


def _microdata(markup: Markup, around: Surroundings) -> Iterator[Names]:
    for holder in markup.microdata("author")[:4]:
        if not around.is_elsewhere(holder):
            element = holder.select_one("[itemprop~=name]") or holder
            yield stated_names(stated_line(element.attr("content")))
            yield from (names_in(run.text, True) for run in around.inside(element)[:2])
