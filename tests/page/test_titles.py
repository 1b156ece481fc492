"""The title, its fallbacks, and the page's other metadata."""

import pytest

from titlespider import read_page

URL = "https://example.org/shop/item"


def read(html, content_type="text/html", **options):
    return read_page(html.encode(), content_type, URL, **options)


@pytest.mark.parametrize("mode", ["all", "main", "none"])
@pytest.mark.parametrize(
    ("html", "title", "source"),
    [
        ("<title>\n Rye\tbread </title><h1>Other</h1>", "Rye bread", "title"),
        ("<title>a &lt; b &amp;amp; <i>c</i></title>", "a < b &amp; <i>c</i>", "title"),
        ("<title>&nbsp;\u200b&shy;</title><p>Text<title>Later</title>", "Later", "title"),
        ("<svg><title>Icon</title></svg><title>Page</title>", "Page", "title"),
        ("<template><title>Inert</title></template><math><title>x</title></math>", None, None),
        ("<title>Never closed</head><body><p>Text", "Never closed", "title"),
        ("<title>The <body> tag</title>", "The <body> tag", "title"),
        ("<title>Frames</title><frameset><frame src=a></frameset>", "Frames", "title"),
        ("<meta name=og:title content=Shared><h1>Heading</h1>", "Shared", "og:title"),
        ("<meta property=og:title content=' '><h1>Two<br>lines</h1>", "Two lines", "h1"),
        ("<h1><img alt=Logo></h1><h1>Re<b>al</b><script>x</script></h1>", "Real", "h1"),
    ],
)
def test_title(html, title, source, mode):
    page = read(html, text=mode)
    assert (page.title, page.title_source) == (title, source)


def test_metadata():
    page = read(
        "<html lang=' pt-BR'><base href=/en/><link rel='Canonical alternate' href=' item?a=1'>"
        "<meta name=description content=''><meta name=DESCRIPTION content='Fresh\n bread'>"
        "<meta name=robots content=noindex><meta name=robots content=nofollow><h1>Rye</h1>"
    )
    assert page.lang == "pt-BR"
    assert page.canonical == "https://example.org/en/item?a=1"
    assert page.description == "Fresh bread"
    assert page.meta_robots == "noindex, nofollow"
    assert page.h1 == "Rye"


def test_a_canonical_that_cannot_be_made_absolute_is_left_out():
    assert read("<link rel=canonical href='//[broken'>").canonical is None
    assert read_page(b"<link rel=canonical href=/item>").canonical is None


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0;url=next", (0, "https://example.org/shop/next")),
        (" 5.9 , URL = '/a' ignored", (5, "https://example.org/a")),
        ("1; https://example.com/", (1, "https://example.com/")),
        ("30", None),
        ("0; url=", None),
        ("soon; url=/a", None),
    ],
)
def test_refresh(content, expected):
    assert read(f'<meta http-equiv=Refresh content="{content}">').refresh == expected


@pytest.mark.parametrize("start", ["<noscript>", "<noscript><img src=pixel>", "<template>"])
def test_a_refresh_that_browsers_ignore(start):
    assert read(f"<head>{start}<meta http-equiv=refresh content='0;url=/a'>").refresh is None
