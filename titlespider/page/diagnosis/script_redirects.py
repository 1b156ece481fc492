"""Where a stub's script sends every visitor, found by reading the script. Nothing is run."""

import re
from contextlib import suppress
from itertools import islice
from urllib.parse import urlsplit

from turbohtml import Document

from titlespider.page.metadata import absolute, parse_refresh

_MAX_CODE = 8192  # a longer script does more than redirect
_MAX_SCRIPTS = 32
_MAX_NESTING = 8
_INLINE_SCRIPTS = 'script:not([src]):is(:not([type]),[type=""],[type*=script i],[type=module i])'
_STRING_OR_COMMENT = re.compile(
    r"""(["'`])((?:\\.|(?!\1)[^\\])*+)\1?|//[^\n]*|<!--[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.DOTALL)
_WINDOW = r"(?:(?:window|document|self|top|parent)\.){0,3}"
_GOES = rf"(?<![\w.$]){_WINDOW}location(?:(?:\.href)?\s*=(?!=)|\.(?:replace|assign)\s*\()"
_NAVIGATION = re.compile(rf"(?<!var )(?<!let )(?<!const ){_GOES}")
# Once strings are taken out, each stands as its number between quotes.
_TERM = r'(?:"\d+"|[\w.$]++)'
_VALUE = re.compile(rf"\s*({_TERM}(?:\s*\+\s*{_TERM})*+)[ \t]*(?:[;,)}}\n]|\Z)")
# A cookie that is set on the way is a test for a browser, which is not ours to pass.
_CONDITION = re.compile(r"\b(?:if|else|switch|while|for|catch|return|cookie)\b|\?|&&")
_BLOCK = re.compile(r"\{[^{}]*\}")
_FUNCTION = r"(?:function\s*\w*\s*\(\w*\)|\(\w*\)\s*=>)"
# What may stand between the start of a statement and code that then runs by itself.
_RUNS = re.compile(
    rf"""(?:try|(?:window\.)?(?:setTimeout\s*\(|onload\s*=|\(|!|(?:\$|jQuery)\(
    |(?:\$|jQuery)\(document\)\.ready\(|(?:document\.)?addEventListener\(LOAD\s*,)\s*{_FUNCTION})?""",
    re.VERBOSE,
)
_DECLARATION = re.compile(r"function\s+(\w+)\s*\(\s*\)")
_TIMER = re.compile(r",\s*(\d{1,9})\s*(?:\*\s*(\d{1,9})\s*)?\)")


def navigates(script: str) -> bool:
    """Whether any part of a script may send the browser elsewhere."""
    code = script[:_MAX_CODE]
    return "location" in code and _NAVIGATION.search(code) is not None


def script_redirect(document: Document, url: str, base: str) -> tuple[float, str] | None:
    """The delay in seconds and the absolute target of a redirect that depends on nothing."""
    elements = islice(document.select(_INLINE_SCRIPTS), _MAX_SCRIPTS)
    scripts = [each.text for each in elements if not each.closest("noscript,template")]
    scripts += [body.attr("onload") or "" for body in document.select("body")]
    for script in scripts:
        if len(script) > _MAX_CODE or not navigates(script):
            continue
        callers = [each for each in scripts if each is not script and len(each) < 200]
        found = _Code("\n;".join([script, *callers]), url).redirect() or _stated(document, script)
        target = found and absolute(found[1], base)
        if found and target and target.lower().startswith(("http:", "https:")):
            return found[0], target
    return None


def _stated(document: Document, script: str) -> tuple[float, str] | None:
    """The refresh for browsers without scripts, if the script names the same address."""
    meta = document.select_one('meta[http-equiv="refresh" i]')
    found = None if meta is None else parse_refresh(meta.attr("content") or "")
    quoted = script.replace("\\/", "/").replace("'", '"')
    return found if found and found[1] and f'"{found[1]}"' in quoted else None


class _Code:
    def __init__(self, script: str, url: str) -> None:
        self._url = url
        self._strings: list[str] = []
        self._code = _STRING_OR_COMMENT.sub(self._take_string, script)

    def redirect(self) -> tuple[float, str] | None:
        found = _NAVIGATION.search(self._code)
        if not found or _CONDITION.search(self._code, 0, found.start()):
            return None
        delay, target = self._delay(found.start()), self._value(found.end())
        return None if delay is None or not target else (delay, target)

    def _take_string(self, found: re.Match[str]) -> str:
        if found[1] is None:
            return " "
        text = _ESCAPE.sub(lambda each: each[3] or chr(int(each[1] or each[2], 16)), found[2])
        if text in ("load", "DOMContentLoaded"):
            return "LOAD"
        if found[1] == "`" and "${" in text:
            return "UNKNOWN"
        # A timer takes its code as a string too.
        if found.string[: found.start()].rstrip("( ").endswith("setTimeout"):
            return f"function(){{{_STRING_OR_COMMENT.sub(self._take_string, text)}}}"
        self._strings.append(text)
        return f'"{len(self._strings) - 1}"'

    def _delay(self, place: int, depth: int = 0) -> float | None:
        """The seconds until the code at `place` runs, or None if it waits for something else."""
        before = self._code[:place]
        for _ in range(_MAX_NESTING):
            before = _BLOCK.sub(";", before)
        # What opens each block around the place, and what begins its own statement.
        openers = [re.split(r"[;\n]", part.rstrip())[-1].strip() for part in before.split("{")]
        if before.rstrip(" \t").endswith("\n") and not openers[-1].endswith(("=>", "|")):
            openers.pop()
        delay = 0.0
        for opener in openers:
            if declared := _DECLARATION.fullmatch(opener):
                called = None if depth else self._delay_of_call(declared[1])
                if called is None:
                    return None
                delay += called
            elif not _RUNS.fullmatch(opener):
                return None
            elif "setTimeout" in opener:
                if not (timer := _TIMER.search(self._code, place)):
                    return None
                delay += _seconds(timer)
        return delay

    def _delay_of_call(self, name: str) -> float | None:
        if _CONDITION.search(self._code):
            return None
        if call := re.search(rf"(?<!function )\b{name}\s*\(\s*\)", self._code):
            return self._delay(call.start(), 1)
        if call := re.search(rf"(?:window\.)?setTimeout\s*\(\s*{name}\s*(?=,)", self._code):
            delay, timer = self._delay(call.start(), 1), _TIMER.match(self._code, call.end())
            return delay + _seconds(timer) if timer and delay is not None else None
        return 0.0 if re.search(rf"(?:onload\s*=|\(LOAD\s*,)\s*{name}\b", self._code) else None

    def _value(self, place: int, depth: int = 0) -> str | None:
        """The string that begins at `place`: a sum of literals, constants and parts of the URL."""
        found = _VALUE.match(self._code, place)
        terms = found[1].split("+") if found else []
        if not 0 < len(terms) <= _MAX_NESTING or depth > 2:
            return None
        parts = [self._term(term.strip(), depth) for term in terms]
        return None if None in parts else "".join(filter(None, parts))

    def _term(self, term: str, depth: int) -> str | None:
        if term.startswith('"'):
            return self._strings[int(term.strip('"'))]
        if part := re.fullmatch(rf"{_WINDOW}location\.(\w+)", term):
            return _url_part(self._url, part[1])
        given = list(re.finditer(rf"(?<![\w.$]){re.escape(term)}\s*\+?=(?!=)", self._code))
        return self._value(given[0].end(), depth + 1) if len(given) == 1 else None


def _seconds(timer: re.Match[str]) -> float:
    return int(timer[1]) * int(timer[2] or 1) / 1000


def _url_part(url: str, name: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        return {
            "protocol": f"{parts.scheme}:",
            "host": host,
            "hostname": parts.hostname,
            "origin": f"{parts.scheme}://{host}",
            "pathname": parts.path,
            "search": parts.query and f"?{parts.query}",
            "hash": "",
        }.get(name)
    return None
