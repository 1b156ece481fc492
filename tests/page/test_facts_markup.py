import json
import random

import orjson
import pytest

from tests.page.facts import URL, fact, json_ld, meta, story
from titlespider import read_page

SITE = "https://www.riverpost.example"
ALL = [
    "headline", "author", "published", "modified", "site_name", "image", "summary", "price",
    "currency", "structured_data", "links",
]  # fmt: skip


def product(offers, name="Kettle"):
    return json_ld({"@type": "Product", "name": name, "offers": offers})


def item(price, heading="h2"):
    return (
        f'<div itemscope itemtype="https://schema.org/Product"><{heading}>Kettle</{heading}>'
        f'<span itemprop="price">{price}</span></div>'
    )


@pytest.mark.parametrize(
    ("html", "price", "currency"),
    [
        (product({"price": 19.9, "priceCurrency": "usd"}), 19.9, "USD"),
        (product([{"price": "1,299.50"}, {"price": 5}]), 1299.5, None),
        (product([{"price": 5}, {"price": 7, "url": URL}]), 7, None),
        (product({"price": "1.299,50 €"}), 1299.5, "EUR"),
        (product({"price": "19,90"}), 19.9, None),
        (product({"price": "19.900"}), 19.9, None),
        (product({"price": "$1,299"}), 1299, None),
        (product({"price": "1,29,999"}), 129999, None),
        (product({"price": 0}), 0, None),
        (product({"@type": "AggregateOffer", "lowPrice": 5, "highPrice": 9}), 5, None),
        (
            product({"priceSpecification": [{"priceType": "ListPrice", "price": 9}, {"price": 5}]}),
            5,
            None,
        ),
        (json_ld({"@type": "ProductGroup", "hasVariant": [{"offers": {"price": 5}}]}), 5, None),
        ("<title>Lid</title>" + product({"price": 9}) + product({"price": 2}, "Lid"), 2, None),
        (product({"price": 9}) + product({"price": 2}, "Lid"), None, None),
        (json_ld({"@type": "Article"}) + story() + product({"price": 1}, "Trial"), None, None),
        (json_ld({"@type": "FAQPage", "mainEntity": {"@type": "Question"}}) + item("2"), 2, None),
        (meta("product:price:amount", "5.50") + meta("product:price:currency", "GBP"), 5.5, "GBP"),
        (item("1.299 €"), 1299, "EUR"),
        (item("2") + item("9", "h1"), 9, None),
        (item("2") + item("9"), None, None),
        *(
            (product({"price": bad, "priceCurrency": "USD"}), None, None)
            for bad in ("", "call us", "5 - 9", -5, "-5", True, float("nan"), 10**400, "1.2.3")
        ),
        ('<p class="price">$5</p>', None, None),
    ],
)
def test_price(html, price, currency):
    assert (fact("price", html), fact("currency", html)) == (price, currency)


@pytest.mark.parametrize(
    ("name", "html", "value"),
    [
        ("summary", meta("og:description", "b") + '<meta name=description content=" a ">', "a"),
        ("summary", meta("og:description", "b\nc"), "b c"),
        ("summary", json_ld({"@type": "Product", "description": "<p>Boils</p>"}), "Boils"),
        ("summary", story(), None),
        ("image", meta("og:image", "/a b.png"), f"{SITE}/a%20b.png"),
        ("image", json_ld({"@type": "Article", "image": [{"url": "a"}]}), f"{SITE}/news/a"),
        ("image", meta("og:image", "javascript:x()") + "<img src=a.png>", None),
    ],
)
def test_summary_and_image(name, html, value):
    assert fact(name, html) == value


@pytest.mark.parametrize(
    ("source", "values"),
    [
        ('[{"a": 1}]', [[{"a": 1}]]),
        ('//<![CDATA[\n{"a": "x\ny,]", "b": [1,],};\n//]]>', [{"a": "x\ny,]", "b": [1]}]),
        ('{"\\ud800": "\\udc00", "a": NaN, "b": 1e999}', [{"�": "�", "a": None, "b": None}]),
        ('{"id": 123456789012345678901234567890}', [{"id": "123456789012345678901234567890"}]),
        ("{broken", []),
        pytest.param("[" * 100_000 + "]" * 100_000, [], id="too deep to read"),
    ],
)
def test_structured_data(source, values):
    assert fact("structured_data", json_ld(source)) == values


def test_deep_structured_data_is_cut_to_what_can_be_written():
    value = fact("structured_data", json_ld("[" * 400 + "]" * 400))
    assert orjson.dumps(value) == b"[" * 33 + b"null" + b"]" * 33


def test_links():
    html = """<base href="/docs/"><a href="a#one">1</a><a href=" a#two ">2</a><a href="#top">3</a>
        <a href="mailto:a@b.example">4</a><a href="javascript:x()">5</a><a href="http://[">6</a>
        <map><area href="/x/../y?q=1"></map><iframe src="//other.example/f"></iframe><a>7</a>
        <a href="HTTPS://other.example/a b">8</a><a href="\\c\nd">9</a><a href="/z">10</a>
        <template><a href="/unused">11</a></template><a href="http://">12</a>"""
    assert fact("links", html) == [
        f"{SITE}/docs/a",
        f"{SITE}/y?q=1",
        "https://other.example/f",
        "https://other.example/a%20b",
        f"{SITE}/cd",
        f"{SITE}/z",
    ]
    assert fact("links", '<frameset><frame src="/menu"></frameset>') == [f"{SITE}/menu"]
    assert fact("links", '<a href="/a"></a><a href="http://b.example">', None) == [
        "http://b.example"
    ]


def test_reading_the_fields_leaves_the_text_as_it_was():
    body = story("<table><tr><td>By <b>Ada Byron</b><td>5 March 2024</table>").encode()
    page = read_page(body, add=ALL, field={"cells": "table"})
    assert (page.cells, page.text) == ("By Ada Byron 5 March 2024", read_page(body).text)


def test_json_ld_of_any_shape_gives_values_that_can_be_written():
    keys = """@id @graph @value mainEntity name headline author publisher image url offers price
        priceCurrency priceSpecification priceType hasVariant datePublished description""".split()  # noqa: SIM905
    leaves = [
        None,
        True,
        5,
        2**70,
        float("inf"),
        "",
        "#a",
        "A\ud800\n B",
        "2024-03-05",
        "|",
        "&#0;",
    ]
    chance = random.Random(1)

    def value(depth):
        roll = chance.random()
        if depth > 3 or (depth and roll < 0.4):
            return chance.choice(leaves)
        if roll < 0.55:
            return [value(depth + 1) for _ in range(chance.randrange(3))]
        kind = chance.choice(["Article", "Product", "WebSite", ["WebPage", 1], {}])
        return {"@type": kind} | {key: value(depth + 1) for key in chance.sample(keys, 5)}

    for _ in range(300):
        added = read_page(json_ld(value(0)).encode(), "text/html", URL, add=ALL).added
        assert orjson.loads(orjson.dumps(added)) == json.loads(json.dumps(added, allow_nan=False))
        assert all(each.isprintable() and each for each in added.values() if isinstance(each, str))
