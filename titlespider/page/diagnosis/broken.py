"""Pages that a failing or resting site serves with a success status."""

from titlespider.page.diagnosis.marks import Wording
from titlespider.page.diagnosis.outline import BRIEF, SLACK, Outline, all_text

_ERROR_TEXT = 2 * BRIEF  # characters; a server's own error page has a few sentences
_SHOWN = "img,svg,canvas,video,audio,embed,object,input,button,textarea,select"


def is_error_page(outline: Outline) -> bool:
    """Whether all that the page has to say is that the site has failed, or is being worked on."""
    if outline.size > _ERROR_TEXT:
        return False
    # A program that crashes prints its message with no title or heading.
    if outline.lines and not (outline.title or outline.headings):
        opening = Wording(outline.lines[0][:BRIEF].partition(":")[0])
        if _names_a_failure(opening):
            return True
    if not outline.wording.has("failure", "downtime"):
        return False
    return any(
        (outline.is_main(place) and _names_a_failure(label))
        or (outline.size <= BRIEF and label.has("downtime") and label.has("page", "polite"))
        for label, place in outline.labels()
    )


def is_blank(outline: Outline) -> bool:
    """Whether a browser would show nothing, not even a title."""
    if outline.title.strip() or outline.lines or all_text(outline.body, 0) is None:
        return False
    return not outline.links and outline.body.select_one(_SHOWN) is None


def _names_a_failure(label: Wording) -> bool:
    if not label.has("failure", "downtime"):
        return False
    beyond = label.beyond("failure", "downtime", "page", "polite")
    # Only downtime is announced with the site's name. Beside a failure, other words discuss it.
    return not beyond or (label.has("downtime") and beyond <= SLACK and not label.has("topic"))
