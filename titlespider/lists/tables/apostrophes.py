"""The apostrophes that keep a CSV cell from running as a formula, put in and taken out again."""

import re

_SIGN = "[-+=@－＋＝＠]"  # Excel in East Asian locales also takes the full-width ones.
_FORMULA = re.compile(rf"[\t\r]|[\s\0]*{_SIGN}")
_HARMLESS = re.compile(r" *(?:[-+][\d.,]*\d(?:[eE][-+]?\d+)?%?|-+) *")
# Where Excel expects semicolons, one starts a new cell even within quotes. ";-)" is no formula.
_INNER_FORMULA = re.compile(rf""";'?(?="*{_SIGN}(?!\)))""")


def protect_inside(text: str, delimiter: str) -> str:
    return _INNER_FORMULA.sub(";'", text) if delimiter == "," and ";" in text else text


def protect_start(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text


def unprotect(text: str, delimiter: str) -> str:
    """Undo both protections. An apostrophe before anything but a formula stays."""
    if delimiter == "," and ";'" in text:
        text = _INNER_FORMULA.sub(";", text)
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _HARMLESS.fullmatch(text)
