"""What a page itself says, apart from its menus, footer and links: all that the rules weigh."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from turbohtml import Element, Node, Text

from titlespider.page.diagnosis.marks import Wording

# Characters of a page's own text.
BRIEF = 300  # a notice of a sentence or two
LONG = 2000  # a real page, unless its title or <h1> says otherwise
SLACK = 12  # letters of a heading that no phrase accounts for, such as a site's name

FURNITURE = (
    "nav,footer,aside,select,dialog,[role=navigation],[role=contentinfo],[role=dialog],"
    "#nav,#menu,#footer,#sidebar,.navbar,.footer,.site-footer,ul[class*=menu],ul[class*=nav]"
)
HIDDEN = '[hidden],[style*="display:none" i],[style*="display: none" i]'
_SET_ASIDE = f"{FURNITURE},{HIDDEN}"
_HEADINGS = ("h1", "h2", "h3", "h4")
_MAX_NODES = 4000
_MAX_HEADINGS = 4
_MAX_LABEL = 200
_DENSE = "[\u3040-\u9fff\uac00-\ud7af]+"  # slow to compile, so that waits
_TITLE_SEPARATOR = re.compile(r"\s[-–—/~]+\s|[|｜•·»«]|::|\s:\s|[_–—]|(?<=[^\0-~])-|-(?=[^\0-~])")


@dataclass(slots=True)
class Outline:
    title: str
    body: Element
    lines: list[str] = field(default_factory=list)
    """The first `LONG` characters of its own text."""
    headings: dict[int, str] = field(default_factory=dict)
    """The tag of each line that is a heading, by its place in `lines`."""
    links: int = 0
    size: int = 0
    """The length of the lines, less the usual notices about cookies and JavaScript."""
    is_long: bool = False
    wording: Wording = field(init=False)
    """Of the title and all the labels at once, which rules most pages out."""

    def __post_init__(self) -> None:
        self._read()
        self.wording = Wording(" ".join([self.title[:_MAX_LABEL], *self._labels().values()]))

    def labels(self) -> Iterator[tuple[Wording, int | None]]:
        """What may say what the page is, with its place in `lines`; None for the title's parts."""
        for part in _TITLE_SEPARATOR.split(self.title[:_MAX_LABEL]):
            yield Wording(part), None
        for place, line in self._labels().items():
            yield Wording(line), place

    def is_main(self, place: int | None) -> bool:
        """Whether a label is the title or the top heading."""
        return place is None or self.headings.get(place) == min(self.headings.values(), default="")

    def text_under(self, place: int | None) -> str:
        """The text from a line to the next heading. The title's is that of the first <h1>."""
        if place is None:
            place = next((each for each, tag in self.headings.items() if tag == "h1"), -1)
        start = place + 1
        while start in self.headings:
            start += 1
        end = next((each for each in self.headings if each > start), None)
        return " ".join(line for line in self.lines[start:end] if not is_notice(line))

    def _labels(self) -> dict[int, str]:
        """The shorter a page, the more of its lines may speak for all of it."""
        if self.is_long:
            places = [place for place, tag in self.headings.items() if tag == "h1"][:_MAX_HEADINGS]
        elif self.size > BRIEF:
            places = list(islice(self.headings, _MAX_HEADINGS))
        else:
            places = list(range(len(self.lines)))
        return {place: self.lines[place][:_MAX_LABEL] for place in places}

    def _may_be_content(self, element: Element) -> bool:
        """A page may hide all its content until it has loaded, or a message until it applies."""
        return not element.matches(FURNITURE) and (
            not self.lines or all_text(element, BRIEF) is None
        )

    def _read(self) -> None:
        length = notices = 0
        stack: list[Node] = [*self.body][::-1]
        for _ in range(_MAX_NODES):
            if not stack or length > LONG:
                break
            node = stack.pop()
            if type(node) is Text:
                if (text := node.data).isspace():
                    continue
            elif type(node) is not Element:
                continue
            elif (tag := node.tag) == "a":
                self.links += 1
                continue
            elif node.matches(_SET_ASIDE) and not self._may_be_content(node):
                continue
            elif tag == "p":
                text = node.text
            elif tag in _HEADINGS:
                if text := " ".join(node.stripped_strings):
                    self.headings[len(self.lines)] = tag
            else:
                stack += (node.select("h1,h2")[:_MAX_HEADINGS] if tag == "header" else [*node])[
                    ::-1
                ]
                continue
            if line := " ".join(text.split())[: LONG + 1]:
                self.lines.append(line)
                length += (size := text_size(line))
                notices += size if is_notice(line) else 0
        self.is_long = length > LONG or bool(stack)
        self.size = max(length, LONG) if self.is_long else length - min(notices, 2 * BRIEF)


def text_size(text: str) -> int:
    """Its characters, of which a Chinese, Japanese or Korean one says as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * len("".join(re.findall(_DENSE, text)))


def is_notice(line: str) -> bool:
    """Both words are the same in nearly every language."""
    line = line.lower()
    return "cookie" in line or "javascript" in line


def has_prose(paragraphs: list[Element], enough: int) -> bool:
    """Whether a page has this much of its own text, in paragraphs."""
    for paragraph in paragraphs:
        size = min(len(paragraph.text.strip()), 2 * BRIEF)  # one of them may hold a script
        if size > 40 and not paragraph.closest("a,header,nav,footer,aside,dialog,template"):
            enough -= size
            if enough < 0:
                return True
    return False


def all_text(root: Element, limit: int) -> str | None:
    """All the text under `root`, menus too, unless it is longer than `limit`."""
    strings = root.stripped_strings
    text = ""
    while pieces := list(islice(strings, 32)):
        text = " ".join([text, *pieces])
        if len(text) > limit:
            return None
    return text.lstrip()
