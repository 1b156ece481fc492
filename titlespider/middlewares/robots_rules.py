"""Picks the rules that are meant for us out of a robots.txt (RFC 9309, section 2.2.1).

Parsers match a group by any part of its name, and keep every other group in memory too.
"""

import re
from urllib.parse import unquote_to_bytes

_LINE = re.compile(rb"^[ \t]*+([a-z][a-z -]*+)[ \t]*+:[ \t]*+([^#\n]*)", re.I | re.M)
_TOKEN = re.compile(rb"[a-z_-]+|\*(?!\S)", re.I)
_AGENT_KEYS = (b"user-agent", b"useragent", b"user agent")
_RULE_KEYS = (b"allow", b"disallow", b"crawl-delay")
# With the first run of characters that have no special meaning and only one spelling.
_DISALLOW = re.compile(rb"^[ \t]*+disallow[ \t]*+:[ \t/*]*+([\w/.-]*+).*\n?", re.I | re.M)
# What a browser-like name starts with, which names no crawler.
_OF_BROWSERS = re.compile(r"Mozilla/\S*|compatible|\S*[:@]\S*", re.I)


def product_tokens(user_agent: str) -> frozenset[bytes]:
    """The names by which a robots.txt can mean this agent.

    >>> sorted(product_tokens("Mozilla/5.0 (compatible; MyBot/2.1; +https://example.org)"))
    [b'mybot']
    """
    words = re.findall(r"(?<![\w/.-])[A-Za-z][A-Za-z_-]*", _OF_BROWSERS.sub(" ", user_agent))
    return frozenset(word.lower().encode() for word in words)


def rules_for(tokens: frozenset[bytes], text: bytes) -> bytes:
    """A robots.txt with one group for everybody: all groups that name us, else those for `*`."""
    groups: dict[bool, list[bytes]] = {}  # by whether they name us
    current: set[bool] = set()
    sitemaps, has_rules = [], False
    for line in _LINE.finditer(text.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")):
        key = line[1].strip().lower()
        if key in _AGENT_KEYS:
            if has_rules:
                current, has_rules = set(), False
            name = _TOKEN.match(line[2].lower())
            if name and (name[0] in tokens or name[0] == b"*"):
                current.add(names_us := name[0] != b"*")
                groups.setdefault(names_us, [])
        elif key == b"sitemap":
            sitemaps.append(line[0])
        else:
            has_rules |= key in _RULE_KEYS
            for names_us in current:
                groups[names_us].append(line[0])
    return b"\n".join([b"User-agent: *", *groups.get(True, groups.get(False, [])), *sitemaps])


def rules_that_may_match(url: str, rules: bytes) -> bytes:
    """What `rules_for` gave, less most of the lines that say nothing about this URL."""
    plain = unquote_to_bytes(url)
    return _DISALLOW.sub(lambda line: line[0] if line[1] in plain else b"", rules)
