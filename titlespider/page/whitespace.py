"""The whitespace rules, shared by `read_page` and the pipeline. Applying them twice is harmless."""

import re
from collections.abc import MutableMapping
from typing import Any

from titlespider.items import TextMode

ONE_LINE_FIELDS = ("title", "h1", "description", "lang", "canonical", "meta_robots")

# Controls that are not spaces, the soft hyphen, stray byte-order marks and lone surrogates.
_UNWANTED = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ufeff\ud800-\udfff]")
_ODD_SPACE = re.compile(r"[^\S \t\n]")
_FENCE = re.compile(r"[ >]*+(?:(?:[-*+]|\d+[.)]) [ >]*+)*+(`{3,}+)([^`]*)$")
# Zero-width spaces, joiners and direction marks matter inside text, but are no text themselves.
_INVISIBLE = " \u200b\u200c\u200d\u200e\u200f\u2060"
_PLAIN = b"\n" + bytes(range(0x20, 0x7F))
# All that is unwanted, a space or invisible.
_SUSPECT = re.compile(
    r"[\x00-\x1f\x7f-\xa0\xad\u1680\u2000-\u200f\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
    r"\ud800-\udfff]"
)
_MOST_PASSES = 8  # For more kinds of suspect than this, a regex is quicker than a pass for each.


def clean_fields(fields: MutableMapping[str, Any], mode: TextMode) -> None:
    """Clean a row's title, metadata and text in place. Blank metadata becomes None."""
    for name in ONE_LINE_FIELDS:
        if isinstance(value := fields.get(name), str):
            fields[name] = clean_line(value) or None
    if text := fields.get("text"):
        fields["text"] = clean_markdown(text) if mode == TextMode.MARKDOWN else clean_text(text)


def clean_line(text: str) -> str:
    """One line, with single spaces and trimmed ends."""
    # Every space but U+0020, and every unwanted character, is unprintable.
    if text.isprintable():
        return " ".join(text.split())
    text = " ".join(_UNWANTED.sub("", text).split())
    return text if text.strip(_INVISIBLE) else ""


def clean_text(text: str) -> str:
    """Clean each line, and drop the blank ones."""
    suspects = _suspects(text)
    text = _replace(text, suspects)
    lines = filter(None, map(str.strip, text.split("\n")))
    if not suspects.isdisjoint(_INVISIBLE):
        lines = filter(lambda line: line.strip(_INVISIBLE), lines)
    # Every space is a plain one by now, and this is far quicker than a regex.
    return " ".join(filter(None, map(str.strip, "\n".join(lines).split("  "))))


def clean_characters(text: str) -> str:
    """Drop the unwanted characters, and make every space but a tab or a newline a plain one."""
    return _replace(text, _suspects(text) - {"\t"})


def _suspects(text: str) -> set[str]:
    # Few characters are not plain, and searching those alone is much quicker.
    unusual = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN)
    return set(_SUSPECT.findall(unusual.decode("utf-8", "surrogatepass")))


def _replace(text: str, suspects: set[str]) -> str:
    if len(suspects) > _MOST_PASSES:
        text = _ODD_SPACE.sub(" ", _UNWANTED.sub("", text))
        return text.replace("\t", " ") if "\t" in suspects else text
    for character in suspects.difference(_INVISIBLE):
        text = text.replace(character, "" if _UNWANTED.match(character) else " ")
    return text


def clean_markdown(text: str) -> str:
    """Keep indents, hard breaks, blank lines between blocks, and the inside of code blocks."""
    lines: list[str] = []
    fence = ""
    for line in clean_characters(text).split("\n"):
        mark = _FENCE.match(line) if "```" in line else None
        if fence:
            lines.append(line.rstrip())
            if mark and len(mark[1]) >= len(fence) and not mark[2].strip():
                fence = ""
        elif mark:
            lines.append(line.rstrip())
            fence = mark[1]
        elif words := line and clean_line(line):
            indent = line[: len(line) - len(line.lstrip())]
            lines.append(indent + words + "  " * line.endswith("  "))
        elif lines and lines[-1]:
            lines.append("")
    return "\n".join(lines).rstrip()
