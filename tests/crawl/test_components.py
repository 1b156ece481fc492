"""HtmlFilter, Encoding and Whitespace in a stock Scrapy project."""

import gzip
import json

import pytest
from scrapy.utils.test import get_crawler

from tests.crawl.sites import endless, page, redirect, reply
from tests.crawl.test_installed import python
from titlespider.errors import UserError
from titlespider.middlewares.encoding import Encoding
from titlespider.middlewares.html_filter import HtmlFilter
from titlespider.pipelines.whitespace import Whitespace

RUSSIAN = "Расписание паромов на летний сезон"
FRENCH = "Café à la crème, déjà prêt"
PDF = b"%PDF-1.4 and so on"


def html(words):
    return f"<title>\n {words} </title><p> {words} \n\n {words}</p><a href=/x>{words}</a>"


def shop(serve):
    site = serve(
        {
            "/mislabelled": reply(
                gzip.compress(html(RUSSIAN).encode("cp1251")), Content_Encoding="gzip"
            ),
            "/twice": reply(html(FRENCH.encode().decode("cp1252"))),
            "/untyped": reply(html(RUSSIAN).encode("utf-16"), kind="application/octet-stream"),
            "/moved": redirect("/there", kind="text/plain"),
            "/there": page("There"),
            "/private": page("Private"),
            "/false.html": reply(PDF),
            "/film": endless(reply(kind="video/mp4", length=False), b"\0" * 10_000),
            "/file.pdf": reply(PDF, kind="application/pdf"),
            "/packed.pdf": reply(
                gzip.compress(PDF), kind="application/pdf", Content_Encoding="gzip"
            ),
            "/api": reply('{"answer": 42}', kind="application/json"),
        }
    )
    paths = ["mislabelled", "twice", "untyped", "moved", "private", "false.html", "film"]
    listed = "".join(f"<url><loc>{site.url}/{path}</loc></url>" for path in paths)
    sitemap = gzip.compress(f"<urlset>{listed}</urlset>".encode())
    site.routes["/map.xml.gz"] = reply(sitemap, kind="application/gzip")
    rules = f"User-agent: *\nDisallow: /private\nSitemap: {site.url}/map.xml.gz"
    site.routes["/robots.txt"] = reply(rules, kind="text/plain")
    return site


@pytest.mark.parametrize("reactor", [True, False])
def test_a_stock_project(serve, tmp_path, reactor):
    site, log = shop(serve), tmp_path / "log"
    settings = json.dumps({"TWISTED_REACTOR_ENABLED": reactor, "LOG_FILE": str(log)})
    python("-m", "tests.crawl.stock_project", site.url, settings, cwd=tmp_path)
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    items = {item.pop("name"): item for item in map(json.loads, lines)}
    assert "ERROR" not in log.read_text() and "serialize" not in log.read_text()
    files = {name: item.pop("files", None) for name, item in items.items()}
    for name, words, encoding in [
        ("mislabelled", RUSSIAN, "cp1251"),
        ("twice", FRENCH, "utf-8"),
        ("untyped", RUSSIAN, "utf-16-le"),
    ]:
        expected = {"title": words, "text": f"{words}\n{words}", "links": [words]}
        assert items.pop(name) == expected | {"again": words, "encoding": encoding}
    assert items.pop("there")["title"] == "There"
    assert (tmp_path / "files" / files["media"][0]["path"]).read_bytes() == PDF
    assert items == {
        "media": {"file_urls": [f"{site.url}/file.pdf"]},
        "api?1": {"answer": 42},
        "api?2": {"answer": 42},
        "api?3": {"error": "This is JSON data (application/json), not a web page."},
        "packed.pdf": {"error": "This is a PDF document (application/pdf), not a web page."},
        "item": {"title": "Two lines"},
        "dataclass": {"parts": ["a b", {"text": "c\nd"}, 5]},
    }
    assert site.bytes_sent < 5_000_000  # of a film of 30 MB


def crawler(**settings):
    return get_crawler(settings_dict={"TWISTED_REACTOR_ENABLED": False, **settings})


@pytest.mark.parametrize("cls", [HtmlFilter, Encoding])
def test_a_place_ahead_of_decompression_is_refused(cls):
    for key in (cls, f"{cls.__module__}.{cls.__name__}"):
        with pytest.raises(UserError, match="below 590"):
            cls.from_crawler(crawler(DOWNLOADER_MIDDLEWARES={key: 590}))


def test_whitespace_in_chosen_fields():
    pipeline = Whitespace.from_crawler(crawler(TITLESPIDER_WHITESPACE_FIELDS="name,absent"))
    assert pipeline.process_item({"name": " a ", "code": " b "}) == {"name": "a", "code": " b "}
