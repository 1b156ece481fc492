"""Whether a page is the one that was asked for, or something that stands in for it.

The words and signatures are data, in marks/. The other modules are the rules that weigh them.
docs/notes.md describes both.
"""

from dataclasses import dataclass, field

from turbohtml import Document, Element

from titlespider.items import Note, TextMode
from titlespider.page.diagnosis import broken, lost, shells, walls
from titlespider.page.diagnosis.addresses import Redirect
from titlespider.page.diagnosis.marks import Wording
from titlespider.page.diagnosis.outline import BRIEF, LONG, Outline, all_text, has_prose
from titlespider.page.diagnosis.script_redirects import navigates, script_redirect
from titlespider.page.options import Served
from titlespider.page.tree import parse_page

_SCRIPTS = 'script:not([type*="json" i],[type*="template" i])'
# Only a title or <h1> with one of these casts doubt on a page that has prose.
_TELLING = (
    "missing", "unused", "placeholder", "server", "gate", "sign_in", "challenge", "refusal",
    "barred",
)  # fmt: skip
_BIG_SOURCE = 50_000  # characters; the walls that explain themselves at length are smaller
_MAX_STUB_DELAY = 30  # seconds; a longer timer ends a session on a page that is meant to be read


@dataclass(slots=True)
class Diagnosis:
    wall: str | None = None
    """The sentence for a row that is blocked."""
    notes: list[Note] = field(default_factory=list)
    redirect: tuple[float, str] | None = None
    """The delay and target of a stub's script."""


class Examination:
    """Make it while the document is whole: hidden elements matter, and are quick to find then."""

    def __init__(self, document: Document, source: str, served: Served, base: str) -> None:
        self._source = source
        self._url = served.url or ""
        self._base = base
        self._redirect = Redirect.of(served)
        # Prose spares most real pages an outline, which takes ten times as long to make.
        enough = LONG if len(source) < _BIG_SOURCE else LONG // 2
        self._has_prose = len(source) > enough and has_prose(document.find_all("p"), enough)
        self._main: list[Element] = []
        self._scripts: list[Element] = []
        self._frames: list[Element] = []
        if not self._has_prose:
            self._main = document.find_all("main") or document.select("div[role=main]")
            self._scripts = document.select(_SCRIPTS)
            self._frames = document.find_all("frame") + document.find_all("iframe")

    def diagnose(self, body: Element, title: str, h1: str) -> Diagnosis:
        """`body` is the visible one."""
        redirect = self._redirect
        notes = [Note.REDIRECTED_HOME] if redirect and redirect.leads_home() else []
        has_content = self._has_prose or (self._main and all_text(self._main[0], LONG) is None)
        if has_content and not self._is_suspect(Wording(f"{title[:200]} {h1[:200]}")):
            return Diagnosis(notes=notes)

        outline = Outline(title, body)
        if wall := walls.bot_wall(outline, self._source):
            return Diagnosis(wall)
        scripted = bool(self._scripts or body.attr("onload"))
        target, leaves = self._stub(outline) if scripted else (None, False)
        empty = leaves or (scripted and shells.needs_scripts(outline))
        if wall := walls.consent_wall(outline, redirect, empty):
            return Diagnosis(wall)
        if redirect and lost.is_sign_in(outline, redirect):
            notes.append(Note.LOGIN_PAGE)
        if lost.is_parked(outline, self._source):
            notes.append(Note.PARKED)
        elif lost.is_not_found(outline, redirect):
            notes.append(Note.SOFT_404)
        elif self._frames and not leaves and shells.is_framed(outline, self._frames):
            notes.append(Note.FRAMED)
        elif empty:
            notes.append(Note.NEEDS_JAVASCRIPT)
        elif broken.is_error_page(outline):
            notes.append(Note.ERROR_PAGE)
        elif not self._frames and broken.is_blank(outline):
            notes.append(Note.BLANK)
        return Diagnosis(None, notes, target)

    def is_final(self, body: Element, title: str) -> bool:
        """Whether, for the start of a page, nothing that follows can change the diagnosis."""
        outline = Outline(title, body)
        return outline.is_long and not self._is_suspect(outline.wording)

    def _is_suspect(self, headings: Wording) -> bool:
        redirect = self._redirect
        return headings.has(*_TELLING) or bool(
            redirect and (redirect.leads_to("consent") or redirect.leads_to("sign_in"))
        )

    def _stub(self, outline: Outline) -> tuple[tuple[float, str] | None, bool]:
        """Where the page's script leads, if that is known, and whether it is only there to lead."""
        if outline.size > BRIEF or outline.links > 10:
            return None, False
        code = [outline.body.attr("onload") or "", *(each.text for each in self._scripts[:32])]
        if not any(map(navigates, code)) or all_text(outline.body, LONG) is None:
            return None, False
        # The document has lost its scripts by now, and few pages come this far.
        whole = parse_page(self._source, None, TextMode.NONE)
        target = script_redirect(whole, self._url, self._base)
        if target and target[0] <= _MAX_STUB_DELAY:
            return target, True
        return None, outline.wording.has("moving") and outline.size <= BRIEF / 2
