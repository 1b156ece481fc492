"""The rows of a table, and what the text of a cell looks like."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urljoin

from titlespider.lists.urls import is_bare_address

# Unicode spaces, the invisible ones that copying leaves behind, and the DOS end-of-file mark.
_BLANKS = (
    " \t\n\r\v\f\x1a\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\u2060\ufeff"
    + "".join(map(chr, range(0x2000, 0x2010)))
    + "\u202a\u202c"
)
_WRAPPED = re.compile(r"""(?:["“„«](.*)["”“»]|['‘](.*)['’]|<(.*)>)[,;]?""", re.S)
_SCHEME = re.compile(r"https?:/", re.I)
_ATTEMPT = re.compile(r"""[^\s/,;|<>"=]{0,20}:/[/\\]|https?[:;/ ]\s?[/\\]|www\.""", re.I)
_URL_WORD = re.compile(
    r"(?<![^\W_])(?:ur[li]s?|(?:hyper|perma|web)?links?|href|loc|(?:web)?(?:site|page)s?"
    r"|homepages?|domains?|hosts?|web|(?:web)?address(?:es)?|(?:web|internet)?adressen?"
    r"|(?:web)?seiten?|liens?|enlaces?|sitios?|ссылк[аи]|адреса?|сайты?)(?![^\W_])"
    r"|网址|網址|链接|連結|リンク|주소|링크",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"\W*\Z|(?:#?n/?a|tb[acd]|todo|null|unknown|pending)\Z"
    r"|.*(?<![^\W_])(?:not|no|none|bad|invalid|malformed|missing)(?![^\W_])",
    re.I,
)
_PATH_OR_MAIL = re.compile(r"[./~]*/|.*[@\\]|\S+\.(?!url\Z)[a-z]{2,5}\Z")
_MAX_HEADING_CHARS = 80
LABEL = "label"  # the column for what a list calls its links


@dataclass(slots=True)
class TableRow:
    """A row with something in it."""

    line: int
    cells: list[str]
    links: Mapping[int, str] = field(default_factory=dict)  # web hyperlinks, by column
    label: str = ""  # the words beside the URL in a plain list
    kept_as_text: Sequence[int] = ()  # the columns whose text looks like a number or a date
    is_header: bool = False  # for certain, as the keys of JSON are

    def text(self, column: int) -> str:
        return trim(self.cells[column]) if column < len(self.cells) else ""

    def url(self, column: int) -> str:
        """The cell's hyperlink, unless it shows a whole URL: links outlive edits to the text."""
        text = unwrap(self.text(column))
        if column not in self.links or (has_scheme(text) and not _is_shortened(text)):
            return text
        return self.links[column]

    def filled(self) -> int:
        return sum(1 for cell in self.cells if trim(cell))


# Each call starts again at the first row.
Rows = Callable[[], Iterator[TableRow]]


@lru_cache(maxsize=2**14)
def column_index(letters: str) -> int:
    """0 for "A", 26 for "AA"."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def trim(text: str) -> str:
    return text.strip(_BLANKS)


def unwrap(text: str) -> str:
    """Take off the quotes or angle brackets around trimmed text."""
    for _ in range(2):
        if wrapped := _WRAPPED.fullmatch(text):
            text = trim(wrapped[wrapped.lastindex or 0])
        else:
            break
    return text


def has_scheme(text: str) -> bool:
    return _SCHEME.match(text) is not None


def resolve(base: str, link: str) -> str:
    """A relative link made whole. Any other stays as it is written, malformed or not."""
    link = trim(link)
    try:
        return link if has_scheme(link) else urljoin(base or "https:" * link.startswith("//"), link)
    except ValueError:
        return link


def is_meant_as_url(text: str) -> bool:
    """Whether someone wrote this as a URL, even if it is malformed or not for the web."""
    return bool(_ATTEMPT.match(text)) or is_bare_address(text)


def could_be_heading(text: str) -> bool:
    """Whether this could name a URL column, as "n/a" or "not a url" could not."""
    return (
        len(text) <= _MAX_HEADING_CHARS
        and not _PLACEHOLDER.match(text)
        and not _PATH_OR_MAIL.match(text)
        and not is_meant_as_url(text)
    )


def names_urls(text: str) -> bool:
    """Whether this is a heading such as "URL", "Page address" or "company_website"."""
    return (
        could_be_heading(text)
        and len(text.split()) <= 4
        and _URL_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)) is not None
    )


def is_url_word(text: str) -> bool:
    """Whether this is "URL", "Link" or the like, and nothing more."""
    return _URL_WORD.fullmatch(text.removesuffix(":")) is not None


def _is_shortened(text: str) -> bool:
    return "…" in text or "..." in text or " " in text
