import gzip

import pytest

from tests.lists.reading import A, B, C, read, read_whole, refusal, save, site, urls
from titlespider.lists import limits
from titlespider.lists.opening import open_remote_list

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MAPS = [f"https://example.org/{number}.xml" for number in range(8)]


def urlset(*locations):
    items = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f'{DECLARATION}<urlset xmlns="{NAMESPACE}">{items}</urlset>'


def index(*locations):
    items = "".join(f"<sitemap><loc>{location}</loc></sitemap>" for location in locations)
    return f'{DECLARATION}<sitemapindex xmlns="{NAMESPACE}">{items}</sitemapindex>'


@pytest.mark.parametrize(
    "content",
    [
        urlset(A),
        urlset(f"\n <![CDATA[{A}]]> "),
        f"\ufeff\n\n  {urlset(A)}",
        urlset(A).encode("utf-16"),
        gzip.compress(gzip.compress(urlset(A).encode())),
        f'<s:urlset xmlns:s="{NAMESPACE}"><s:url><s:loc>{A}</s:loc></s:url></s:urlset>',
        f"<!-- made today --><urlset><url><image:loc>{B}</image:loc><loc>{A}</loc></url></urlset>",
        f"<urlset><url><loc>{A}</loc><video><loc>{B}</loc></video></url></urlset>",
    ],
    ids=["plain", "cdata", "blank", "utf-16", "gzip", "prefix", "image", "video"],
)
def test_forms_of_a_sitemap(tmp_path, content):
    assert urls(save(tmp_path, content)) == [A]


@pytest.mark.parametrize(
    "content",
    [
        f"<rss><channel><link>{C}</link><image><link>{C}</link></image>"
        f'<item><atom:link href="{C}"/><link>{A}</link></item><item><title>Note</title></item>'
        f"<item><link>{B}</link></item></channel></rss>",
        f"<rdf:RDF><channel><link>{C}</link></channel>"
        f"<item><link>{A}</link></item><item/><item><link>{B}</link></item></rdf:RDF>",
        f'<feed><link href="{C}"/><entry><link rel="replies" href="{C}"/><link href="{A}"/></entry>'
        f'<entry><source><link href="{C}"/></source></entry>'
        f'<entry><link rel="alternate" href="{B}"/></entry></feed>',
    ],
    ids=["rss 2", "rss 1", "atom"],
)
def test_a_feed_gives_the_page_of_each_item(tmp_path, content):
    assert urls(save(tmp_path, content)) == [A, "", B]
    assert urls(save(tmp_path, index(MAPS[0])), {MAPS[0]: content}) == [A, "", B]


def test_the_declared_encoding_is_used(tmp_path):
    content = urlset(f"{A}/ő").replace("UTF-8", "ISO-8859-2").encode("iso-8859-2")
    assert urls(save(tmp_path, content)) == [f"{A}/ő"]


def test_entries_are_numbered_and_none_is_dropped(tmp_path):
    entries = read(save(tmp_path, urlset(f"{A}?a&amp;b", "", A, A)))
    assert [(e.line, e.url) for e in entries] == [(1, f"{A}?a&b"), (2, ""), (3, A), (4, A)]


def test_an_index_with_cycles_reads_each_sitemap_once():
    pages = {
        MAPS[0]: index(MAPS[1], MAPS[0], MAPS[3], MAPS[1]),
        MAPS[1]: index(MAPS[0], MAPS[2]),
        MAPS[2]: gzip.compress(urlset(A, B).encode()),
        MAPS[3]: f"{C}\n",
    }
    entries = open_remote_list(MAPS[0], site(pages)).entries
    assert [(entry.line, entry.url) for entry in entries] == [(1, A), (2, B), (3, C)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (urlset(), "is empty"),
        (urlset(A)[:-30], "cut short"),
        (f'<!DOCTYPE a [<!ENTITY e "{A}">]><urlset><url><loc>&e;</loc></url></urlset>', "entities"),
        (f"{DECLARATION}<opml></opml>", "<opml>, not a sitemap"),
    ],
    ids=lambda value: value[-20:],
)
def test_problems_are_named(tmp_path, content, cause):
    assert cause in refusal(save(tmp_path, content))


def test_nesting_limit(tmp_path):
    pages = {MAPS[n]: index(MAPS[n + 1]) for n in range(5)} | {MAPS[5]: urlset(A)}
    assert urls(save(tmp_path, index(MAPS[2])), pages) == [A]
    assert "more than 5 deep" in read(save(tmp_path, index(MAPS[1])), pages)[0].problem


