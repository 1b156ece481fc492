"""The quick way to a link's address gives what the general one does."""

import random

from titlespider import read_page
from titlespider.page.facts.links import web_url


def test_plain_paths_are_resolved_as_any_other():
    chance = random.Random(1)
    pieces = ["a", "b.html", "/", "../", "./", ".", "?", "=", ":", "%20", " ", "é", "\\", "http"]
    for base in ("https://a.test/x/y/z.html?q=/1", "http://a.test", "http://a.test:81/x/", ""):
        hrefs = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(2000)]
        body = "".join(f'<a href="{href}">x</a>' for href in hrefs).encode()
        expected = dict.fromkeys(filter(None, (web_url(href, base) for href in hrefs)))
        assert read_page(body, url=base, add="links", encoding="utf-8").links == list(expected)
