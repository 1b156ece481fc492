"""A URL as someone listed it -> the URL to request, or the reason there is none."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL

from titlespider.lists.passwords import mask_passwords

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = rf"(?:{_OCTET}\.){{3}}{_OCTET}"

# URLs that _normalise would return as they are, dot segments aside.
_ORDINARY = re.compile(
    rf"https?://(?P<host>(?:[a-z0-9-]{{1,63}}+\.){{0,8}}[a-z][a-z0-9-]{{0,62}}+|{_IPV4})"
    r"(?::(?!80\b|443\b)(?:[1-9][0-9]{0,3}|[1-5][0-9]{4}))?"
    r"(?P<path>/[\w!$%&()*+,./:;=~-]*+(?:\?[\w!$%&()*+,./:;=?~-]*+)?)?",
    re.ASCII,
)
_WEB_SCHEME = re.compile(r"https?:", re.I)
_OTHER_SCHEME = re.compile(
    r"([a-z][a-z0-9+-]*+)://|(mailto|tel|sms|javascript|data|about|file|urn|doi|sip|xmpp):", re.I
)
_FILE_PATH = re.compile(r"[a-zA-Z]:[\\/]|\\|\.{0,2}/(?!/)|~/|[^/]*\\")
_EMAIL = re.compile(r"[^\s@:/]+@[^\s@/:]+")
_SECOND_URL = re.compile(r"[\t\r\n]|\shttps?://", re.I)
# Past ASCII, any character but a space may belong to a label: \w would miss Indic vowel signs.
_LETTER = r"[^\s\x00-@\[-`{-\x7f]"
_BARE_ADDRESS = re.compile(
    r"(?://)?(?:[^\s:/@]++:[^\s/]*@)?"
    rf"(?:(?:(?:{_LETTER}|[0-9_-])++\.)+(?P<suffix>xn--[a-z0-9-]++|{_LETTER}{{2,}}+)\.?"
    rf"|localhost|{_IPV4}|\[[0-9a-f:.]++\])"
    r"(?::[0-9]*+)?(?:[/?#]|\Z)",
    re.I,
)
# Endings that make a name a file's, not a site's.
_FILE_SUFFIX = re.compile(
    r"txt|text|[ct]sv|tab|lst|list|urls|dat|log|xls[xmb]?|ods|odt|xml|gz|jsonl?|[sx]?html?|php"
    r"|aspx?|jsp|pdf|docx?|pptx?|rtf|jpe?g|png|gif|svg|webp|css|js|exe",
    re.I,
)
_AUTHORITY = re.compile(
    r"(?P<scheme>https?):[/\\]*+(?:(?P<login>[^/\\?#]*)@)?+"
    r"(?P<host>\[[^\]]*\]|[^:/\\?#]*)(?::(?P<port>[^/\\?#]+))?",
    re.I,
)
_SAFE_URL = re.compile(
    r"https?://(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>(?:[a-z0-9_-]{1,63}(?:\.|(?=[:/])))+))"
    r"(?::[0-9]+)?/[^#]*"
)
_MAX_HOST_CHARS = 253  # RFC 1035; checked early, since Punycode takes quadratic time
_BAD_HOST = "The site's name in this address is missing or malformed."


class InvalidUrl(ValueError):
    """Its message is the `detail` of the row."""


@dataclass(frozen=True, slots=True)
class Target:
    url: str  # ASCII, without credentials, default port or fragment
    host: str  # lower case, without port or brackets
    credentials: tuple[str, str] | None = None
    scheme_guessed: bool = False


def parse_url(listed: str) -> Target:
    """Read a URL as a browser's address bar would, but never take mere words for a host.

    >>> parse_url("Bücher.example/a b#top").url
    'https://xn--bcher-kva.example/a%20b'
    """
    ordinary = _ORDINARY.fullmatch(listed)
    if ordinary and "/." not in listed and "/%2" not in listed:
        return Target(listed if ordinary["path"] else f"{listed}/", ordinary["host"])

    listed = listed.strip()
    if not listed:
        raise InvalidUrl("The URL cell of this row is empty.")
    scheme_guessed = not _WEB_SCHEME.match(listed)
    if scheme_guessed:
        _require_bare_address(listed)
        listed = f"https://{listed.removeprefix('//')}"
    if _SECOND_URL.search(listed):
        raise InvalidUrl("This holds more than one URL or line; give each URL a row of its own.")
    return _normalise(listed, scheme_guessed)


def join_url(base: str | None, href: str) -> str:
    """Where a link on the page at `base` leads, by WHATWG's rules. Raises InvalidUrl.

    >>> join_url("https://example.org/a//b?c", "?")
    'https://example.org/a//b?'
    """
    try:
        return URL(href, base).href
    except ValueError:
        raise InvalidUrl(_BAD_HOST) from None


def is_bare_address(text: str) -> bool:
    """Whether text without a scheme starts with a host, as `example.org/a` does."""
    address = _BARE_ADDRESS.match(text)
    return address is not None and not _FILE_SUFFIX.fullmatch(address["suffix"] or "")


def _require_bare_address(listed: str) -> None:
    if scheme := _OTHER_SCHEME.match(listed):
        name = (scheme[1] or scheme[2]).lower()[:20]
        raise InvalidUrl(f"Only http and https addresses are fetched, and this one is {name}.")
    if is_bare_address(listed):
        return
    if _EMAIL.fullmatch(listed):
        raise InvalidUrl("This is an e-mail address, not a web address.")
    if _FILE_PATH.match(listed):
        raise InvalidUrl("This is a path without a site; write the whole address, with https://.")
    raise InvalidUrl("This is not a web address; one looks like https://example.org/page.")


def _normalise(url: str, scheme_guessed: bool) -> Target:
    authority = _authority(url)
    # What the row hides as a password must not be looked up or sent as a host and a path.
    if "@" in url and _authority(mask_passwords(url))["host"] != authority["host"]:
        raise InvalidUrl(
            "It is unclear where the password ends; in a password write / ? # as %2F %3F %23, "
            "and after the site's name write @ as %40."
        )
    port = authority["port"]
    if port and not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 65536):
        raise InvalidUrl("The port, after the colon, must be a number from 1 to 65535.")
    without_login = f"{authority['scheme']}://{url[authority.start('host') :]}"
    parts = _SAFE_URL.match(join_url(None, without_login))
    if parts is None:
        raise InvalidUrl(_BAD_HOST)
    user, _, password = (authority["login"] or "").partition(":")
    credentials = (unquote(user), unquote(password)) if user or password else None
    host = parts["ipv6"] or parts["name"]
    return Target(parts[0], host, credentials, scheme_guessed)


def _authority(url: str) -> re.Match[str]:
    authority = _AUTHORITY.match(url)
    if authority is None or not 0 < len(unquote(authority["host"])) <= _MAX_HOST_CHARS:
        raise InvalidUrl(_BAD_HOST)
    return authority
