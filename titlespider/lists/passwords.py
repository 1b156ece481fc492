"""Hide the passwords and tokens of URLs in any text."""

import re

# After the colon comes a port or a path rather than a password.
_NO_PASSWORD = r"""(?![/\\]|\d{1,5}(?:[/?#\s]|[)>,;:."']+(?:\s|$)|$))"""

# Both patterns consume all that could be a password, "@" or not, which keeps the scan linear.
_AFTER_SLASHES = re.compile(
    rf"(?P<user>[:/\\][/\\][^\s:/\\?#\[]*+:){_NO_PASSWORD}(?P<rest>(?:(?!://).)*+)"
)
_WITHOUT_SCHEME = re.compile(
    r"(?<!\S)(?!\[[0-9a-fA-F:.]++\])"  # an IPv6 host
    r"""(?P<user>/*+(?:[^\s:/?#]|(?<=["']):)++:)"""
    rf"{_NO_PASSWORD}(?P<rest>(?:(?!://)\S)*+)"
)
# "ann:123/x@host" also reads as a site, a port and a path. It is a login where that is likelier.
_LIKE_A_PORT = re.compile(
    r"""
    (?: (?<=//)(?P<after_slashes>) | (?<![^\s"'<=]) )
    (?!localhost:|https?:) (?P<user>[\w%+~-]{2,}+:)     # no dot, as a site has; no drive letter
    (?!(?:80|443|[359]000|8\d{3})[/?\#])                # no usual port
    (?![^\s@?]{0,128}+\?[^\s@=]{0,128}+=)               # no query, as in "?to=ann@"
    (?: \d{1,5}[/?\#] | (?(after_slashes)(?=/[^/])|(?!)) )
    \S{0,128}? (?<!/)                                   # not "/@ann"
    (?=@(?:[^\W\d]|\[|(?:\d+\.){3}\d)[^\s/?\#@]{0,255}+(?!@))  # a host, not "@2x" or "@1.2"
    """,
    re.I | re.X,
)
# A user name is itself the secret when its password only fills the place, or when it has none.
_START = r"""(?:(?<=://)|(?<=^//)|(?<![^\s"'<]))"""
_NAME = r"""[^\s:/\\?#@"'<]++"""
_HOST = r"[^\s/?#@]++(?!@)"
_KEY = re.compile(rf"{_START}{_NAME}(?=:(?:x|x-oauth-basic|api_token)?@{_HOST})", re.I)
_TOKEN = re.compile(
    rf"(?:(?<=://)|(?<=^//))[^\s:/\\?#@]++(?=@{_HOST})"
    rf"|{_START}{_NAME}(?=@[^\W\d][\w.-]*+(?::\d++)?/)"  # without a path, it is an e-mail address
)
_MAIL_LABEL = re.compile(r"(?:\A|\W)(?:mailto|e?mail|contact|from|to|cc|sip|xmpp|acct):", re.I)
_BEFORE_HOST = re.compile(r"(?<!/)@(?=[\w-]++[.:]\w|localhost|\[)[^@\s/?#]*+(?!@)")
_AUTHORITY = re.compile(r"[^\s/?#]*")
_WORD = re.compile(r"\S*")


def mask_passwords(text: str) -> str:
    """Replace the password of every user:password@host, well-formed or not, and any token@host.

    >>> mask_passwords("see https://ann:p@ss@example.org/@ann or ann@example.org")
    'see https://ann:***@example.org/@ann or ann@example.org'
    """
    if "@" not in text:
        return text
    text = _LIKE_A_PORT.sub(r"\g<user>***", _KEY.sub("***", text))
    text = _WITHOUT_SCHEME.sub(_mask_unless_mail, _AFTER_SLASHES.sub(_mask, text))
    return _TOKEN.sub("***", text)


def _mask_unless_mail(match: re.Match[str]) -> str:
    if _MAIL_LABEL.search(match["user"]) or match["rest"].startswith("mailto:"):
        return match[0]
    return _mask(match)


def _mask(match: re.Match[str]) -> str:
    rest = match["rest"]
    first = rest.find("@")
    if first < 0:
        return match[0]
    # A password may hold "@" and "/" itself, so prefer the "@" that something like a host follows.
    if host := _BEFORE_HOST.search(rest, first, _run_end(_WORD, rest, first)):
        end = host.start()
    else:
        end = rest.rindex("@", first, _run_end(_AUTHORITY, rest, first))
    return f"{match['user']}***{rest[end:]}" if end else match[0]


def _run_end(run: re.Pattern[str], text: str, start: int) -> int:
    match = run.match(text, start)
    return match.end() if match else start
