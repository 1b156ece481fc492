"""Hide the passwords of URLs in any text."""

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
_MAIL_LABEL = re.compile(r"(?:\A|\W)(?:mailto|e?mail|contact|from|to|cc|sip|xmpp|acct):", re.I)
_BEFORE_HOST = re.compile(r"(?<!/)@(?=[\w-]++[.:]\w|localhost|\[)[^@\s/?#]*+(?!@)")
_AUTHORITY = re.compile(r"[^\s/?#]*")
_WORD = re.compile(r"\S*")


def mask_passwords(text: str) -> str:
    """Replace the password of every user:password@host, well-formed or not.

    >>> mask_passwords("see https://ann:p@ss@example.org/@ann or ann@example.org")
    'see https://ann:***@example.org/@ann or ann@example.org'
    """
    if "@" not in text:
        return text
    return _WITHOUT_SCHEME.sub(_mask_unless_mail, _AFTER_SLASHES.sub(_mask, text))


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
