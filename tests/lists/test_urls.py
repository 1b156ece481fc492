import random

import pytest
from ada_url import URL

from titlespider.lists.passwords import mask_passwords
from titlespider.lists.urls import InvalidUrl, Target, join_url, parse_url


@pytest.mark.parametrize(
    ("listed", "target"),
    [
        ("https://example.org", Target("https://example.org/", "example.org")),
        ("HTTP://Example.ORG:8080/A#top", Target("http://example.org:8080/A", "example.org")),
        ("http://intranet/a/../b", Target("http://intranet/b", "intranet")),
        ("http://a.org//[a]|{^}?[]{}|^", Target("http://a.org//[a]|%7B%5E%7D?[]{}|^", "a.org")),
        ("http://a.org/%c3%a9?", Target("http://a.org/%c3%a9?", "a.org")),
        ("http://[::1]:81/", Target("http://[::1]:81/", "::1")),
        ("http://0x7f.1/", Target("http://127.0.0.1/", "127.0.0.1")),
        ("http://faß.de/é ü", Target("http://xn--fa-hia.de/%C3%A9%20%C3%BC", "xn--fa-hia.de")),
        ("http://ann:p%40ss@a.org/", Target("http://a.org/", "a.org", ("ann", "p@ss"))),
        ("http://ann:[p]@a.org/", Target("http://a.org/", "a.org", ("ann", "[p]"))),
        (r"http://a.org\@b.org/", Target("http://a.org/@b.org/", "a.org")),
        ("https://a.org:443/b", Target("https://a.org/b", "a.org")),
        ("http://a.org:80", Target("http://a.org/", "a.org")),
        ("https://a.org:80", Target("https://a.org:80/", "a.org")),
        ("http://wiki:8080/ann@a.org", Target("http://wiki:8080/ann@a.org", "wiki")),
        ("http://ann@a.org/@b", Target("http://a.org/@b", "a.org", ("ann", ""))),
        ("example.org/a?b", Target("https://example.org/a?b", "example.org", None, True)),
        ("//example.org", Target("https://example.org/", "example.org", None, True)),
        ("localhost:8000", Target("https://localhost:8000/", "localhost", None, True)),
        ("127.0.0.1:8000/x", Target("https://127.0.0.1:8000/x", "127.0.0.1", None, True)),
        ("ann:p@ss@a.org", Target("https://a.org/", "a.org", ("ann", "p@ss"), True)),
        ("я.рф", Target("https://xn--41a.xn--p1ai/", "xn--41a.xn--p1ai", None, True)),
    ],
)
def test_target(listed, target):
    assert parse_url(listed) == target


@pytest.mark.parametrize(
    ("cause", "examples"),
    [
        ("empty", ["", " "]),
        ("Only http", ["ftp://a.org", "file:///a", "mailto:a@b.org", "javascript:a.b()"]),
        ("port", ["http://a.org:99999/", "http://a.org:x/", "http://a.org:0", "a.org:70000"]),
        ("password", ["http://ann:123/x@a.org", "http://ann:p?w@a.org", "http://ann:p@s/s@a.org"]),
        ("e-mail", ["ann@example.org"]),
        ("path", [r"C:\pages\a.html", r"\\server\a", "/about", "../a.html"]),
        ("not a web address", ["word", "see example.org", "3.14", "report.pdf", "http//a.org"]),
        ("name", ["http://", "http://[bad/", "http://a..org", "http://a b.org", "http://a.org,b"]),
        ("name", [f"http://{'a' * 64}.org", "http://1.2.3.999/", f"http://{'é.' * 200}org"]),
        ("more than one", ["http://a.org/ http://b.org/", "http://a.org/\nb"]),
    ],
)
def test_invalid_url_names_its_cause(cause, examples):
    for listed in examples:
        with pytest.raises(InvalidUrl, match=cause):
            parse_url(listed)


def test_any_text_is_refused_or_gives_what_whatwg_says():
    rng = random.Random(1)
    starts = ["http://a.org", "https://a.org/", "http://", "", "http://10.0.0.1:8"]
    pieces = [*"/.?%:'[]|&=~*;,ab0-_ é\\\0\ud800", "..", "%2e", "%2E", "%41", "xn--", "0x"]
    accepted = 0
    for _ in range(10_000):
        listed = rng.choice(starts) + "".join(rng.choices(pieces, k=rng.randrange(6)))
        try:
            target = parse_url(listed)
        except InvalidUrl:
            continue
        accepted += 1
        whole = f"https://{listed.strip().removeprefix('//')}" if target.scheme_guessed else listed
        assert target.url == URL(whole.strip()).href, listed
        assert target.url.isascii()
    assert accepted > 2000


