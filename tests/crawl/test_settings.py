"""A Scrapy setting works, or is refused by name."""

import asyncio
import re
import runpy
import sys
from pathlib import Path

import pytest
import scrapy
from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.utils.misc import load_object

from tests.crawl.command import ROOT
from tests.crawl.sites import named_by_path, page, redirect, reply
from titlespider import settings as ours
from titlespider.cli.checks import check_early, check_settings
from titlespider.cli.defaults import restore_defaults
from titlespider.errors import UserError

SCRAPY = Path(scrapy.__file__).parent


def check(given):
    check_early(BaseSettings(given))
    settings = Settings()
    settings.setmodule(ours)
    settings.setdict(given, "cmdline")
    check_settings(settings)


@pytest.mark.parametrize(
    "setting",
    [
        "CONCURRENT_REQUESTS_PER_DOMAIN=0",
        "DOWNLOAD_MAXSIZE=1e6",
        "DOWNLOAD_TIMEOUT=-1",
        "DOWNLOAD_TIMEOUT=nan",
        "AUTOTHROTTLE_MAX_DELAY=long",
        "ROBOTSTXT_OBEY=perhaps",
        "TWISTED_REACTOR_ENABLED=perhaps",
        "REDIRECT_HTTP_CODES=moved",
        "SCHEDULER=scrapy.core.scheduler.Scheduler",
        'ITEM_PIPELINES={"nowhere.Pipeline": 300}',
        "ASYNCIO_EVENT_LOOP=nowhere.Loop",
        "TWISTED_REACTOR=twisted.internet.epollreactor.EPollReactor",
        "STATS_CLASS=scrapy.statscollectors.DummyStatsCollector",
        "HTTPERROR_ALLOWED_CODES=404",
        "HTTPERROR_ALLOW_ALL=1",
        "METAREFRESH_SCRIPTING=0",
        "DEPTH_LIMIT=2",
        "REFERER_ENABLED=True",
        "DOWNLOAD_FAIL_ON_DATALOSS=1",
        "COOKIES_DEBUG=1",
    ],
)
def test_what_cannot_work_is_refused_by_name(setting):
    name, value = setting.split("=")
    with pytest.raises(UserError, match=name):
        check({name: value})


def test_statuses_from_python_must_be_a_list():
    with pytest.raises(UserError, match="RETRY_HTTP_CODES"):
        check({"RETRY_HTTP_CODES": 500})


def test_a_new_projects_settings_pass_and_so_does_asking_for_what_happens_anyway():
    template = runpy.run_path(SCRAPY / "templates/project/module/settings.py.tmpl")
    check({name: value for name, value in template.items() if name.isupper()})
    check({"REFERER_ENABLED": "0", "DOWNLOAD_FAIL_ON_DATALOSS": False, "DEPTH_LIMIT": "0"})


def test_no_setting_is_left_to_a_part_of_scrapy_that_we_replace():
    off = ours.DOWNLOADER_MIDDLEWARES | ours.SPIDER_MIDDLEWARES
    replaced = [path.rpartition(".")[0] for path, order in off.items() if order is None]
    replaced += ["scrapy.core.scheduler", "scrapy.dupefilters", "scrapy.resolver"]
    files = [SCRAPY.parent / f"{module.replace('.', '/')}.py" for module in replaced]
    files += SCRAPY.glob("core/downloader/handlers/*http*.py")

    def names_in(paths):
        return {name for path in paths for name in re.findall(r"[A-Z_0-9]{6,}", path.read_text())}

    read_there = names_in(files) & set(vars(default_settings))
    source = [path for path in ROOT.glob("titlespider/**/*.py") if path.name != "settings.py"]
    assert len(read_there) > 40
    unread = read_there - names_in(source)
    # Our cache is a subclass of Scrapy's, and the engine itself reads the other.
    assert not {name for name in unread if not re.match("HTTPCACHE|.*RESPONSE_EXCEPTIONS", name)}


def test_settings_that_our_own_components_took_over(serve, crawl):
    site = serve({"/301": redirect("/a", 301), "/302": redirect("/a"), "*": named_by_path})
    urls = [f"{site.url}/{path}" for path in ("301", "302", "long" * 20)]
    settings = ["REDIRECT_HTTP_CODES=301", "URLLENGTH_LIMIT=60", "COMPRESSION_ENABLED=0"]
    result = crawl(urls, settings=settings)
    assert result.column("outcome")[::2] == ["ok", "invalid_url"]
    assert result.column("status") == [200, 302, None] and site.hits["/a"] == 1
    assert "URLLENGTH_LIMIT" in result.rows[2]["detail"]
    assert not any("gzip" in seen.headers.get("Accept-Encoding", "") for seen in site.seen)


def test_a_page_count_holds_for_the_whole_run(serve, crawl):
    sites = [serve(page("A")), serve(page("B"))]
    urls, settings = [url for site in sites for url in site.urls(800)], ["CLOSESPIDER_PAGECOUNT=20"]
    assert "CLOSESPIDER_PAGECOUNT" in crawl.refusal(urls, settings=settings, workers=2)
    result = crawl.attempt(urls, settings=settings)  # long enough to get workers unasked
    assert result.status == 1 and 15 <= len(result.rows) < 36  # with those under way


def test_windows_gets_a_loop_that_can_watch_sockets(serve, crawl, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        loop = runpy.run_path(ours.__file__)["ASYNCIO_EVENT_LOOP"]
    assert load_object(loop) is asyncio.SelectorEventLoop
    url = serve(reply("<title>A</title>")).url
    assert crawl(url, settings=[f"ASYNCIO_EVENT_LOOP={loop}"]).column("title") == ["A"]


def test_a_users_table_adds_to_each_of_ours():
    tables = [name for name in dir(ours) if type(vars(default_settings).get(name)) is dict]
    tables = list(filter(str.isupper, tables))
    tables.remove("DEFAULT_REQUEST_HEADERS")  # which a user replaces, as in any project
    settings = Settings(dict.fromkeys(tables, '{"mine": 1}'))
    restore_defaults(settings)
    for name in tables:
        assert settings.getdict(name) == getattr(ours, name) | {"mine": 1}, name
