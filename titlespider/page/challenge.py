"""Recognise responses that stand in for the page: bot challenges and empty script shells.

Protected sites load their vendor's sensor script on every page, so a mark here is something that
only the challenge itself carries.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from turbohtml import Document, Element

from titlespider.page.whitespace import clean_line

# A page with this many characters of text is a real page, whatever it quotes.
SPARSE = 2000
# Under an ordinary title, only this much of the source is searched, so that the start of a
# download can rule a challenge out.
MARK_WINDOW = 8192
_ERROR_PAGE_BYTES = 256 * 1024
_SHELL_TEXT = 80
_PLEA_TEXT = 400

_GENERIC = "The site"
# Vendor, header, and a part of its value.
_HEADERS = (
    ("Cloudflare", "cf-mitigated", "challenge"),
    ("AWS WAF", "x-amzn-waf-action", "challenge"),
    ("AWS WAF", "x-amzn-waf-action", "captcha"),
    ("Vercel", "x-vercel-mitigated", "challenge"),
    ("SiteGround", "sg-captcha", "challenge"),
)
# These are on the vendor's ordinary responses too, and count only with a refusal.
_REFUSAL_HEADERS = (
    ("DataDome", "x-datadome", ""),
    ("DataDome", "x-dd-b", ""),
    ("Kasada", "x-kpsdk-ct", ""),
    ("Sucuri", "x-sucuri-block", ""),
    ("Vercel", "x-vercel-mitigated", "deny"),
)
_REFUSALS = frozenset({401, 403, 405, 406, 429, 503})
# Each pattern begins with plain characters, which makes the search many times quicker.
_MARKS = {
    "Cloudflare": (
        "_cf_chl_opt",
        r"/challenge-platform/(?:\w+/){0,3}orchestrate",
        "cf-browser-verification",
        r"<title>attention required! \| cloudflare",
    ),
    "Akamai": (
        "sec-if-cpt-container",
        "/_sec/(?:cp_challenge/|verify)",
        "bm-verify=",
        r"<title>access denied</title>.{0,600}?reference(?: #|&#32;&#35;)\d",
    ),
    "DataDome": (r"\.captcha-delivery\.com",),
    "PerimeterX": (
        """id=["']?px-captcha""",
        r"captcha\.px-c(?:dn|loud)\.net",
        r"/captcha/captcha\.js\?a=",
    ),
    "Imperva": (
        "incapsula incident id",
        r"_incapsula_resource\?[cs]wudnsai",
        r"_incapsula_resource[^<>]{0,200}>\s*</script>\s*<body>\s*</body>",
        "<title>pardon our interruption",
    ),
    "AWS WAF": (r"window\.gokuprops",),
    "Anubis": ("anubis_challenge", r"/\.within\.website/x/cmd/anubis/"),
    "Sucuri": ("sucuri_cloudproxy_js", "sucuri website firewall - access denied"),
    "DDoS-Guard": ("/ddos-guard/js-challenge", "<title>ddos-guard</title>"),
    "Vercel": ("<title>vercel security checkpoint",),
    "SiteGround": (r"/\.well-known/sgcaptcha",),
    "Fastly": ("<title>client challenge</title>",),
    "Radware": ("<title>radware (?:bot manager )?captcha",),
    _GENERIC: ("/errors/validatecaptcha", "our systems have detected unusual traffic"),
}
_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|please wait|attention required|access denied"
    r"|access to this page has been denied|checking your browser|security check(?:point)?"
    r"|(?:human|bot|browser) verification|verif(?:y|ying) (?:that )?you are (?:a )?human"
    r"|are you (?:a )?(?:robot|human)|making sure you.{1,6}re not a bot|robot check"
    r"|pardon our interruption|ddos-guard|client challenge|vercel security checkpoint)"
    r"\W*(?:cloudflare|before accessing .*)?"
)
_PHRASE = re.compile(
    r"checking (?:your browser|if the site connection)|(?:are|re) (?:a human|human|not a r?o?bot)"
    r"|enable javascript and cookies|request is being verified|complete the (?:captcha|security c)"
    r"|verifying your browser|press (?:&|&amp;|and) hold"
)
_TITLE_SOURCE = re.compile(r"<title[^<>]*+>([^<]*)")
_WAITING = re.compile(r"\W*(?:loading|please wait)?\W*")
_MOUNTS = "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,#q-app,#react-root,app-root,[ng-app]"
_MEDIA = ":not(noscript) > :is(img,iframe,frame,video,audio,embed,object)"
_SCRIPTS = 'script:not([type*="json" i],[type*="template" i])'


def challenge_detail(status: int, header: Callable[[str], str | None], body: bytes) -> str | None:
    """Why a response is a bot challenge, or None. The body of a 200 is left to `extract_page`."""
    refused = status in _REFUSALS
    for vendor, name, part in _HEADERS + _REFUSAL_HEADERS if refused else _HEADERS:
        value = header(name)
        if value is not None and part in value.lower():
            return _sentence(vendor)
    if status < 400 or status in (404, 410):
        return None
    source = body[:_ERROR_PAGE_BYTES].decode("latin-1").lower()
    title = _TITLE_SOURCE.search(source)
    suspect = title is not None and has_challenge_title(title[1])
    return _marked(source) or (_sentence(_GENERIC) if suspect and _PHRASE.search(source) else None)


def sparse_text(body: Element) -> str | None:
    """All the text of a page that has little, else None."""
    strings = body.stripped_strings
    text = ""
    while pieces := list(islice(strings, 32)):
        text = " ".join([text, *pieces])
        if len(text) > SPARSE:
            return None
    return clean_line(text)


def has_challenge_title(title: str) -> bool:
    return _TITLE.fullmatch(clean_line(title).lower()) is not None


def page_challenge(source: str, title: str | None, text: str) -> str | None:
    """Why a page with only this `text` is a challenge, though it was served as a success."""
    if title and not has_challenge_title(title):
        return _marked(source[:MARK_WINDOW].lower())
    phrase = title and _PHRASE.search(text.lower())
    return _marked(source[:_ERROR_PAGE_BYTES].lower()) or (_sentence(_GENERIC) if phrase else None)


def has_scripts(document: Document) -> bool:
    return document.select_one(_SCRIPTS) is not None


def is_shell(document: Document, body: Element, text: str) -> bool:
    """Whether a page with scripts and only this `text` leaves its content to them."""
    if len(text) > _PLEA_TEXT:
        return False
    if document.select_one("noscript") and "javascript" in text.lower():
        # The plea for scripts is most of the text, or has spilled out of a <noscript> in the head.
        pleas = sum(
            len(clean_line(each.text)) for each in islice(body.iter_elements("noscript"), 8)
        )
        return len(text) - pleas <= _SHELL_TEXT or bool(document.select("head > noscript"))
    if len(text) > _SHELL_TEXT:
        return False
    if mount := document.select_one(_MOUNTS):
        return _WAITING.fullmatch(clean_line(mount.text).lower()) is not None
    return _WAITING.fullmatch(text.lower()) is not None and not document.select_one(_MEDIA)


def _marked(source: str) -> str | None:
    for vendor, mark in _compiled_marks():
        if mark.search(source):
            return _sentence(vendor)
    return None


@cache
def _compiled_marks() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(mark, re.DOTALL)) for name, marks in _MARKS.items() for mark in marks]


def _sentence(vendor: str) -> str:
    who = vendor if vendor == _GENERIC else f"The site's bot protection ({vendor})"
    return f"{who} lets only a person in a browser see this page; open it there to check it."
