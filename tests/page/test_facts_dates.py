import pytest

from tests.page.facts import fact, json_ld, meta, story

DAY = "2024-03-05"


def dates(html):
    return fact("published", html), fact("modified", html)


@pytest.mark.parametrize(
    ("value", "day"),
    [
        ("2024-03-05T23:30:00-08:00", DAY),
        ("20240305", DAY),
        ("2024/3/5", DAY),
        ("Tue, 05 Mar 2024 10:00:00 GMT", DAY),
        ("Tue Mar 05 10:00:00 UTC 2024", DAY),
        ("2024-02-30", None),
        ("2024-03", None),
        ("1970-01-01T00:00:00Z", None),
        ("0001-01-01", None),
        ("soon", None),
    ],
)
def test_stated_date(value, day):
    assert fact("published", story(head=meta("article:published_time", value))) == day
    work = json_ld({"@type": "BlogPosting", "dateModified": value})
    assert dates(story(head=work)) == (None, day)


@pytest.mark.parametrize(
    ("lang", "shown", "day"),
    [
        ("en", "March 5th, 2024", DAY),
        ("en", "Posted on Tuesday 5 Mar. 2024 at 10:00", DAY),
        ("en", '<time datetime="2024-03-05">yesterday</time>', DAY),
        ("en-US", "03/05/2024", DAY),
        ("en-GB", "05/03/2024", DAY),
        ("en", "05/03/2024", None),
        ("en", "25/03/2024", "2024-03-25"),
        ("en", "03.25.2024", "2024-03-25"),
        ("de", "5. März 2024", DAY),
        ("de", "05.03.24", DAY),
        ("de", "Berlin, 5. März 2024 – " + "Die alte Brücke wird geschlossen. " * 9, DAY),
        ("es", "5 de marzo de 2024", DAY),
        ("ru", "5 марта 2024", DAY),
        ("ja", "2024年3月5日", DAY),
        ("en", "The bridge will close on March 5, 2024 for good.", None),
        ("en", "Deadline: March 5, 2024", None),
        ("en", "March 5, 2024 - March 9, 2024", None),
        ("en", "Version 3.11.22", None),
        ("en", "© 2024", None),
        ("en", "28 January 1975", None),
    ],
)
def test_shown_date(lang, shown, day):
    assert fact("published", story(f"<p>{shown}</p>", lang=lang)) == day


def test_an_update_is_not_the_publication():
    assert dates(story("<p>Updated <b>March 5, 2024</b></p>")) == (None, DAY)
    both = "<p>Updated 9 May 2024, published 5 March 2024</p>"
    assert dates(story(both)) == (DAY, "2024-05-09")


@pytest.mark.parametrize(
    ("stated", "shown"),
    [
        ("2024-03-06T02:00:00Z", "March 5, 2024"),
        ("2025-08-01", "Published March 5, 2024"),
        (DAY, "August 1, 2025"),
    ],
)
def test_markup_and_byline_that_differ(stated, shown):
    assert fact("published", story(f"<p>{shown}", meta("article:published_time", stated))) == DAY


def test_a_date_in_the_address():
    assert fact("published", story(), "https://riverpost.example/2024/03/05/bridge") == DAY


@pytest.mark.parametrize(
    "end",
    [
        '<ol class="comment-list"><li><time datetime="2024-03-05">5 March 2024</time></ol>',
        '<ul><li><h3><a href="/b">The ferry is back again</a></h3><time>5 March 2024</time></ul>',
        "<footer>5 March 2024</footer>",
    ],
)
def test_a_date_from_another_part_of_the_page_is_left(end):
    assert dates(story(end=end)) == (None, None)
