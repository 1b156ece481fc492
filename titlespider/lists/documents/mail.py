"""E-mail, as one message or an mbox file -> the lines of each body."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message
from typing import cast

from w3lib.encoding import html_to_unicode

from titlespider.errors import UserError
from titlespider.lists.documents.html import html_lines
from titlespider.lists.documents.links import Line, Span
from titlespider.lists.source import Source

_NEXT_MESSAGE = re.compile(rb"^From \S+ +\w{3} \w{3} .*\n", re.M)


def mail_lines(source: Source) -> Iterator[Line]:
    data = b"\n".join(source.data.removeprefix(BOM_UTF8).splitlines())  # whatever its line ends
    try:
        for message in filter(None, _NEXT_MESSAGE.split(data)):
            for part in _texts_of(message):
                text = html_to_unicode(part["Content-Type"], _content(part))[1]
                if _is_html(part):
                    yield from html_lines(text, part.get("Content-Location", ""))
                else:
                    yield from ([Span(line)] for line in text.splitlines())
    except RecursionError:
        raise UserError(f"{source.name} is nested too deeply; save its text as a list.") from None


def _texts_of(message: bytes) -> list[Message]:
    return _texts(message_from_bytes(message, policy=policy.default))


def _texts(part: Message, *, is_first: bool = True) -> list[Message]:
    """The parts that a mail program shows as text, those of enclosed messages too (RFC 2046)."""
    kind, name = part.get_content_type(), part.get_filename("")
    inner = cast("list[Message]", part.get_payload()) if part.is_multipart() else []
    if not inner and name.lower().endswith(".eml"):
        return _texts_of(_content(part))
    if kind in ("message/rfc822", "message/global"):
        if part.get("Content-Transfer-Encoding", "").lower() != "base64":
            return _texts(inner[0])
        # The parser has taken the encoded message for a body without headers.
        inner[0]["Content-Transfer-Encoding"] = "base64"
        return _texts_of(_content(inner[0]))
    # Apple Mail marks attached files as inline, but gives them a name.
    if part.get_content_disposition() == "attachment" or (name and not is_first):
        return []
    if not inner:
        return [part] if kind in ("text/html", "text/plain") else []
    if kind == "multipart/related":  # The rest are what its root displays (RFC 2387).
        start = part.get_param("start", "")
        return _texts(next((each for each in inner if each["Content-ID"] == start), inner[0]))
    found = [_texts(each, is_first=each is inner[0]) for each in inner]
    if kind == "multipart/alternative":
        return max(found, key=lambda form: (any(map(_is_html, form)), bool(form)))
    return [text for texts in found for text in texts]


def _is_html(part: Message) -> bool:
    return part.get_content_subtype() == "html"


def _content(part: Message) -> bytes:
    return cast("bytes", part.get_payload(decode=True))
