"""Pages that are served in place of one that is gone, private or not yet made."""

import re

from titlespider.page.diagnosis.addresses import Redirect
from titlespider.page.diagnosis.marks import Wording, vendor_in
from titlespider.page.diagnosis.outline import BRIEF, FURNITURE, HIDDEN, SLACK, Outline, text_size

_SIGN_IN_TEXT = 600
_PARKING_TEXT = 900
_PARKING_SOURCE = 16 * 1024
_DOMAIN_NAME = re.compile(r"(?<![\w.-])(?:[\w-]++\.)++[a-z]{2,}\b", re.ASCII | re.IGNORECASE)
_VERSION = re.compile(r"/?\d+(?:\.\d+)+")
_NAME_FIELDS = (
    "input:is([type=email i],[type=text i],[type=tel i],:not([type]))"
    ":not([name=q],[name=s],[name*=search i],[name*=query i])"
)


def is_not_found(outline: Outline, redirect: Redirect | None) -> bool:
    """Whether the page says that it does not exist, or apologises at an address such as /404."""
    apologises = outline.size <= BRIEF and outline.wording.has("polite")
    if apologises and redirect and redirect.leads_to("missing"):
        return True
    if not outline.wording.has("missing", "code") or _has_headline(outline, "missing", "code"):
        return False
    for label, place in outline.labels():
        if not label.has("missing", "code") or label.has("topic"):
            continue
        beyond = label.beyond("page", "missing", "code", "polite")
        if label.has("missing") and label.has("page", "code"):
            # Only with "page" is it more than the name of a status, which manuals explain.
            speaks = label.has("page") or not outline.is_long
            slack = SLACK if place is None or place in outline.headings else SLACK // 3
            speaks &= beyond <= slack or label.has("polite") or _is_all_there_is(outline, place)
        else:
            # A bare 404 is often the page's first words in large type, and no heading.
            leads = label.has("code") and place in (0, 1) and outline.size <= BRIEF
            speaks = not beyond and not outline.is_long and (leads or outline.is_main(place))
        if speaks and _stands_for_page(outline, place, "missing"):
            return True
    return False


def is_parked(outline: Outline, source: str) -> bool:
    """Whether the page is a domain's advertisement, or what a server shows before it has a site."""
    if outline.size <= _PARKING_TEXT and vendor_in(source[:_PARKING_SOURCE].lower(), "parking"):
        return True
    kinds = ("unused", "placeholder", "server")
    if not outline.wording.has(*kinds) or _has_headline(outline, "unused"):
        return False
    name, rest, *_ = *outline.lines, "", ""
    if outline.size <= BRIEF and _DOMAIN_NAME.fullmatch(name) and Wording(rest).is_only("unused"):
        return True  # one sentence, with the name in larger type
    for label, place in outline.labels():
        if not label.has(*kinds) or (label.has("topic") and not label.has("placeholder")):
            continue
        unnamed = Wording(_VERSION.sub("", _DOMAIN_NAME.sub("", label.text)))
        if label.has("placeholder"):
            # Some of these explain themselves at length, and a title that has one is enough.
            if outline.size <= BRIEF or (place is None and not unnamed.beyond(*kinds)):
                return True
            speaks = unnamed.beyond(*kinds, "polite") <= SLACK
        elif label.has("server"):
            versioned = place is None and _VERSION.search(label.text)
            if unnamed.is_only("server") and (versioned or _is_all_there_is(outline, place, 80)):
                return True
            continue
        elif label.has("domain"):
            plain = unnamed.beyond("domain", "unused") <= SLACK
            speaks = plain or _is_all_there_is(outline, place)
        else:
            speaks = bool(_DOMAIN_NAME.search(label.text)) and unnamed.is_only("unused")
        if speaks and _stands_for_page(outline, place, *kinds):
            return True
    return False


def is_sign_in(outline: Outline, redirect: Redirect) -> bool:
    """Whether a redirect led to a sign-in form that was not asked for."""
    if redirect.began_at("sign_in"):
        return False
    addressed = redirect.leads_to("sign_in")
    headed = outline.wording.has("sign_in") and any(
        label.has("sign_in") and label.beyond("sign_in") <= 2 * SLACK and outline.is_main(place)
        for label, place in outline.labels()
    )
    if outline.is_long and not (addressed or headed):
        return False
    if _has_own_field(outline, "input[type=password i]"):
        other_heading = "h1" in outline.headings.values() and outline.size > BRIEF / 2
        return addressed or headed or (outline.size <= BRIEF and not other_heading)
    # The form may ask for the name first, offer other sites' accounts, or be drawn by a script.
    if outline.size <= _SIGN_IN_TEXT and _has_own_field(outline, _NAME_FIELDS):
        return headed or addressed
    invites = outline.size <= BRIEF and (outline.size <= 40 or outline.wording.has("sign_in"))
    return addressed and invites


def _has_own_field(outline: Outline, selector: str) -> bool:
    """Many sites have a box for signing in or for a newsletter around every page."""
    fields = outline.body.select(selector)[:8]
    return any(not field.closest(f"header,{HIDDEN},{FURNITURE}") for field in fields)


def _has_headline(outline: Outline, *kinds: str) -> bool:
    """Whether the title or <h1> shows that the page discusses a notice, and is none."""
    return any(
        label.has("topic") and label.has(*kinds) and outline.is_main(place)
        for label, place in outline.labels()
    )


def _is_all_there_is(outline: Outline, place: int | None, limit: int = BRIEF) -> bool:
    return outline.size <= limit and (outline.is_main(place) or not outline.headings)


def _stands_for_page(outline: Outline, place: int | None, *kinds: str) -> bool:
    """False for the headline of an article, and for a notice about a part of a real page."""
    if outline.size <= BRIEF:
        return True
    if not outline.is_main(place):
        return outline.size <= 3 * BRIEF and sum(map(text_size, outline.lines[:place])) <= BRIEF / 3
    text = outline.text_under(place)
    if text_size(text) <= BRIEF or (len(outline.lines) <= 3 and outline.size <= 1.5 * BRIEF):
        return True
    opening = Wording(text[: BRIEF // 2])
    return text_size(text) <= 3 * BRIEF and opening.has(*kinds) and opening.has("polite", "domain")
