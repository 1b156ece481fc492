"""Pages whose content is elsewhere: still to be made by a script, or in a frame."""

import re
from itertools import islice

from turbohtml import Element

from titlespider.page.diagnosis.marks import Wording, table
from titlespider.page.diagnosis.outline import BRIEF, FURNITURE, HIDDEN, LONG, Outline, all_text

_NEXT_TO_NOTHING = 80  # characters
_ROOTS = (
    "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,#q-app,#react-root,#react-app,#app-root,"
    "#application,#ember-app,#mount,app-root,[ng-app],[ng-view],[ui-view],[data-reactroot]"
)
_CONTENT_AREAS = "main,[role=main],#main,#content,router-view"
_MEDIA = (
    ":not(noscript) > :is(img,iframe,video,audio,embed,object,form)"
    ":not([src*=spinner i],[src*=loading i],[src*=loader i])"
)
_SLOT = re.compile(r"\{\{[^{}]{1,80}\}\}|\$\{[^{}]{1,80}\}|<%=[^%]{1,80}%>")
_INVISIBLE = re.compile(r"visibility:\s*hidden|(?<![-\w])(?:width|height):\s*[01]\b")
_FULL_HEIGHT = re.compile(r"height:\s*(?:100(?:%|d?vh)|calc\(100)")


def needs_scripts(outline: Outline) -> bool:
    """Whether a page that has scripts leaves its content to them."""
    if outline.is_long:
        return False
    if _is_unfilled_template(outline):
        return True
    if outline.size > BRIEF:
        return False
    body = outline.body
    if outline.size > _NEXT_TO_NOTHING:  # which may be a footer that is not marked as one
        return not outline.headings and outline.links < 50 and _has_empty(body, _ROOTS)
    if outline.links < 50 and _has_empty(body, f"{_ROOTS},{_CONTENT_AREAS}"):
        return not outline.lines or len(body.select(_MEDIA)) <= 3
    if all_text(body, LONG) is None:
        return False
    pleas = [line for line in outline.lines if "javascript" in line.lower()]
    if pleas and (body.select_one("noscript") or Wording(pleas[0]).has("enable")):
        return outline.links <= 10
    text = " ".join(outline.lines)
    return _is_waiting(text) and not outline.links and not _has_media(body)


def is_framed(outline: Outline, frames: list[Element]) -> bool:
    """Whether one of the page's frames has more to say than the page."""
    if any(frame.tag == "frame" and frame.attr("src") for frame in frames):
        return True
    if outline.size > BRIEF or outline.links > 10 or all_text(outline.body, LONG) is None:
        return False
    marks = table("addresses")
    for frame in islice(frames, 16):
        source, style = (frame.attr("src") or "").lower(), (frame.attr("style") or "").lower()
        if (
            source.startswith(("about:", "javascript:"))
            or not (source or frame.attr("srcdoc"))
            or any(mark in source for mark in marks["trackers"])
            or (outline.size and any(mark in source for mark in marks["widgets"]))
            or _INVISIBLE.search(style)
            or {frame.attr("width"), frame.attr("height")} & {"0", "1"}
            or frame.closest(f"noscript,template,{HIDDEN},header,{FURNITURE}")
        ):
            continue
        fills_window = frame.attr("height") == "100%" or _FULL_HEIGHT.search(style)
        if fills_window or outline.size <= _NEXT_TO_NOTHING:
            return True
    return False


def _is_unfilled_template(outline: Outline) -> bool:
    slots = _SLOT.findall(" ".join(outline.lines))
    if not slots:
        return False
    quoted = " ".join(each.text for each in outline.body.select("code,pre,kbd,samp,textarea"))
    slots = [slot for slot in slots if slot not in quoted]
    headings = (outline.lines[place] for place, tag in outline.headings.items() if tag == "h1")
    return 4 * sum(map(len, slots)) > outline.size or (
        len(slots) > 1 and any(heading in slots for heading in headings)
    )


def _has_empty(body: Element, selector: str) -> bool:
    for element in islice(body.select(selector), 4):
        text = all_text(element, _NEXT_TO_NOTHING)
        if text is not None and _is_waiting(text) and (text or not _has_media(element)):
            return True
    return False


def _has_media(root: Element) -> bool:
    return any(not each.closest(f"header,{FURNITURE}") for each in root.select(_MEDIA)[:50])


def _is_waiting(text: str) -> bool:
    return not Wording(text).beyond("waiting", "page")
