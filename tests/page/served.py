"""Parts of an ordinary site, and a way to read a page as a crawl would."""

from urllib.parse import urljoin

from titlespider.page import PageOptions, Served, extract_page
from titlespider.page.encoding import decode_page

SITE = "https://mill.example/"
UTF8 = "text/html; charset=utf-8"
MENU = "<header><nav><a href=/>Home</a> <a href=/shop>Shop</a> <a href=/us>Us</a></nav></header>"
FOOTER = "<footer><p>The Old Mill, 4 Weir Lane. Open daily but for Mondays and floods.</footer>"
STORY = "<p>The wheel turns nine times a minute, and the stones grind a sack of rye an hour." * 6


def framed_by_site(title, content):
    return f"<title>{title}</title>{MENU}<main>{content}</main>{FOOTER}"


def served(asked="/page", final=None, **headers):
    asked, final = urljoin(SITE, asked), urljoin(SITE, final or asked)
    return Served(final, UTF8, redirected_from=asked if asked != final else None, **headers)


def arrive(html, asked="/page", final=None, options=None, **headers):
    decoded = decode_page(html.encode(), UTF8)
    return extract_page(decoded, served(asked, final, **headers), options or PageOptions())
