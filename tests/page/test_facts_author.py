import pytest

from tests.page.facts import fact, json_ld, meta, story

ADA, BOTH = "Ada Byron", "Ada Byron; Mary Fairfax"


def article(author):
    return json_ld({"@type": "NewsArticle", "author": author})


@pytest.mark.parametrize(
    ("head", "author"),
    [
        (article(ADA), ADA),
        (article([{"name": ADA}, {"name": "Mary Fairfax"}, {"name": ADA}]), BOTH),
        (article({"@id": "#a"}) + json_ld({"@type": "Person", "@id": "#a", "name": ADA}), ADA),
        (article("River Post") + meta("author", ADA), ADA),
        (article("River Post"), "River Post"),
        (article("Town & Country") + meta("og:site_name", "Town & Country"), "Town & Country"),
        (article("Ada Byron & Mary Fairfax"), BOTH),
        *(
            (meta("author", name), name)
            for name in (
                "Center for Drug Evaluation and Research",
                "Department of Health and Human Services",
                "National Institute of Standards and Technology",
            )
        ),
        (meta("citation_author", "Byron, Ada") + meta("citation_author", "Fairfax, Mary"), BOTH),
        (meta("author", "Ada Byron, PhD"), ADA),
        (meta("author", "ada byron"), "ada byron"),
        (meta("author", "山田太郎"), "山田太郎"),
        (meta("author", "admin"), None),
        (meta("author", "{{ author }}"), None),
        (meta("article:author", "https://social.example/ada"), None),
        (article({"@id": "https://riverpost.example/#nobody"}), None),
        (json_ld({"@type": "Product", "review": {"@type": "Review", "author": ADA}}), None),
        (json_ld([{"@type": "Article", "headline": h, "author": ADA} for h in "abc"]), None),
    ],
)
def test_stated_author(head, author):
    assert fact("author", story(head=head)) == author


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("<p>By Ada Byron</p>", ADA),
        ("<p>By Ada Byron and Mary Fairfax | 5 min</p>", BOTH),
        ("<p>By <a>Ada Byron</a> and <a>Mary Fairfax</a></p>", BOTH),
        ("<p>By Ada Byron, MD, Science Editor</p>", ADA),
        ("<p>By Ada Byron March 5, 2024</p>", ADA),
        ("<p>Posted on 5 March 2024 by Ada Byron</p>", ADA),
        ("<p>Von Ada von Byron, 05.03.2024</p>", "Ada von Byron"),
        ("<dl><dt>Author<span>:</span><dd>Ada Byron</dl>", ADA),
        ("<p>作者：山田太郎</p>", "山田太郎"),
        ('<span class="post-author">ada_b</span>', "ada_b"),
        ('<a href="/author/ada/">Ada Byron</a>', ADA),
        ('<p itemprop="author"><span itemprop="name">Ada Byron</span></p>', ADA),
        ("<p>Ada Byron</p><p>5 March 2024</p>", ADA),
        ('<p>Reviewed by <a href="/author/m">Mary Fairfax</a><p>By Ada Byron</p>', ADA),
        ("<p>Photo by Mary Fairfax</p>", None),
        ("<figure><figcaption>By Mary Fairfax</figcaption></figure>", None),
        ("<p>The bridge was opened by Mary Fairfax.</p>", None),
        ("<p>By the way, it closes soon</p>", None),
        ("<p>Local News</p>", None),
        ('<div class="authorize">Open Account</div>', None),
    ],
)
def test_shown_author(byline, author):
    assert fact("author", story(byline)) == author


@pytest.mark.parametrize(
    "end",
    [
        '<div id="comments"><p class="author">Mary Fairfax</p></div>',
        "<aside><p>By Mary Fairfax</p></aside>",
        "<footer>Written by Mary Fairfax</footer>",
        '<article><h2><a href="/b">The ferry is back again</a></h2>By Mary Fairfax</article>',
    ],
)
def test_a_name_from_another_part_of_the_page_is_not_the_author(end):
    assert fact("author", story(end=end)) is None


def test_the_byline_corrects_an_account_name_and_completes_a_list():
    assert fact("author", story("<p>By Ada Byron</p>", article("abyron"))) == ADA
    assert fact("author", story("<p>By Ada Byron and Mary Fairfax</p>", article(ADA))) == BOTH


def test_a_signature_counts_only_if_it_is_the_only_one():
    text = "<p>More." * 80
    assert fact("author", story(f"{text}<p>Written by {ADA}")) == ADA
    assert fact("author", story(f"{text}<p>Written by {ADA}<p>Written by Mary Fairfax")) is None


def test_the_maker_of_a_product_is_not_an_author():
    assert fact("author", story("<p>by Acme Tools</p>", meta("og:type", "product"))) is None
