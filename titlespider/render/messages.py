"""The browser's requests and our answers, and how the DevTools protocol spells them."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

from scrapy.http import Headers, Response

from titlespider.crawl.visit import content_type_of, header_values
from titlespider.page.encoding import Decoded
from titlespider.page.sniff import media_type

_DOCUMENT_HEADERS = (b"Set-Cookie", b"Content-Security-Policy", b"Referrer-Policy")


@dataclass(frozen=True, slots=True)
class Asked:
    """A request of the browser's. Header names are in lower case."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes = b""


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: Headers
    body: bytes
    public_only: bool  # for whatever it leads to


def asked_in(request: dict[str, Any]) -> Asked:
    headers = {name.lower(): value for name, value in request["headers"].items()}
    body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return Asked(request["url"] + request.get("urlFragment", ""), request["method"], headers, body)


def may_give_text(asked: Asked) -> bool:
    """Not an icon, a stream without end, a prefetch, a service worker, or a change to the site."""
    return (
        asked.url.startswith(("http:", "https:"))
        and asked.method in ("GET", "HEAD", "POST", "OPTIONS")
        and not asked.headers.get("accept", "").startswith(("image/", "text/event-stream"))
        and asked.headers.keys().isdisjoint(("sec-purpose", "purpose", "service-worker"))
    )


def document(response: Response, decoded: Decoded) -> Answer:
    """The text as we decoded it, so that the browser has no encoding to guess."""
    headers = Headers({name: response.headers.getlist(name) for name in _DOCUMENT_HEADERS})
    kind = media_type(content_type_of(response.headers))
    kind = kind if kind == "application/xhtml+xml" else "text/html"
    headers[b"Content-Type"] = f"{kind}; charset=utf-8"
    return Answer(200, headers, decoded.text.encode(errors="replace"), public_only=True)


def labelled(answer: Answer, encoding: str) -> Answer:
    """A script without a label has its page's encoding, which the browser was not told."""
    kind = content_type_of(answer.headers) or "text/javascript"
    if "charset" in kind.lower() or answer.body.decode(errors="ignore").encode() == answer.body:
        return answer
    headers = answer.headers.copy()
    headers[b"Content-Type"] = f"{kind}; charset={encoding}"
    return Answer(answer.status, headers, answer.body, answer.public_only)


def fulfilment(answer: Answer) -> dict[str, Any]:
    lines = [
        name + b": " + value
        for name, values in answer.headers.items()
        if name.lower() not in (b"content-length", b"transfer-encoding")
        for value in values
    ]
    return {
        "responseCode": answer.status,
        "responsePhrase": "Answered",  # Chromium refuses a status that it has no phrase for
        "binaryResponseHeaders": b64encode(b"\0".join(lines)).decode(),
        "body": b64encode(answer.body).decode(),
    }


def may_be_shared(answer: Answer) -> bool:
    control, varies = (
        ",".join(header_values(answer.headers, name)).lower() for name in ("Cache-Control", "Vary")
    )
    is_personal = "no-store" in control or any(
        each in varies for each in ("cookie", "referer", "*")
    )
    return answer.status == 200 and not is_personal
