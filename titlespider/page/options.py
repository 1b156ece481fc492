"""What to read from a page, and what its response says about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from titlespider.items import DECLARED, FIELD_NAMES, Origin, TextMode, fields_from
from titlespider.page.selection import check_css

_ADDABLE = [name for name in fields_from(Origin.PAGE) if DECLARED[name].optional]


@dataclass(frozen=True, slots=True)
class PageOptions:
    """Raises ValueError, with a sentence for the user, for a bad selector."""

    text: TextMode = TextMode.ALL
    encoding: str | None = None  # overrules what the page declares
    select: str | None = None
    drop: str | None = None
    add: tuple[str, ...] = ()  # the optional fields that come from the page
    own: tuple[tuple[str, str], ...] = ()  # the user's own fields, as name and selector
    # The default fields that anybody will see. A download can stop once these are certain.
    needed: frozenset[str] = FIELD_NAMES

    def __post_init__(self) -> None:
        if self.select:
            check_css("select", self.select)
        if self.drop:
            check_css("drop", self.drop)
        for _, selector in self.own:
            from titlespider.page.facts.own import check_selector  # a plain crawl does not pay

            check_selector(selector)


@dataclass(slots=True)
class Served:
    """How a page arrived. Headers are whole, and a repeated one is joined with commas."""

    url: str | None = None
    content_type: str | None = None
    robots_tags: tuple[str, ...] = ()  # each X-Robots-Tag header
    link: str | None = None  # the Link header
    redirected_from: str | None = None  # the URL first asked for, if that redirected


def checked_add(add: Iterable[str] | str | None) -> tuple[str, ...]:
    """`read_page`'s optional fields, from a list or from names separated by commas."""
    if not add:
        return ()
    names = (
        [name.strip() for name in add.split(",") if name.strip()]
        if isinstance(add, str)
        else [*add]
    )
    for name in names:
        if name not in _ADDABLE:
            raise ValueError(f"add must name some of {', '.join(_ADDABLE)}, not {name!r}")
    return tuple(dict.fromkeys(names))


def checked_own(field: Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    """`read_page`'s fields of the user's own, as name and selector."""
    if field is None:
        return ()
    if not isinstance(field, Mapping):
        raise TypeError(f"field must map names to selectors, not be a {type(field).__name__}")
    for name, selector in field.items():
        if not (isinstance(name, str) and isinstance(selector, str)):
            raise TypeError(f"field must map a str to a str, not {name!r} to {selector!r}")
        # The last two are attributes of a page too.
        if not name or name in (*DECLARED, "refresh", "added"):
            raise ValueError(f"field cannot be named {name!r}; choose a name that is not in use")
    return tuple(field.items())
