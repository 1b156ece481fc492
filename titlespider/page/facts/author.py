"""Who wrote a page."""

from collections.abc import Iterable, Iterator
from itertools import islice

from titlespider.page.facts import vocabulary
from titlespider.page.facts.bylines import Byline, Sign, read_bylines
from titlespider.page.facts.lines import stated_line, words_of
from titlespider.page.facts.markup import Markup
from titlespider.page.facts.names import find_label, is_full_name, names_in, stated_names
from titlespider.page.facts.runs import Run, runs_inside
from titlespider.page.facts.site import Site
from titlespider.page.facts.surroundings import Surroundings

Names = list[str]

_AUTHORS = "[class*=uthor],[class*=byline],[class*=autor],a[rel~=author],.username"
_MAX_NAMES = 100


def find_authors(markup: Markup, site: Site, around: Surroundings) -> Names:
    """Those in the markup or by the headline, else in a byline further off, else the site."""
    # On a product's page, "by" names its maker.
    has_bylines = bool(markup.works) or not markup.is_product
    close = _bylines(around.close, around) if has_bylines else []
    labelled, marked = _with_sign(close, Sign.LABEL), _with_sign(close, Sign.MARK)
    stated = [
        *(_stated(markup.graph.lines(subject, "author"), site) for subject in markup.subjects),
        *labelled,
        *(_stated(markup.meta(name), site) for name in vocabulary.AUTHOR_METAS),
        *_microdata(markup, around),
        *marked,
    ]
    claims = [names for names in stated if names]
    if people := [names for names in claims if not site.is_named(names[0])]:
        return _best(people, labelled, marked)
    further = (_near(around) or _far(around)) if has_bylines else []
    beside_date = _with_sign(close, Sign.DATE) if around.is_article else []
    return next(iter(further or claims or beside_date), [])


def _best(claims: list[Names], labelled: list[Names], marked: list[Names]) -> Names:
    """Markup often holds the account that posted the page, or only the first of its authors."""
    best = claims[0]
    shown = labelled[:1] if is_full_name(best[0]) else labelled + marked
    best = next((names for names in shown if names in claims and is_full_name(names[0])), best)
    words = _words(best)
    fuller = (names for names in claims if words < _words(names) and all(map(is_full_name, names)))
    return next(fuller, best)


def _near(around: Surroundings) -> list[Names]:
    bylines = _bylines(around.near, around)
    return _with_sign(bylines, Sign.LABEL) or _with_sign(bylines, Sign.MARK)


def _far(around: Surroundings) -> list[Names]:
    """The bylines anywhere on the page. Several authors mean that it lists other pages."""
    bylines = _bylines(around.marked(_AUTHORS), around)
    found = [byline.names for byline in bylines if byline.sign is not Sign.DATE]
    if not found:
        signatures = (around.far[n : n + 6] for n, run in enumerate(around.far) if _is_label(run))
        found = _with_sign(_bylines(islice(signatures, 4), around), Sign.LABEL)
    return found if len({names[0] for names in found}) == 1 else []


def _is_label(run: Run) -> bool:
    label = find_label(run.text) if len(run.text) < 100 else None
    return bool(label and label.start() == 0 and not label["plain"])


def _bylines(stretches: Iterable[list[Run]], around: Surroundings) -> list[Byline]:
    return [byline for runs in stretches for byline in read_bylines(runs, around.regions)]


def _with_sign(bylines: list[Byline], sign: Sign) -> list[Names]:
    return [byline.names for byline in bylines if byline.sign is sign]


def _words(names: Names) -> set[str]:
    return set(words_of(" ".join(names)))


def _stated(values: Iterable[str], site: Site) -> Names:
    names = []
    for value in islice(values, _MAX_NAMES):
        parts = stated_names(value)
        # The name of a site, such as "Town & Country", is not a list.
        names += [value] if len(parts) > 1 and site.is_named(value) else parts
    return list(dict.fromkeys(names))[:_MAX_NAMES]


def _microdata(markup: Markup, around: Surroundings) -> Iterator[Names]:
    for holder in markup.microdata("author")[:4]:
        if not around.regions.is_elsewhere(holder):
            element = holder.select_one("[itemprop~=name]") or holder
            yield stated_names(stated_line(element.attr("content")))
            yield from (names_in(run.text, True) for run in runs_inside(element, 2))
