"""Whatever a server sends, the entry gets the right row. One crawl serves all the cases."""

import gzip
import random
import zlib

import brotli
import pytest

from tests.crawl.sites import endless, in_turn, page, redirect, reply, silence
from titlespider.downloads.compression import zstd
from titlespider.items import FIELDS

SMALL = b"<title>Tide tables</title><p>High water at noon."
LONG = b"<title>Tide tables</title><p>" + random.Random(1).randbytes(200_000).hex(" ", 4).encode()
WHOLE = {"title": "Tide tables", "text": "High water at noon.", "notes": []}
CUT = {"title": "Tide tables", "notes": ["truncated"]}
TARGET = {"/there": reply(SMALL)}


def coded(body, coding, **options):
    return reply(body, Content_Encoding=coding, **options)


def raw(head):
    return b"HTTP/1.1 200 OK\r\n" + head + b"\r\nContent-Type: text/html\r\n\r\n" + SMALL


def refresh(content):
    return reply(f'<title>Old</title><meta http-equiv="Refresh" content="{content}">')


def gate(request):
    admitted = request.headers["Cookie"] == "ticket=7"
    return reply(SMALL) if admitted else redirect("/", Set_Cookie="ticket=7; Path=/")


CASES = {
    "gzip": (coded(gzip.compress(SMALL), "gzip"), WHOLE),
    "zlib": (coded(zlib.compress(SMALL), "deflate"), WHOLE),
    "bare deflate": (coded(zlib.compress(SMALL, wbits=-15), "deflate"), WHOLE),
    "brotli": (coded(brotli.compress(SMALL), "br"), WHOLE),
    "zstd": (coded(zstd.compress(SMALL), "zstd"), WHOLE),
    "stacked codings": (coded(brotli.compress(gzip.compress(SMALL)), "gzip, br"), WHOLE),
    "gzip twice, said once": (coded(gzip.compress(gzip.compress(SMALL)), "gzip"), WHOLE),
    "gzip called brotli": (coded(gzip.compress(SMALL), "br"), WHOLE),
    "gzip, unsaid": (reply(gzip.compress(SMALL)), WHOLE),
    "plain called zstd": (coded(SMALL, "zstd"), WHOLE),
    "a charset as coding": (coded(SMALL, "UTF-8"), WHOLE),
    "bad checksum": (coded(gzip.compress(SMALL)[:-8] + bytes(8), "gzip"), WHOLE),
    "cut gzip": (coded(gzip.compress(LONG)[:50_000], "gzip"), CUT),
    "cut brotli": (coded(brotli.compress(LONG, quality=1)[:150_000], "br"), CUT),
    "cut zstd": (coded(zstd.compress(LONG)[:150_000], "zstd"), CUT),
    "zstd cut in its first block": (coded(zstd.compress(LONG)[:99], "zstd"), {"outcome": "connection_error"}),
    "brotli bomb": (coded(brotli.compress(SMALL + b" " * 30_000_000, quality=1), "br"), CUT),
    "over the size limit": (reply(SMALL + b" " * 1_100_000), CUT),
    "short body": (reply(SMALL, length=9000), CUT),
    "short chunks": (reply(b"%x\r\n%b\r\n" % (len(SMALL), SMALL), length=False, Transfer_Encoding="chunked"), CUT),
    "no end": (endless(reply(SMALL, length=False), b"<p>more"), CUT),
    "headers, then nothing": (endless(reply(length=500), b""), {"outcome": "timeout"}),
    "line without a colon": (raw(b"just words"), WHOLE),
    "two lengths": (raw(b"Content-Length: 3\r\nContent-Length: %d" % len(SMALL)), WHOLE),
    "length in words": (raw(b"Content-Length: unknown"), WHOLE),
    "NUL in a header": (raw(b"X-Note: a\0b"), WHOLE),
    "folded header": (raw(b"X-Note: a\r\n b"), WHOLE),
    "200 kB header": (raw(b"X-Note: " + b"n" * 200_000), WHOLE),
    "1000 headers": (raw(b"\r\n".join(b"X-%d: y" % n for n in range(1000))), WHOLE),
    "chunked in name only": (raw(b"Transfer-Encoding: chunked"), WHOLE),
    "bare line feeds": (b"HTTP/1.0 200\nContent-Type: text/html\n\n" + SMALL, WHOLE),
    "no head at all": (SMALL, WHOLE),
    "early hints": (b"HTTP/1.1 103 Hints\r\nContent-Type: x/y\r\n\r\n" + reply(SMALL), WHOLE),
    "not HTTP": (b"220 mail ready\r\n", {"outcome": "connection_error"}),
    "hangs up once": (in_turn(None, reply(SMALL)), WHOLE),
    "always hangs up": (lambda request: None, {"outcome": "connection_error", "status": None}),
    "never answers": (silence, {"outcome": "timeout"}),
    "500 once": (in_turn(reply(status=500), reply(SMALL)), WHOLE),
    "error page": (page("Oops", status=410), {"outcome": "http_error", "status": 410, "title": None, "text": None}),
    "error as JSON": (reply("{}", 400, "application/json"), {"outcome": "http_error"}),
    "unknown status": (reply(status=999), {"outcome": "http_error", "status": 999}),
    "304 unasked": (reply(status=304), {"outcome": "http_error"}),
    "challenge": (reply(status=503, cf_mitigated="challenge"), {"outcome": "blocked"}),
    "video": (endless(reply(kind="video/mp4", length=False), bytes(9000)), {"outcome": "not_html", "content_type": "video/mp4", "status": 200}),
    "endless PDF called HTML": (endless(reply(b"%PDF-1.7\n", length=False), bytes(900)), {"outcome": "not_html"}),
    "HTML without a type": (reply(SMALL, kind=None), WHOLE),
    "legacy bytes": (reply("<title>Причал</title>".encode("koi8-r"), kind="text/html; charset=koi8-r"), {"title": "Причал", "encoding": "KOI8-R"}),
    "untidy spaces": (page(" a\u00a0\n b ", "c\u00add  e"), {"title": "a b", "text": "cd e"}),
    "parser raises": (page("RAISE"), {"outcome": "unreadable"}),
    "redirect": ({"/": redirect("there", 308), **TARGET}, WHOLE),
    "Latin-1 location": ({"/": redirect("/caf\xe9"), "/caf%E9": reply(SMALL)}, WHOLE),
    "cookie gate": (gate, WHOLE),
    "loop": (redirect("/"), {"outcome": "redirect_error", "status": 302}),
    "endless chain": (lambda request: redirect(f"{request.path}x"), {"outcome": "redirect_error"}),
    "redirect to nowhere": (reply(status=301), {"outcome": "redirect_error"}),
    "redirect to ftp": (redirect("ftp://127.0.0.1/"), {"outcome": "redirect_error"}),
    "redirect to nonsense": (redirect("http://[oops/"), {"outcome": "redirect_error"}),
    "quick refresh": ({"/": refresh("1; URL='/there'"), **TARGET}, WHOLE),
    "Refresh header": ({"/": page("Old", Refresh="0; url=/there"), **TARGET}, WHOLE),
    "slow refresh": ({"/": refresh("30; url=/there"), **TARGET}, {"title": "Old"}),
    "refresh to itself": (refresh("0; url=/#top"), {"title": "Old", "redirects": []}),
    "refresh to an app": (refresh("0; url=app://open"), {"title": "Old"}),
    "robots refuses us": ({"/robots.txt": reply("User-agent: titlespider\nDisallow: /", kind="text/plain"), "/": reply(SMALL)}, {"outcome": "robots_denied"}),
    "robots refuses the target": ({"/robots.txt": reply("User-agent: *\nDisallow: /there", kind=None), "/": redirect("/there"), **TARGET}, {"outcome": "robots_denied"}),
    "robots for browsers": ({"/robots.txt": reply("User-agent: Mozilla\nAllow: /\n\nUser-agent: *\nDisallow: /")}, {"outcome": "robots_denied"}),
    "robots moved": ({"/robots.txt": redirect("/rules"), "/rules": reply("User-agent: *\nDisallow: /"), "/": reply(SMALL)}, {"outcome": "robots_denied"}),
    "robots fails": ({"/robots.txt": reply("User-agent: *\nDisallow: /", 500), "/": reply(SMALL)}, {"outcome": "http_error", "status": 500}),
    "robots cut short": ({"/robots.txt": reply("User-agent: *\nDisallow: /a\nDisallow: /", length=99), "/": reply(SMALL)}, WHOLE),
    "robots hangs": ({"/robots.txt": silence, "/": reply(SMALL)}, {"outcome": "timeout"}),
    "robots loops": ({"/robots.txt": redirect("/robots.txt"), "/": reply(SMALL)}, WHOLE),
}  # fmt: skip


