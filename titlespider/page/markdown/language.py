"""The language of a code block, as highlighters name it on the block or on a wrapper."""

import re
from itertools import islice

from turbohtml import Element

_NAME = r"([a-z][\w+#-]{0,24})(?![^\s;])"
_WELL_KNOWN = "bash|cpp|css|html|java|javascript|json|perl|php|python|ruby|rust|shell|sql|xml|yaml"
_IN_ANY_CLASS = re.compile(rf"(?:(?<!\S)language-|highlight-(?:source-|lang-)?|brush: ?){_NAME}")
# On a wrapper, these would also match the classes of a layout.
_IN_OWN_CLASS = re.compile(
    rf"(?<!\S)(?:(?:code-)?lang[-:]|src-|gatsby-code-|(?:sourcecode|highlight|hljs) (?!lang)"
    rf"|(?=(?:{_WELL_KNOWN})(?!\S))){_NAME}"
)
_NO_LANGUAGE = re.compile(
    r"default|none|text|plain(text)?|undefined|auto|notranslate|hljs|(en|de|fr|es|ja|zh)(-\w+)?"
    r"|.*(code|highlight|wrap|container|block|line|copy|relative).*"
)
_WRAPPERS = 4
_LONGEST_CLASS = 400


def languages(blocks: list[Element]) -> list[str]:
    """For each block, its language, or "" if the page does not say."""
    named: dict[Element, str] = {}  # Many blocks may share a wrapper.
    found = []
    for block in blocks:
        holders = [
            each
            for each in (block.find("code"), block, *islice(block.ancestors, _WRAPPERS))
            if isinstance(each, Element) and each.tag not in ("body", "html")
        ]
        named.update({each: _named_on(each) for each in holders if each not in named})
        found.append(next(filter(None, map(named.get, holders)), ""))
    return found


def _named_on(element: Element) -> str:
    classes = (element.attr("class") or "")[:_LONGEST_CLASS].lower()
    names: list[str] = _IN_ANY_CLASS.findall(classes)
    if element.tag in ("code", "pre", "figure"):
        names += _IN_OWN_CLASS.findall(classes)
    stated = (element.attr("data-language") or element.attr("data-lang") or "").lower()
    if re.fullmatch(_NAME, stated):
        names.insert(0, stated)
    return next((name for name in names if not _NO_LANGUAGE.fullmatch(name)), "")
