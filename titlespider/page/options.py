"""What to read from a page, and what its response says about it."""

from dataclasses import dataclass

from titlespider.items import FIELD_NAMES, TextMode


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
        # Imported here, so that a plain crawl does not pay for them.
        if self.select or self.drop:
            from titlespider.page.content import check_selection

            check_selection(self.select, self.drop)
        for _, selector in self.own:
            from titlespider.page.facts.own import check_selector

            check_selector(selector)


@dataclass(slots=True)
class Served:
    """How a page arrived. Headers are whole, and a repeated one is joined with commas."""

    url: str | None = None
    content_type: str | None = None
    robots_tags: tuple[str, ...] = ()  # each X-Robots-Tag header
    link: str | None = None  # the Link header
    redirected_from: str | None = None  # the URL first asked for, if that redirected
