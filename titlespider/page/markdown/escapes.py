"""Take back the backslashes that turbohtml writes to be safe, where the text needs none.

In its output, a backtick or a bracket without a backslash is markup.
"""

import re

from turbohtml import Element, Text

from titlespider.page.formulas import FORMULA_TAG

# Control characters stand for what must not be escaped. The page's own are gone by then.
_TEX_START, _TEX_END, ASTERISK, TILDE = "\x01", "\x02", "\x03", "\x04"
_TEX_IN_TEXT = re.compile(
    r"\\\((?P<inline>(?:[^\\]|\\[^()]){1,2000}+)\\\)"
    r"|\\\[(?P<displayed>(?:[^\\]|\\[^\[\]]){1,2000}+)\\\]"
    r"|\$\$(?P<double>[^$]{1,2000}+)\$\$"
    r"|(?<![\w$])\$(?! )(?P<single>[^$]{1,2000}+)(?<! )\$(?![\w$])"
)
_TEX_COMMAND = re.compile(r"\\[A-Za-z]{2}|[_^]\{")
_ALGEBRA = re.compile(r"(?!.*[A-Za-z]{3})(?=[-(|]*\w)[\w\s=+<>^(){},./|'-]+")
# What would be a tag or a link to a reader that knows no TeX. A space there changes nothing.
_MARKUP_IN_TEX = re.compile(r"<(?=[^\s\\])|\](?=[(:])")

_CODE = r"(?P<ticks>`++)(?:[^`]++|(?!(?P=ticks)(?!`))`++)*+`++"
_LETTER = r"[^\W_]"
_NEEDLESS = (
    rf"(?<={_LETTER})(?:\\_)++(?={_LETTER})",  # high_water
    rf"(?<![\w\\])(?:\\_)++(?={_LETTER}(?:{_LETTER}|(?:\\_)++{_LETTER})*+(?!\\))",  # _private
    r"(?<=\w )\\[*_~](?= )",  # 2 * 3
    rf"(?<!\S)\\~(?=/|{_LETTER})",  # ~5, which has nothing to end it
    rf"\\\\(?={_LETTER})",  # C:\dir
    rf"\\[.+#-](?=-?{_LETTER})",  # 0.5, +1, #2 or --all, at the start of a line
)
_TOKEN = re.compile(
    rf"(?=[\\`\[\]<\x01\n])(?:{_CODE}"
    r"|\x01(?P<tex>[^\x01\x02]*+)\x02"
    r"|(?P<checkbox>\[[ x]\] )"
    r"|(?P<link_start>\[)"
    r"|(?P<link_end>\]\((?:\\.|[^\s\\`\[\]()]|\([^\s()]*+\))*+)"
    # Brackets are no link unless a target follows, and no task, footnote or alert.
    r"|\\(?P<bracket>\[(?![ xX]\\\]|[!^])|\](?![(:]))"
    rf"|(?P<needless>{'|'.join(_NEEDLESS)})"
    r"|\\."
    r"|(?P<before_mark><)(?=[\x03\x04])"
    # A line of bars and dashes would make a table of the line above it.
    r"|(?<=  )(?P<table_rule>\n[ >]*+)(?=[|:][ |:-]*+$))",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\([^|])")


def protect_tex(root: Element) -> None:
    """Find the formulas, those that a page leaves in its text for MathJax too."""
    for formula in list(root.iter_elements(FORMULA_TAG)):
        if not formula.closest("code,kbd,samp,tt"):
            text = formula.text
            formula.text = _protected(text.strip("$"), text.startswith("$$"))
    text = root.text
    if not any(sign in text for sign in ("\\", "$$", "_{", "^{")):
        return
    for node in root.descendants:
        if type(node) is Text and ("\\" in node.data or "$" in node.data):
            parent = node.parent
            if parent and not parent.closest(f"pre,code,kbd,samp,tt,{FORMULA_TAG}"):
                node.data = _TEX_IN_TEXT.sub(_protect_if_tex, node.data)


def _protect_if_tex(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    source = " ".join(match[kind].split())
    # Dollars are more often money, and a backslash and a bracket may be a regular expression.
    if _TEX_COMMAND.search(source) or (kind != "single" and _ALGEBRA.fullmatch(source)):
        return _protected(source, kind in ("displayed", "double"))
    return match[0]


def _protected(source: str, displayed: bool) -> str:
    dollars = "$$" if displayed else "$"
    source = _MARKUP_IN_TEX.sub(r"\g<0> ", source).replace("`", "‘")
    return f"{dollars}{_TEX_START}{source}{_TEX_END}{dollars}"


def fix_escapes(markdown: str) -> str:
    in_link = False

    def fix(match: re.Match[str]) -> str:
        nonlocal in_link
        match match.lastgroup:
            case "link_start" | "link_end":
                in_link = match.lastgroup == "link_start"
            case "tex" if not in_link:
                return _ESCAPE.sub(r"\1", match["tex"])
            case "tex":
                return match["tex"]
            case "bracket" if not in_link:
                return match["bracket"]
            case "needless":
                return match[0][1:].replace("\\_", "_")
            case "before_mark":
                return "\\<"
            case "table_rule":
                return match[0] + "\\"
        return match[0]

    return _TOKEN.sub(fix, markdown).replace(ASTERISK, "*").replace(TILDE, "~")