@pytest.fixture(scope="module", params=[1, 2], ids=["one process", "two workers"])
def rows(request, serve_module, crawl_module):
    urls = [serve_module(routes).url + "/" for routes, _ in CASES.values()]
    settings = ["DOWNLOAD_TIMEOUT=2", "DOWNLOAD_MAXSIZE=1000000"]
    result = crawl_module(urls, settings=settings, fragile=True, workers=request.param)
    return dict(zip(CASES, result.rows, strict=True))


@pytest.mark.parametrize("name", CASES)
def test_row(rows, name):
    row, expected = rows[name], {"outcome": "ok", **CASES[name][1]}
    assert {field: row[field] for field in expected} == expected
    assert tuple(row) == FIELDS
    assert (row["detail"] is None) == (row["outcome"] == "ok")


def test_a_redirect_is_followed_without_waiting_for_its_end(serve, crawl):
    target = serve(reply(SMALL))
    site = serve(endless(redirect(target.url, length=False), b"."))
    assert crawl([site.url]).column("title") == ["Tide tables"]
    assert site.bytes_sent < 600  # a whole timeout would bring 1,500


def test_redirects_are_recorded(rows):
    row = rows["redirect"]
    assert (row["redirects"], row["final_url"]) == ([row["url"]], row["url"] + "there")