def test_too_many_sitemaps_are_refused_before_any_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SITEMAPS", 3)
    assert "limit of 3 sitemaps" in refusal(save(tmp_path, index(*MAPS)))


def test_an_index_may_list_as_many_sitemaps_as_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SITEMAPS", 2)
    pages = {MAPS[0]: index(MAPS[1], MAPS[2]), MAPS[1]: urlset(A), MAPS[2]: urlset(B)}
    assert [entry.url for entry in open_remote_list(MAPS[0], site(pages)).entries] == [A, B]


@pytest.mark.parametrize(
    "junk",
    [
        "Rope & tackle",
        "Caf&eacute; &own;",
        "a < b <c",
        "<br><p>one<p>two",
        "\x0b\0",
        "</b>",
        "<url/>",
    ],
)
@pytest.mark.parametrize("tag", ["title", "description"])
def test_a_fault_in_an_item_costs_no_url(tmp_path, junk, tag):
    query = "?a=1&copy=2&amp;region=3&#38;q=caf&eacute;"
    items = "".join(f"<item><{tag}>{junk}</{tag}><link>{u}{query}</link></item>" for u in (A, B))
    listed = read_whole(save(tmp_path, f"<rss><channel><title/>{items}</channel></rss>"))
    assert [e.url for e in listed.entries] == [f"{u}?a=1&copy=2&region=3&q=café" for u in (A, B)]
    assert not listed.incomplete


@pytest.mark.parametrize("before", ["", "<br />\n<b>Warning</b>: no cache<br />\n", "Notice: 1\n"])
@pytest.mark.parametrize("after", ["", "\n<script>count()</script>", "\0\0 cached in 0.1 s"])
def test_junk_around_the_root(tmp_path, before, after):
    listed = read_whole(save(tmp_path, before + urlset(A, B) + after))
    assert ([entry.url for entry in listed.entries], listed.incomplete) == ([A, B], False)


def test_an_end_tag_that_is_missing_costs_no_url(tmp_path):
    rss = f"<rss><item><title>Tides<link>{A}</link></item><item><link>{B}</item></rss>"
    sitemap = f"<urlset><url><loc>{A}</loc><lastmod>2024<url><loc>{B}</loc></url></urlset>"
    assert urls(save(tmp_path, rss)) == urls(save(tmp_path, sitemap)) == [A, B]


def test_a_list_that_quotes_a_sitemap_is_none(tmp_path):
    assert urls(save(tmp_path, f"url,note\n{A},<urlset><url><loc>{B}</loc></url>\n")) == [A]


def test_a_cut_sitemap_gives_only_whole_urls_and_says_so(tmp_path):
    whole = urlset(A, B, C)
    for end in range(whole.index("</loc>") + len("</loc>"), len(whole)):
        listed = read_whole(save(tmp_path, whole[:end]))
        assert [entry.url for entry in listed.entries] == [A, B, C][: whole[:end].count("</loc>")]
        assert listed.incomplete and "cut short" in listed.remarks[0]


def test_permalinks_and_relative_links():
    rss = (
        f"<rss><channel><item><guid>{A}</guid></item><item><guid>{C}</guid><link>/b</link></item>"
        f'<item><guid isPermaLink="false">{C}</guid></item></channel></rss>'
    )
    atom = (
        '<feed xml:base="/x/"><entry><link href="../a"/><link href="de/a" hreflang="de"/></entry>'
        '<entry xml:base="/"><link href="b"></link></entry><entry/></feed>'
    )
    for feed in (rss, atom):
        assert [e.url for e in open_remote_list(MAPS[0], site({MAPS[0]: feed})).entries] == [
            A,
            B,
            "",
        ]


@pytest.mark.parametrize(
    ("child", "problem"),
    [
        (MAPS[0], "answered 404"),
        (MAPS[2], "an HTML page"),
        (MAPS[3], "cut short"),
        ("file:///a.xml", "Only http"),
    ],
)
def test_a_sitemap_that_fails_gives_an_entry_and_stops_nothing(tmp_path, child, problem):
    pages = {MAPS[1]: urlset(A), MAPS[2]: "<html>Not found</html>", MAPS[3]: urlset(B)[:-30]}
    listed = read_whole(save(tmp_path, index(child, MAPS[1])), pages)
    failed, page = listed.entries
    assert (failed.url, page.line, page.url, page.problem) == (child, 2, A, None)
    assert problem in failed.problem
    assert listed.incomplete and "1 of the sitemaps" in listed.remarks[0]


def test_a_problem_shows_no_password(tmp_path):
    child = "https://ann:secret@example.org/"
    assert "ann:***@" in read(save(tmp_path, index(child)), {child: "<html>"})[0].problem
