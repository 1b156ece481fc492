"""Cookies that last for one entry's redirects.

So no row depends on the order of the list, and memory does not grow with it. They are parsed only
when a further request needs them, which is rare.
"""

from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from titlespider.lists.suffixes import public_suffixes


class _Policy(DefaultCookiePolicy):
    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok(self, cookie: Cookie, request: Any) -> bool:
        if cookie.domain_specified and _is_public_suffix(cookie.domain.lstrip(".")):
            return False  # for all of co.uk, say
        return super().set_ok(cookie, request)


def _is_public_suffix(domain: str) -> bool:
    return not public_suffixes()(domain, include_psl_private_domains=True).domain


def cookies_for(url: str, set_cookies: list[tuple[str, list[bytes]]]) -> bytes | None:
    """The Cookie header for `url`, given each earlier URL with its Set-Cookie lines."""
    jar, request = CookieJar(_Policy()), Request(url)
    for source, lines in set_cookies:
        # A browser shares cookies between ports; here another port is another origin.
        if urlsplit(source).port == urlsplit(url).port:
            jar.extract_cookies(Response(source, headers={"Set-Cookie": lines}), Request(source))
    jar.add_cookie_header(request)
    return request.headers.get(b"Cookie")


def listed_cookies(cookies: Any) -> str:
    """The Cookie header for `Request.cookies`, in either of its forms."""
    if not isinstance(cookies, dict):
        cookies = {cookie["name"]: cookie["value"] for cookie in cookies}
    return "; ".join(f"{name}={value}" for name, value in cookies.items())
