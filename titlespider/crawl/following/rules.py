"""Which page a link leads to, and whether that page is on a listed site."""

import re
from urllib.parse import unquote

from titlespider.lists.urls import InvalidUrl, parse_url
from titlespider.options import Scope

# Parameters that tell where a visitor came from, and never choose the page.
_TRACKING = re.compile(
    r"(?:utm_\w+|(?:mtm|pk)_(?:campaign|source|medium|content|keyword|kwd|cid)|hsa_\w+"
    r"|(?:g|d|fb|ms|tw|tt|y)clid|msclkid|gclsrc|gad_(?:source|campaignid)|[gw]braid|srsltid"
    r"|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|__hs(?:tc|sc|fp)|mkt_tok|igshid|li_fat_id)(?:=|$)",
    re.IGNORECASE,
)


def page_of(link: str) -> str | None:
    """The one spelling of a link's page: without login, fragment or tracking parameters.

    >>> page_of("HTTPS://Example.org:443/a?utm_source=mail&id=7#top")
    'https://example.org/a?id=7'
    """
    try:
        url = parse_url(link).url
    except InvalidUrl:
        return None
    address, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return f"{address}?{kept}" if kept else address


def site_of(url: str) -> str:
    """The host, with any unusual port. The scheme and www. make no difference.

    >>> site_of("https://www.example.org/a")
    'example.org'
    """
    return url.split("/", 3)[2].removeprefix("www.")


def _path_of(url: str) -> str:
    return "/" + url.partition("?")[0].split("/", 3)[3]


def folder_of(url: str, scope: Scope) -> str:
    """The path under which the links of a listed page are followed.

    >>> [folder_of(f"https://example.org{path}", Scope.FOLDER) for path in ("/a/b.html", "/a/b")]
    ['/a/', '/a/b/']
    """
    if scope is Scope.SITE:
        return "/"
    folder, _, name = _path_of(url).rpartition("/")
    is_file = not name or re.search(r"\.[a-zA-Z]\w{1,4}$", name)  # so not a version, as in /3.11
    return f"{folder}/" if is_file else f"{folder}/{name}/"


class Folders:
    """Those of one site's listed pages."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._lengths: set[int] = set()

    def add(self, path: str) -> None:
        self._paths.add(path)
        self._lengths.add(len(path))

    def __contains__(self, url: str) -> bool:
        path = f"{_path_of(url)}/"
        return any(path[:length] in self._paths for length in self._lengths)


def is_excluded(url: str, exclude: re.Pattern[str] | None) -> bool:
    """The pattern may be written for the URL as it is sent, or as a browser shows it."""
    return exclude is not None and bool(exclude.search(url) or exclude.search(unquote(url)))
