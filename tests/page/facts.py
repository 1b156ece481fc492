"""What the tests of the optional fields share."""

import json

from titlespider import read_page

URL = "https://www.riverpost.example/news/bridge"
PROSE = "<p>" + "The council met again to talk about the old bridge and what it will cost. " * 4


def fact(name, html, url=URL):
    return getattr(read_page(html.encode(), "text/html; charset=utf-8", url, add=[name]), name)


def json_ld(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{text}</script>'


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def story(byline="", head="", end="", lang="en"):
    return (
        f'<html lang="{lang}"><title>Old bridge to close | River Post</title>{head}<body>'
        f"<article><h1>Old bridge to close</h1>{byline}{PROSE * 3}</article>{end}"
    )
