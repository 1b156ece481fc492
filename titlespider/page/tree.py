"""Parse a page, and reduce its tree to what a browser would show."""

import html
import re

from turbohtml import Document, Element, Namespace, Node

from titlespider.items import TextMode
from titlespider.page.deep import has_many_tags, parse_any_depth
from titlespider.page.formulas import find_formulas, write_formulas
from titlespider.page.huge import is_huge, is_multiplied, without_open_formatting

_UNSEEN = ("script", "style", "svg", "title", "template", "noframes", "noembed", "datalist", "rp")
_UNSEEN_IN_FORMULAS = ("annotation", "annotation-xml")
# These are shown, but their content is a fallback for browsers without them.
_EMBEDS = ("iframe", "video", "audio")
_SHADOW_ROOTS = 'template[shadowrootmode]:is([shadowrootmode="open" i],[shadowrootmode="closed" i])'

_VOID = frozenset(
    "area base basefont br col embed frame hr img input link meta param source track wbr".split()  # noqa: SIM905
)
_XML_SYNTAX = re.compile(
    r"""<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<([A-Za-z][\w:-]*+)((?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+)(?<=/)>""",
    re.DOTALL,
)
_TITLE_START = re.compile(r"<title(?:\s[^<>]*+)?>", re.IGNORECASE)
_TITLE_END = re.compile(r"</title", re.IGNORECASE)
_HEAD_END = re.compile(r"</head\s*>|<body[\s>]", re.IGNORECASE)

# glibc maps each big block afresh, page fault by page fault, until it has freed a bigger one.
# This costs no memory, and saves a third of the time of a big page.
bytes(30 * 2**20)


def parse_page(text: str, content_type: str | None, mode: TextMode) -> Document:
    """The tree of a page whose media type is `content_type`, fit for the text of `mode`."""
    if mode != TextMode.MARKDOWN:
        # Blank lines do no harm, and the parser takes longer over carriage returns than this does.
        text = text.replace("\r", "\n")
    if content_type == "application/xhtml+xml":
        text = _XML_SYNTAX.sub(_as_html, text)
    many_tags, reads_attributes = has_many_tags(text), mode in (TextMode.MAIN, TextMode.MARKDOWN)
    if (many_tags or reads_attributes) and is_huge(text, reads_attributes):
        text = without_open_formatting(text)
    document = parse_any_depth(text, many_tags)
    if reads_attributes and is_multiplied(document, text):
        text = without_open_formatting(text)
        document = parse_any_depth(text, many_tags)
    # A title that is never closed swallows the page, which its author cannot have meant.
    titles = document.find_all("title")
    if titles and _HEAD_END.search(titles[-1].text) and not _TITLE_END.search(text):
        start = _TITLE_START.search(text)
        if end := start and _HEAD_END.search(text, start.end()):
            return parse_any_depth(f"{text[: end.start()]}</title>{text[end.start() :]}", many_tags)
    return document


def in_document(element: Element) -> bool:
    """False for a namesake in SVG or MathML, and for the inert content of a template."""
    return element.namespace is Namespace.HTML and not element.closest("template")


def visible_body(document: Document) -> Element:
    """The body, stripped in place of all that is not shown. A frameset has an empty one."""
    body = document.find("body")
    if body is None:
        return Element("body")
    # A search for one tag is answered from an index, as long as the tree is unchanged.
    embeds = [embed for found in map(document.find_all, _EMBEDS) for embed in found]
    unseen = [element for found in map(document.find_all, _UNSEEN) for element in found]
    if formulas := find_formulas(document):
        unseen += document.iter_elements(_UNSEEN_IN_FORMULAS)
    if document.find("template") and (templates := document.select(_SHADOW_ROOTS)):
        _show_shadow_roots(document, templates)
    write_formulas(formulas)
    for embed in embeds:
        embed.clear()
    for element in unseen:
        element.extract()
    return body


def _as_html(match: re.Match[str]) -> str:
    """Respell the XML that an HTML parser misreads. Unlike an XML parser, it forgives errors."""
    cdata, tag, attributes = match.groups()
    if tag is None:
        return html.escape(cdata, quote=False)
    return match[0] if tag.lower() in _VOID else f"<{tag}{attributes[:-1]}></{tag}>"


def _show_shadow_roots(document: Document, templates: list[Element]) -> None:
    """Put each declarative shadow tree in its host, and the host's children in their slots."""
    # A host takes only its first template.
    roots = {each.parent: each for each in reversed(templates) if each.namespace is Namespace.HTML}
    waiting: dict[tuple[Element | None, str], list[Node]] = {}
    for host, template in roots.items():
        for child in host or ():
            if child != template:
                name = child.attr("slot") if isinstance(child, Element) else None
                waiting.setdefault((template, name or ""), []).append(child)
    slots = [(slot, slot.closest("template")) for slot in document.select("slot")]
    for slot, owner in slots:
        if children := waiting.pop((owner, slot.attr("name") or ""), None):
            slot.clear()
            slot.extend(children)
    # Outermost first, so that each node moves once.
    for template in reversed(roots.values()):
        for child in list(template[0]):
            template.insert_before(child)
