"""Cookies, as RFC 6265 has them."""

import pytest

from tests.crawl.sites import page, redirect
from titlespider.downloads.cookies import cookies_for


@pytest.mark.parametrize(
    ("source", "attributes", "target", "sent"),
    [
        ("http://shop.co.uk/", "", "https://shop.co.uk/", True),
        ("http://shop.co.uk/", "", "http://www.shop.co.uk/", False),
        ("http://shop.co.uk/", "; Domain=shop.co.uk", "http://www.shop.co.uk/", True),
        ("http://a.b.shop.org/", "; domain=.SHOP.org; Domain=", "http://c.d.shop.org/", True),
        ("http://shop.co.uk/", "; Domain=shop.co.uk", "http://myshop.co.uk/", False),
        ("http://shop.co.uk/", "; Domain=bank.co.uk", "http://bank.co.uk/", False),
        ("http://shop.co.uk/", "; Domain=co.uk", "http://bank.co.uk/", False),
        ("http://a.github.io/", "; Domain=github.io", "http://b.github.io/", False),
        ("http://a.lan/", "; Domain=lan", "http://b.lan/", False),
        ("http://wiki/", "; Domain=wiki", "http://wiki/", True),
        ("http://10.0.0.1/", "; Domain=", "http://10.0.0.1/", True),
        ("http://10.0.0.1/", "; Domain=10.0.0.1", "http://10.0.0.1/", True),
        ("http://10.0.0.1/", "; Domain=0.0.1", "http://11.0.0.1/", False),
        ("http://[::1]/", "", "http://[::1]:81/", True),
        ("https://a.org/", "; Secure", "http://a.org/", False),
        ("http://a.org/b/c", "", "http://a.org/b", True),
        ("http://a.org/b/c", "; Path=x", "http://a.org/bc", False),
        ("http://a.org/b/c", "; Path=/x; Path=/d/", "http://a.org/d/e", True),
        ("http://a.org/", "; Max-Age=0", "http://a.org/", False),
        ("http://a.org/", "; Max-Age=soon; Version=1; Port=9", "http://a.org/", True),
        ("http://a.org/", "; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "http://a.org/", False),
        ("http://a.org/", "; Expires=Sun Nov  6 08:49:37 1994", "http://a.org/", False),
        ("http://a.org/", "; Expires=Mon, 01 Jan 1900 00:00:00 GMT", "http://a.org/", False),
        ("http://a.org/", "; Max-Age=9; Expires=1 Jan 1990 00:00:00", "http://a.org/", True),
        ("http://a.org/", "; Expires=Fri, 31 Dec 9999 23:59:59 GMT", "http://a.org/", True),
        ("http://a.org/", "; Expires=0", "http://a.org/", True),
    ],
)
def test_scope(source, attributes, target, sent):
    header = cookies_for(target, [(source, [f"a=1{attributes}".encode()])])
    assert header == (b"a=1" if sent else None)


@pytest.mark.parametrize(
    ("lines", "header"),
    [
        ([b'a[b] = {"c": "d e"} ', b"$x=\xe9", b"bare"], b'a[b]={"c": "d e"}; $x=\xe9; bare'),
        ([b"a=1; Path=/", b"b=2", b"a=3; Path=/"], b"b=2; a=3"),
        ([b"a=1", b"b=2", b"a=; Max-Age=-1"], b"b=2"),
        ([b"a=1\x00", b"=", b"b=" + b"x" * 5000], None),
    ],
)
def test_header(lines, header):
    assert cookies_for("http://a.org/b/c", [("http://a.org/b/c", lines)]) == header


def test_a_gate_on_another_port_and_a_site_that_insists_on_its_spelling(serve, crawl):
    inner = serve(lambda request: page(request.headers["Cookie"]))
    gate = serve(redirect(inner.url, Set_Cookie="seen=1; Domain="), address=inner.address)
    targets = ["/a?", "//a//b", "/caf%c3%a9", "/[a]|b?c[]={d}|^"]
    site = serve(lambda request: page(request.path))
    result = crawl([gate.url, *(site.url + target for target in targets)])
    assert result.column("title") == ["seen=1", *targets]
