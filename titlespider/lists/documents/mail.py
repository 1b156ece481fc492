"""E-mail, as one message or an mbox file -> the lines of each body."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes, policy

from w3lib.encoding import html_to_unicode

from titlespider.lists.documents.html import html_lines
from titlespider.lists.documents.links import Line, Span
from titlespider.lists.source import Source

_NEXT_MESSAGE = re.compile(rb"^From \S+ +\w{3} \w{3} .*\n", re.M)


def mail_lines(source: Source) -> Iterator[Line]:
    data = b"\n".join(source.data.removeprefix(BOM_UTF8).splitlines())  # whatever its line ends
    for message in filter(None, _NEXT_MESSAGE.split(data)):
        body = message_from_bytes(message, policy=policy.default).get_body(("html", "plain"))
        if body is not None:
            content = body.get_payload(decode=True)
            assert isinstance(content, bytes)
            text = html_to_unicode(body["Content-Type"], content)[1]
            if body.get_content_subtype() == "html":
                yield from html_lines(text, body.get("Content-Location", ""))
            else:
                yield from ([Span(line)] for line in text.splitlines())
