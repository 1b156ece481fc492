"""What the addresses of a redirect say about the page at its end."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

from titlespider.page.diagnosis.marks import table
from titlespider.page.options import Served

_LOCALE = re.compile(r"([a-z]{2,6})(?:[-_](?:[a-z]{2}|han[st]|419))?")


@dataclass(frozen=True, slots=True)
class Redirect:
    asked: SplitResult
    final: SplitResult

    @classmethod
    def of(cls, served: Served) -> "Redirect | None":
        """None unless the page is at another address: a scheme, "www" or a last slash is none."""
        if not (served.redirected_from and served.url):
            return None
        try:
            asked, final = urlsplit(served.redirected_from.lower()), urlsplit(served.url.lower())
        except ValueError:
            return None
        return None if _place(asked) == _place(final) else cls(asked, final)

    def leads_home(self) -> bool:
        asked, final = self.asked, self.final
        if _is_home(asked) or not _is_home_path(final) or final.fragment.startswith(("/", "!")):
            return False
        if _names(asked) == [_host(final).partition(".")[0]] and _host(asked) != _host(final):
            return False  # /blog has moved to blog.example.org
        # Servers hand the query on to any target.
        return _is_home(final) or (final.query == asked.query and not _is_home_path(asked))

    def leads_to(self, kind: str) -> bool:
        """Whether it ends at an address of this kind, such as "consent", and began at none."""
        return _is_named(self.final, kind) and not self.began_at(kind)

    def began_at(self, kind: str) -> bool:
        return _is_named(self.asked, kind)


def _place(url: SplitResult) -> tuple[str, str, str]:
    return _host(url), url.path.rstrip("/"), url.query


def _host(url: SplitResult) -> str:
    return (url.hostname or "").removeprefix("www.")


def _names(url: SplitResult) -> list[str]:
    """The folders and the file of a path, without extensions or a session's id."""
    return [re.split("[.;]", segment)[0] for segment in url.path.split("/") if segment.strip(";")]


def _is_named(url: SplitResult, kind: str) -> bool:
    names = (_host(url).partition(".")[0], *_names(url))
    return any(re.sub("[-_]", "", name) in table("addresses")[kind] for name in names)


def _is_home_path(url: SplitResult) -> bool:
    marks = table("addresses")
    return all(
        name in ("", *marks["home"])
        or ((locale := _LOCALE.fullmatch(name)) is not None and locale[1] in marks["locales"])
        for name in _names(url)
    )


def _is_home(url: SplitResult) -> bool:
    idle = tuple(table("addresses")["idle_parameters"])
    return _is_home_path(url) and all(
        parameter.startswith(idle) for parameter in url.query.split("&") if parameter
    )
