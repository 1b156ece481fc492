"""Robots rules and canonicals from headers, and the optional fields for audits."""

import pytest

from tests.page.served import SITE, arrive
from titlespider import read_page


def test_robots_rules_for_all_come_before_those_for_one_crawler():
    page = arrive(
        "<meta name=GoogleBot content=noindex><meta name=robots content=follow>"
        "<meta name=chatbot content=on>",
        robots_tags=("bingbot: nosnippet", "max-snippet: 20", "follow", " "),
    )
    assert page.meta_robots == "follow, max-snippet: 20, googlebot: noindex, bingbot: nosnippet"


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ('</a>; rel="canonical"', "a"),
        ("</s.css>; rel=preload, </a,b>;REL=Canonical", "a,b"),
        ('</x>; title="a, <b>; rel=canonical"; rel=next, <a>; rel="alternate canonical"', "a"),
        ('</a>; rel=canonical; anchor="/other"', None),
        ("</canonical>; rel=shortlink", None),
    ],
)
def test_canonical_in_a_header(link, path):
    assert arrive("<base href=/base/>", link=link).canonical == (path and SITE + path)


def test_the_pages_own_canonical_comes_first():
    page = arrive("<link rel=canonical href=/own>", link="</a>; rel=canonical")
    assert page.canonical == f"{SITE}own"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", 0),
        ("It's half-past two – «really», 3.5 %", 5),
        ("我们喝茶。", 4),
        ("コーヒーを飲む iPhone", 6),
        ("ฉันชอบดื่มน้ำชามาก", 4),
        ("나는 차를 마신다", 3),
        ("मुझे चाय पसंद है", 4),
    ],
)
@pytest.mark.parametrize("mode", ["all", "markdown", "none"])
def test_words(text, words, mode):
    html = (
        f"<title>Not counted</title><p><a href='https://a.example/茶'>{text}</a><script>no</script>"
    )
    page = read_page(html.encode(), "text/html; charset=utf-8", text=mode, add=["words"])
    assert (page.words, page.text is None) == (words, mode == "none")


def test_title_length_is_of_the_clean_title():
    assert read_page(b"<title>\n Rye \t loaf </title>", add="title_length").title_length == 8
    assert read_page(b"<p>Rye", add="title_length").title_length == 0


@pytest.mark.parametrize(
    ("head", "indexable"),
    [
        ("", True),
        ("<meta name=robots content='NOINDEX,follow'>", False),
        ("<meta name=bingbot content=none>", False),
        ("<meta name=robots content='max-image-preview: none, noimageindex'>", True),
        ("<link rel=canonical href='https://MILL.example:443/th%c3%a9#top'>", True),
        ("<link rel=canonical href=/th%C3%A9/>", False),
        ("<link rel=canonical href=http://mill.example/th%C3%A9>", False),
    ],
)
def test_indexable(head, indexable):
    page = read_page(f"{head}<p>Tea".encode(), url=f"{SITE}thé", add="indexable")
    assert page.indexable is indexable


@pytest.mark.parametrize("body", [b"%PDF-1.5", b"<title>DDoS-Guard</title>"])
def test_without_a_page_every_added_field_is_there_and_blank(body):
    page = read_page(body, add="words, author,indexable", field={"cost": ".cost"})
    assert page.added == {"words": None, "author": None, "indexable": False, "cost": None}
