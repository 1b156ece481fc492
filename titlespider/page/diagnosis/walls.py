"""Walls: a bot challenge, a firewall's refusal or a demand for consent, in place of the page."""

from collections.abc import Callable
from itertools import islice

from titlespider.items import TextMode
from titlespider.page.diagnosis.addresses import Redirect
from titlespider.page.diagnosis.marks import Wording, table, vendor_in
from titlespider.page.diagnosis.outline import BRIEF, LONG, SLACK, Outline, all_text, text_size
from titlespider.page.encoding import decode_page
from titlespider.page.metadata import title_element
from titlespider.page.tree import parse_page, visible_body

_REFUSING_STATUSES = frozenset({401, 403, 405, 406, 429, 503})
# How much of the source is searched for a vendor's marks: under a wall's title, and under another.
_WHOLE_WALL = 256 * 1024
_START = 8192
_PARSED = 64 * 1024  # of an error page, whose words come early
_FEW_LINKS = 12
_EXPLAINED = 1200  # characters of a wall that gives its reasons
_REFUSALS = ("refusal", "barred")
_WALL_WORDS = ("challenge", "waiting", *_REFUSALS)
_WIDGETS = (
    "[class*=captcha i],[id*=captcha i],[src*=captcha i],[action*=captcha i],.cf-turnstile,"
    "[data-sitekey]"
)
_FORM_FIELDS = "textarea,input[type=email i],input[type=password i]"
_BUTTONS = "button,input[type=submit i],input[type=button i],[role=button],a"

_DETAILS = {
    "challenge": "The site{} lets only a person in a browser see this page; "
    "open it there to check it.",
    "refusal": "The site{} refuses this request; open the page in a browser to check it.",
    "consent": "The site{} asks for consent to cookies before it shows this page; "
    "open it in a browser to check it.",
}


def challenge_detail(status: int, header: Callable[[str], str | None], body: bytes) -> str | None:
    """Why a response is a wall, or None. The body of a success is left to `extract_page`."""
    for kind in ("challenge", "refusal") if status in _REFUSING_STATUSES else ("challenge",):
        for vendor, headers in table("vendors")["headers"][kind].items():
            for name, parts in headers.items():
                value = header(name)
                if value is not None and any(part in value.lower() for part in parts):
                    return _detail("challenge", vendor)
    if status < 400 or status in (404, 410):
        return None
    # A refusal to be asked so often is retried later, so it is no wall.
    kinds = ("challenge",) if status == 429 else ("challenge", "refusal")
    source = decode_page(body[:_WHOLE_WALL], header("content-type")).text
    if detail := _marked(source, kinds):
        return detail
    document = parse_page(source[:_PARSED], None, TextMode.NONE)
    element = title_element(document)
    outline = Outline(element.text if element else "", visible_body(document))
    worded = _worded(outline)
    return _detail(worded) if worded and worded in kinds else _sensed(outline, source)


def bot_wall(outline: Outline, source: str) -> str | None:
    """Why a page that was served as a success is a challenge or a refusal."""
    if outline.is_long:
        return None
    suspect = not outline.title or outline.wording.has(*_WALL_WORDS)
    if (suspect or outline.links <= _FEW_LINKS) and all_text(outline.body, LONG) is not None:
        searched = source[: _WHOLE_WALL if suspect else _START]
        if detail := _marked(searched, ("challenge", "refusal")):
            return detail
    kind = _worded(outline)
    return _detail(kind) if kind else _sensed(outline, source)


def consent_wall(outline: Outline, redirect: Redirect | None, is_shell: bool) -> str | None:
    """Why a page is only a demand for consent. A banner over a real page or a shell is none."""
    sent = redirect is not None and redirect.leads_to("consent")
    if not (sent or outline.wording.has("gate", "cookies")):
        return None
    gates = [p for label, p in outline.labels() if label.has("gate") and outline.is_main(p)]
    if sent and redirect and redirect.final.query:  # which says where to send the reader back to
        found = bool(gates) or not outline.lines or _asks_consent(outline)
    elif outline.is_long and not (redirect and None in gates):
        found = False
    elif sent or None in gates:
        found = _asks_consent(outline) and _other_text(outline) <= max(BRIEF, outline.size / 2)
    else:
        # A banner has the same heading and buttons, so here there must be nothing else.
        doubtful = bool(redirect or gates) and not is_shell
        found = doubtful and _is_bare(outline) and _asks_consent(outline)
    return _detail("consent") if found else None


def _asks_consent(outline: Outline) -> bool:
    buttons = islice(outline.body.select(_BUTTONS), 200)
    labels = (f"{each.attr('value') or ''} {each.text}"[:BRIEF] for each in buttons)
    return any(Wording(label).has("accept") for label in labels) and (
        Wording(" ".join(islice(outline.body.stripped_strings, 500))[: 10 * LONG]).has("cookies")
    )


def _other_text(outline: Outline) -> int:
    """The size of the sentences and top headings that are not about consent."""
    return sum(
        text_size(line)
        for place, line in enumerate(outline.lines)
        if (text_size(line) > 40 or outline.headings.get(place) == "h1")
        and not Wording(line).has("cookies", "gate", "accept")
    )


def _is_bare(outline: Outline) -> bool:
    if outline.links > 5 or _other_text(outline):
        return False
    others = outline.body.select("nav,img,video,iframe,canvas")
    return all("logo" in each.html.lower() for each in others[:8])


def _marked(source: str, kinds: tuple[str, ...]) -> str | None:
    source = source.lower()
    for kind in kinds:
        if vendor := vendor_in(source, kind):
            return _detail(kind, vendor)
    return None


def _sensed(outline: Outline, source: str) -> str | None:
    if outline.title or outline.lines or outline.links:
        return None
    vendor = vendor_in(source[:_START].lower(), "sensor")
    return vendor and _detail("challenge", vendor)


def _worded(outline: Outline) -> str | None:
    """The kind of wall that a page's own words make it: a heading, and something to confirm it."""
    if outline.size > _EXPLAINED or not outline.wording.has(*_WALL_WORDS):
        return None
    if outline.body.select_one(_FORM_FIELDS):
        return None  # a contact or sign-in form may test for robots too
    text = Wording(" ".join(outline.lines))
    brief = outline.size <= BRIEF
    widget = outline.body.select_one(_WIDGETS) is not None
    for label, place in outline.labels():
        if label.has("topic"):
            continue
        main = outline.is_main(place)
        if label.has("challenge"):
            plain = label.beyond("challenge", "waiting", "suspicion", "onward") <= SLACK
            instructs = widget or text.has("onward")
            if (brief and (plain or instructs)) or (plain and main and instructs):
                return "challenge"
        elif label.has(*_REFUSALS) and (brief or label.beyond(*_REFUSALS, "polite") <= SLACK):
            if text.has("challenge"):
                return "challenge"
            # An article with such a title goes on for longer before it mentions a firewall.
            reasons = text if brief else Wording(outline.text_under(place)[: BRIEF + 100])
            if (reasons.has("suspicion") and (brief or main)) or (brief and label.has("barred")):
                return "refusal"
        elif (
            label.is_only("waiting")
            and main
            and (text.has("challenge") or (brief and (widget or text.has("suspicion"))))
        ):
            return "challenge"
    return None


def _detail(kind: str, vendor: str | None = None) -> str:
    return _DETAILS[kind].format(f"'s bot protection ({vendor})" if vendor else "")
