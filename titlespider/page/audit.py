"""The optional fields for audits, which are worked out from a page's other fields."""

import re
from urllib.parse import unquote, urlsplit

AUDIT_FIELDS = frozenset({"words", "title_length", "indexable"})

# Word processors count each Chinese or Japanese character as a word.
_IDEOGRAPHIC = "\u3005\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d"
_IDEOGRAPH = f"[{_IDEOGRAPHIC}\U00020000-\U0003ffff]ー*"  # slow to compile, so that waits
# Thai, Lao, Burmese and Khmer space only phrases, and their words take a dictionary to find.
_PHRASE = re.compile("[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]+")
_CHARACTERS_PER_WORD = 4
_WORD = re.compile(r"[^\W_]\S*")
_LINK_TARGET = re.compile(r"\]\([^\s()]*+(?:\([^\s()]*+\)[^\s()]*+)*+\)")
_NOINDEX = re.compile(r"\bnoindex\b|(?<![\w-])(?<!preview:)(?<!preview: )none\b", re.IGNORECASE)


def count_words(text: str, *, markdown: bool = False) -> int:
    """
    >>> count_words("Tea - it's 2 o'clock"), count_words("喝茶 tea")
    (4, 3)
    """
    if markdown:
        text = _LINK_TARGET.sub("", text)
    count = 0
    if not text.isascii():
        text, count = re.subn(_IDEOGRAPH, " ", text)
        phrases = _PHRASE.findall(text)
        count += sum(max(1, round(len(each) / _CHARACTERS_PER_WORD)) for each in phrases)
        text = _PHRASE.sub(" ", text)
    return count + sum(1 for _ in _WORD.finditer(text))


def is_indexable(robots: str | None, canonical: str | None, url: str | None) -> bool:
    """Without the page's own URL, a canonical cannot be told to be elsewhere."""
    if robots and _NOINDEX.search(robots):
        return False
    try:
        return not (canonical and url) or _resource(canonical) == _resource(url)
    except ValueError:  # search engines ignore a canonical that is no URL
        return True


def _resource(url: str) -> tuple[object, ...]:
    """What two spellings of one URL have in common."""
    parts = urlsplit(url)
    host = (parts.hostname or "").encode("idna")
    port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    return parts.scheme, host, port, unquote(parts.path) or "/", unquote(parts.query)
