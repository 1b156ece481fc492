"""The address guard and decompression hold with any download handler."""

import gzip
import json

import brotli
import pytest
import trustme

from tests.crawl.sites import endless, page, redirect, reply

AIOHTTP = "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"
HTML = b"<title>Packed</title><p>" + b"Some words. " * 50


def handled_by(path):
    return f"DOWNLOAD_HANDLERS={json.dumps({'http': path, 'https': path})}"


def test_another_handler_is_guarded_and_decompressed(serve, crawl):
    inside = serve(page("Inside"))
    site = serve(
        {
            "/gzip": reply(gzip.compress(HTML)),
            "/br": reply(brotli.compress(HTML), content_encoding="br"),
            "/cut": reply(gzip.compress(HTML, 0)[:200], Content_Encoding="gzip"),
            "/address": redirect(inside.url),
            "/name": redirect(f"http://both.test:{inside.port}/"),
        },
        public=True,
    )
    untrusted = serve(page("No"), certificate=trustme.CA().issue_cert("a.test"))
    urls = [*(site.url + path for path in site.routes), untrusted.url]
    names = {"both.test": [site.address, inside.address]}
    result = crawl(urls, settings=[handled_by(AIOHTTP)], names=names)
    assert result.column("title")[:3] == ["Packed"] * 3
    assert result.column("notes")[:3] == [[], [], ["truncated"]]
    assert result.column("outcome")[3:] == ["private_address"] * 2 + ["tls_error"]
    assert "br" in site.pages[0].headers["Accept-Encoding"]

    result = crawl(inside.url, settings=[handled_by(AIOHTTP), "TITLESPIDER_PUBLIC_ONLY=1"])
    assert result.column("outcome") == ["private_address"]
    assert not inside.seen


def test_another_handler_takes_the_proxy_of_each_step(serve, crawl):
    near = serve(page("Near"), public=True)
    proxy = serve(redirect(near.url))
    env = {"http_proxy": proxy.url.replace("//", "//ann:pw@"), "no_proxy": near.address}
    result = crawl("http://far.test/", settings=[handled_by(AIOHTTP)], env=env)
    assert result.column("title") == ["Near"]
    assert [request.path for request in proxy.pages] == ["http://far.test/"]
    assert all(request.headers["Proxy-Authorization"] for request in proxy.seen)
    assert not any(request.headers["Proxy-Authorization"] for request in near.seen)


def test_an_answer_from_another_address_is_dropped(crawl):
    settings = [handled_by("tests.crawl.handlers.Rebound"), "TITLESPIDER_PUBLIC_ONLY=1"]
    result = crawl("http://a.test/", settings=settings, names={"a.test": ["127.9.0.1"]})
    assert result.column("outcome") == ["private_address"]


def test_a_handler_that_cannot_be_guarded_is_refused(crawl):
    path = "tests.crawl.handlers.Unknown"
    assert path in crawl.refusal("http://a.test/", settings=[handled_by(path)])


def test_a_handler_that_cannot_start_fails_the_run(serve, crawl):
    needs_reactor = "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"
    result = crawl.attempt(serve(page("Fine")).url, settings=[handled_by(needs_reactor)])
    assert result.status != 0 and "does not work here" in result.stderr
    assert not any(path.read_bytes() for path in crawl.folder.glob("out.jsonl"))


def test_a_body_cut_by_our_timeout_is_told_from_one_cut_by_the_site(serve, crawl):
    sites = serve(endless(page("Slow", length=False), b" ")), serve(page("Cut", length=999))
    flags = 'DOWNLOADER_MIDDLEWARES={"tests.crawl.handlers.FlagsAsTitle": 965}'
    result = crawl([site.url for site in sites], settings=[flags, "DOWNLOAD_TIMEOUT=1"])
    assert result.column("title") == ["flags truncated timed_out", "flags truncated"]


def test_compression_can_be_turned_off(serve, crawl):
    site = serve(reply(gzip.compress(HTML), Content_Encoding="gzip"))
    assert crawl(site.url, settings=["COMPRESSION_ENABLED=0"]).column("title") == ["Packed"]
    assert not any(request.headers["Accept-Encoding"] for request in site.seen)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_of_the_crawler_fails_the_run(serve, crawl, workers):
    urls = serve(page("Fine")).urls(9) + serve(page("Fine")).urls(9)
    loop = 'DOWNLOADER_MIDDLEWARES={"tests.crawl.handlers.RefusedLoop": 1}'
    result = crawl.attempt(urls, settings=[loop], workers=workers)
    assert result.status != 0
    assert workers > 1 or "libcurl does not work" in result.stderr
    assert "Traceback" not in result.stderr
    assert not any(path.read_bytes() for path in crawl.folder.glob("out.jsonl"))
