"""Cookies (RFC 6265, section 5) that last for one entry's redirects.

So no row depends on the order of the list, and memory does not grow with it. They are parsed only
when a further request needs them, which is rare. The standard library's jar follows an older RFC,
and drops cookies that sites wait for.
"""

import re
import time
from dataclasses import dataclass
from email.utils import parsedate
from typing import Any
from urllib.parse import SplitResult, urlsplit

from titlespider.downloads.addresses import as_address
from titlespider.lists.suffixes import public_suffixes

# Section 6.1 allows such limits, and browsers have these.
_MAX_SIZE = 4096
_MAX_COOKIES = 180
_SECONDS = re.compile(r"-?[0-9]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_BLANK = " \t"


@dataclass(slots=True)
class _Cookie:
    name: str
    value: str
    domain: str
    host_only: bool
    path: str
    secure: bool
    expired: bool

    def goes_to(self, url: SplitResult) -> bool:
        host, path = url.hostname or "", url.path or "/"
        return (
            (host == self.domain if self.host_only else _is_within(host, self.domain))
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (url.scheme == "https" or not self.secure)
        )


def cookies_for(
    url: str, set_cookies: list[tuple[str, list[bytes]]], *, same_port: bool = False
) -> bytes | None:
    """The Cookie header for `url`, given each earlier URL with its Set-Cookie lines."""
    target = urlsplit(url)
    jar: dict[tuple[str, str, str], _Cookie] = {}
    for source_url, lines in set_cookies:
        source = urlsplit(source_url)
        if same_port and source.port != target.port:
            continue
        for line in lines[:_MAX_COOKIES]:
            if cookie := _parse(line.decode("latin-1"), source):
                jar[cookie.name, cookie.domain, cookie.path] = cookie
    live = [cookie for cookie in jar.values() if not cookie.expired and cookie.goes_to(target)]
    live = sorted(live[-_MAX_COOKIES:], key=lambda cookie: -len(cookie.path))
    pairs = (f"{each.name}={each.value}" if each.name else each.value for each in live)
    return "; ".join(pairs).encode("latin-1") or None


def _parse(line: str, source: SplitResult) -> _Cookie | None:
    pair, *rest = line.split(";")
    name, value = _split(pair) if "=" in pair else ("", pair.strip(_BLANK))  # as browsers do
    if not 0 < len(name + value) <= _MAX_SIZE or _CONTROL.search(line):
        return None
    given = [(key.lower(), text) for key, text in map(_split, rest)]
    # The last of each attribute counts, and an empty Domain is none.
    attributes = {key: text for key, text in given if text or key != "domain"}

    host, domain = source.hostname or "", attributes.get("domain", "").removeprefix(".").lower()
    if domain and not _is_within(host, domain):
        return None
    if domain and _is_public_suffix(domain):
        if domain != host:
            return None  # for all of co.uk, say
        domain = ""
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = source.path.rpartition("/")[0] or "/"
    secure = "secure" in attributes
    return _Cookie(name, value, domain or host, not domain, path, secure, _has_expired(attributes))


def _split(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return name.strip(_BLANK), value.strip(_BLANK)


def _has_expired(attributes: dict[str, str]) -> bool:
    if _SECONDS.fullmatch(max_age := attributes.get("max-age", "")):
        return float(max_age) <= 0
    expires = parsedate(attributes.get("expires", ""))
    return expires is not None and expires[:6] <= time.gmtime()[:6]


def _is_within(host: str, domain: str) -> bool:
    return host == domain or (host.endswith(f".{domain}") and as_address(host) is None)


def _is_public_suffix(domain: str) -> bool:
    is_one_label = "." not in domain.rstrip(".")
    return is_one_label or not public_suffixes()(domain, include_psl_private_domains=True).domain


def listed_cookies(cookies: Any) -> str:
    """The Cookie header for `Request.cookies`, in either of its forms."""
    if not isinstance(cookies, dict):
        cookies = {cookie["name"]: cookie["value"] for cookie in cookies}
    return "; ".join(f"{name}={value}" for name, value in cookies.items())