@pytest.mark.parametrize(
    "template",
    [
        "https://ann:{}@example.org/@ann",
        "<GET http://ann:{}@127.0.0.1:8000/a?m=b@c.org> failed",
        "ann:{}@example.org",
        "urls=ann:{}@example.org/a",
        "htp:/ann:{}@example.org",
        "http//ann:{}@example.org",
        "http://ann@corp.example:{}@[::1]/",
        "http://:{}@localhost/",
        "https://example.org:8080/?next=ftp://ann:{}@example.com",
        "{{'url': 'http://ann:{0}@a.org', 'other': 'bob:{0}@b.org'}}",
    ],
)
def test_password_is_masked(template):
    for password in ["secret", "p@ss", "P@ss#1", "a/b?c", "a:b", "1234", "pä%40", "@@"]:
        assert mask_passwords(template.format(password)) == template.format("***")


@pytest.mark.parametrize("password", ["123/x", "123?x", "12#", "1/a/b=", "123/x@y", "1/x@y.z@w"])
@pytest.mark.parametrize(
    "template",
    ["http://user:{}@host", "<GET https://ann:{}@10.0.0.1:81/@ann> failed", "ann:{}@example.org/a"],
)
def test_a_password_that_starts_like_a_port_is_masked(template, password):
    assert mask_passwords(template.format(password)) == template.format("***")


@pytest.mark.parametrize(
    ("login", "masked"),
    [
        ("ghp_T0ken@", "***@"),
        ("sk_live_1:@", "***:@"),
        ("a2V5==:@", "***:@"),
        ("T0ken:x-oauth-basic@", "***:***@"),
        ("KEY:X@", "***:***@"),
        ("ann:xy@", "ann:***@"),
    ],
)
@pytest.mark.parametrize(
    "template", ["https://{}a.org", "<GET http://{}[::1]:81/@ann>", "see {}a.org/b", "//{}a.org/"]
)
def test_a_user_name_that_is_the_secret_is_masked(template, login, masked):
    assert mask_passwords(template.format(login)) == template.format(masked)
    assert mask_passwords(template.format(masked)) == template.format(masked)


@pytest.mark.parametrize(
    ("href", "joined"),
    [
        ("?", "http://a.org/b//c?"),
        ("d//e", "http://a.org/b//d//e"),
        ("../../../d#top", "http://a.org/d#top"),
        ("http:d", "http://a.org/b//d"),
        (r"\\other.org\d", "http://other.org/d"),
        (" /d\n?e[]=é|f ", "http://a.org/d?e[]=%C3%A9|f"),
        ("//ann:pw@b.org:80", "http://ann:pw@b.org/"),
        ("mailto:ann@a.org", "mailto:ann@a.org"),
    ],
)
def test_join_url(href, joined):
    assert join_url("http://a.org/b//c?q", href) == joined


def test_join_url_refuses_what_is_no_address():
    with pytest.raises(InvalidUrl):
        join_url("http://a.org/", "http://[bad/")


def test_a_password_that_starts_with_a_slash_is_masked():
    assert mask_passwords("http://ann:/x+y@example.org/") == "http://ann:***@example.org/"


@pytest.mark.parametrize(
    "text",
    [
        "ann@example.org",
        "Contact: ann@example.org",
        "mailto:ann@example.org",
        "Link:mailto:ann@example.org",
        "https://example.org/@ann",
        "https://example.org:8443/@ann",
        "example.org:8443/@ann",
        "http://host:8080/@name",
        "http://host:81/@name",
        "http://wiki:8080/users/ann@example.org",
        "http://wiki:81/?to=ann@example.org",
        "http://wiki:81/logo@2x.png",
        "http://localhost:1234/ann@example.org",
        "https://example.org:1234/ann@example.org",
        "http://https://example.org/ann@example.org",
        "file://C:/Users/ann@example.org",
        "Saved:/home/ann@example.org",
        "http://[::1]:80/@ann",
        "http://[2001:db8::1]/@ann",
        "[2001:db8::1]/@ann",
        "https://example.org/a:b@c?to=ann@example.org",
        "https://example.org/a//ann@example.org/",
        "https://example.org/?lib=react@next/index.js",
        "react@18.2/index.js",
        "Write to ann@example.org.",
        "http://example.org:8080 is down, tell ann@example.org",
        r"C:\Users\ann@example.org",
    ],
)
def test_text_without_a_password_is_left_alone(text):
    assert mask_passwords(text) == text
