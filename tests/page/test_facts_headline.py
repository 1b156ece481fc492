import pytest

from tests.page.facts import fact, json_ld, meta

CLOSE = "Old bridge to close"


@pytest.mark.parametrize(
    ("html", "headline"),
    [
        (f"<title>{CLOSE} | River Post</title>", CLOSE),
        (f"<title>River Post: {CLOSE}</title>", CLOSE),
        (f"<title>{CLOSE} - Some Other Name</title>", CLOSE),
        (f"<title>{CLOSE} | Local | River Post</title>", CLOSE),
        ("<title>Bridges - a history - River Post</title>", "Bridges - a history"),
        ("<title>Review: the new bridge</title>", "Review: the new bridge"),
        ("<title>Sets — Lang 3.11.2 documentation</title><h1>Sets<a>¶</a></h1>", "Sets"),
        ("<title>旧桥即将关闭_河畔新闻</title>", "旧桥即将关闭"),
        (f"<title>{CLOSE} in May</title><h1>River Post</h1><h1>{CLOSE}</h1>", CLOSE),
        (f'<title>{CLOSE}</title><h1><a href="/">Bridge watch</a></h1>', CLOSE),
        (f"<title>{CLOSE}</title><h1>News you can trust</h1>", CLOSE),
        (f"<title>{CLOSE}</title><article><h1>The last crossing</h1>", "The last crossing"),
        (f"<title>{CLOSE}</title><h1><span>Local news today</span>{CLOSE}</h1>", CLOSE),
        ("<h1>Old bridge<br>to close<style>b{}</style><button>Copy</button></h1>", CLOSE),
        ("<title>River Post</title>" + json_ld({"@type": "Article", "headline": CLOSE}), CLOSE),
        (meta("og:title", "Salt &amp;amp; water"), "Salt & water"),
        (f"<h1>{CLOSE} | The River Post Online</h1>", CLOSE),
        ("<title>River Post Mugs | River Post</title>", "River Post Mugs"),
        ("<title>River Post</title>", "River Post"),
        ("<p>No title at all", None),
    ],
)
def test_headline(html, headline):
    assert fact("headline", html) == headline


@pytest.mark.parametrize(
    ("html", "name"),
    [
        (meta("og:site_name", "The Post") + "<title>A | River Post</title>", "The Post"),
        (json_ld({"@graph": [{"@type": "WebSite", "name": "The Post"}]}), "The Post"),
        (json_ld({"@type": "Article", "publisher": {"name": "The Post"}}), "The Post"),
        (f"<title>{CLOSE} | River Post</title>", "River Post"),
        (f"<title>{CLOSE} - what it means</title>", None),
    ],
)
def test_site_name(html, name):
    assert fact("site_name", html) == name


@pytest.mark.parametrize(
    ("title", "headline"),
    [(f"Ada's Own Corner | {CLOSE}", CLOSE), ("Ada's Own Corner | Page two", "Ada's Own Corner")],
)
def test_a_permalink_tells_which_end_of_the_title_is_the_headline(title, headline):
    html = f"<title>{title}</title><h2><a href=/bridge rel=bookmark>{CLOSE}</a></h2>"
    assert fact("headline", html) == headline
