"""Put each image's alt text in its place."""

from turbohtml import Element, Text

from titlespider.page.formulas import FORMULA_TAG

_FORMULA_IMAGE = "img.latex,img.math,img.tex,.math > img,.math > p > img"
_TO_PICTURE = ",".join(f'[href*=".{kind}" i]' for kind in ("jpg", "jpeg", "png", "gif", "webp"))


def write_alt_texts(root: Element, *, only_among_text: bool) -> None:
    """Main text is chosen by its words, which leaves logos and icons before and after it."""
    images = [image for image in root.iter_elements("img") if (image.attr("alt") or "").strip()]
    if images and only_among_text:
        among_text = _among_text(root)
        images = [image for image in images if image in among_text and not _is_button(image)]
    previous = None
    for image in images:
        alt = " ".join((image.attr("alt") or "").split())
        # A page that loads its images by script repeats each of them in <noscript>.
        is_repeat = alt == previous and image.closest("noscript")
        previous = alt
        if image.matches(_FORMULA_IMAGE):
            image.replace_with(Element(FORMULA_TAG, None, [Text(f"${alt.strip('$')}$")]))
        elif not is_repeat and not _is_caption(image, alt):
            image.replace_with(Text(f" {alt} "))


def _among_text(root: Element) -> set[Element]:
    """The images between the first and the last text, or in the same element as one of those."""
    found: set[Element] = set()
    waiting: list[Element] = []
    last = None
    for node in root.descendants:
        if type(node) is Element:
            if node.tag == "img":
                waiting.append(node)
        elif type(node) is Text and node.data.strip():
            if waiting:
                found.update(each for each in waiting if last or each.parent == node.parent)
                waiting = []
            last = node
    return found.union(each for each in waiting if not last or each.parent == last.parent)


def _is_button(image: Element) -> bool:
    """An icon or a thumbnail that leads elsewhere, unlike a picture that leads to its full size."""
    link = image.closest("a[href],button")
    return bool(link and not link.matches(_TO_PICTURE) and not image.closest("td,th"))


def _is_caption(image: Element, alt: str) -> bool:
    """Whether the text that comes next says the same."""
    for _, node in zip(range(16), image.following, strict=False):
        if type(node) is Text and node.data.strip():
            same_cell = node.parent and node.parent.closest("td,th") == image.closest("td,th")
            return bool(same_cell) and " ".join(node.data[: 2 * len(alt) + 200].split()) == alt
    return False
