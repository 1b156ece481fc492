"""Arguments, lists, the terminal and the exit status."""

import asyncio
import json
import logging
import os
import pty
import resource
import signal
import termios
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import xlsxwriter
from scrapy.settings import Settings

import titlespider
from tests.crawl.command import read_rows, wait_until
from tests.crawl.sites import after, endless, named_by_path, page, reply, silence
from tests.feeds.readers import read
from titlespider.cli.arguments import _PARSERS, parse_arguments
from titlespider.cli.logs import MaskingFormatter, printable
from titlespider.cli.main import USAGE, expand
from titlespider.errors import UserError
from titlespider.feeds.formats.xlsx import XlsxExporter
from titlespider.items import FIELDS, Outcome


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Say which URLs"),
        ({"url": "a"}, "did you mean urls="),
        ({"urls": " "}, "urls= is empty"),
        ({"urls": "a", "urls_from": "b"}, "not both"),
        ({"urls": "a", "text": "some"}, "all, main, markdown, none"),
        ({"urls": "a", "keep": "ok,fine"}, "cannot be 'fine'"),
        ({"urls": "a", "encoding": "klingon"}, "an encoding"),
        ({"urls": "a", "workers": "0"}, "a number"),
        ({"urls": "a", "shard": "3/2"}, "a part and a count"),
        ({"urls": "a", "changes": "new"}, "add -a db="),
        ({"urls": "a", "keep": ","}, "cannot be ','"),
        ({"urls": "a", "db": "b", "keep": "ok", "changes": "new,gone"}, "add http_error"),
        ({"db": "a", "text": "none"}, "takes no text="),
        ({"db": "a", "retry": "failed"}, "Say which URLs"),
    ],
)
def test_wrong_arguments_name_their_cause(given, cause):
    with pytest.raises(UserError, match=cause):
        parse_arguments(given)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("a.txt -O b.csv", ["-a", "urls=a.txt", "-O", "b.csv"]),
        ("-O b.csv --nolog a.test b.test", ["-a", "urls=a.test\nb.test", "-O", "b.csv", "--nolog"]),
        ("- -o -:csv", ["-a", "urls=-", "-o", "-:csv"]),
        ("-adb=x --set=A=1", ["-adb=x", "--set=A=1"]),
    ],
)
def test_short_forms(short, full):
    assert expand(short.split(), {"crawl"}) == ["crawl", "titles", *full]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"urls": "missing.txt"}, "missing.txt"),
        ({"urls": ["# nothing"]}, "empty"),
        ({"urls": ["a.test"], "txt": "all"}, "text="),
        ({"urls": ["a.test"], "settings": ["DOWNLOAD_TIMEOUT=soon"]}, "takes a number"),
        ({"urls": ["a.test"], "settings": ["FEEDS=out.csv"]}, "takes JSON"),
        ({"urls": ["a.test"], "settings": ['FEEDS={"a.csv": "csv"}']}, "takes options"),
        ({"urls": ["a.test"], "settings": ['ITEM_PIPELINES={"a.B": "x"}']}, "takes a number"),
        ({"urls": ["a.test"], "settings": ["LOG_FILE=out.jsonl"]}, "a file of its own"),
        ({"urls": ["a.test"], "settings": ["LOG_FILE=."]}, "Is a directory"),
        ({"urls": ["a.test"], "settings": ["LOG_FORMAT=%(oops"]}, "Invalid format"),
        ({"urls": "out.jsonl"}, "also the list"),
        ({"urls_from": "http://nowhere.test/list"}, "no site has this name"),
        ({"urls": ["a.test"], "output": ("-O", "out.jsonl", "-O", "urls.txt/x.csv")}, "x.csv"),
        ({"urls": ["a.test"], "output": ("-O", "out.doc")}, "format"),
    ],
)
def test_bad_input_stops_in_one_sentence_and_overwrites_nothing(crawl, options, cause):
    (crawl.folder / "out.jsonl").write_text("precious")
    assert cause in crawl.refusal(**options)
    assert (crawl.folder / "out.jsonl").read_text() == "precious"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.txt new.csv", "named with -O"),
        ("https://a.test new.xlsx", "named with -O"),
        ("a.txt earlier.csv", "named with -O"),
        ("a.txt earlier.xlsx", "named with -O"),
        ("a.txt https://a.test", "not a mix"),
        ("a.txt -", "not a mix"),
        ("a.txt follow=site", "follow= needs -a"),
        ("urls_from=https://a.test/?a=b", "urls_from= needs -a"),
        ("a.txt DOWNLOAD_DELAY=1", "needs -s"),
        ("a.test/?a=b b.test?c=d", None),
        ("a.txt b.csv", None),
        ("a.txt earlier.csv -O new.csv", None),
        ("a.test b.test/index.html", None),
    ],
)
def test_several_lists_are_told_from_a_forgotten_option(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.txt": "a.test", "b.csv": "url", "earlier.csv": ",".join(FIELDS)}.items():
        Path(name).write_text(text)
    with xlsxwriter.Workbook("earlier.xlsx") as book:
        book.add_worksheet().write_row(0, 0, FIELDS)
    if cause:
        with pytest.raises(SystemExit, match=cause):
            expand(words.split(), set())
    else:
        assert expand(words.split(), set())[3] == "urls=" + "\n".join(words.split()[:2])


def test_several_lists_in_one_run(serve, crawl):
    site = serve(named_by_path)
    (crawl.folder / "a.txt").write_text(f"{site.url}/a")
    (crawl.folder / "b b.csv").write_text(table := f"url,id\n{site.url}/b,7")
    result = crawl("b b.csv", "-a", "urls=a.txt")
    assert (result.column("title"), result.column("id")) == (["/a", "/b"], ["", "7"])
    assert "also the list" in crawl.refusal("a.txt\nb b.csv", output=("-O", "b b.csv"))
    assert (crawl.folder / "b b.csv").read_text() == table


def test_rows_of_several_lists_stay_file_by_file(serve, crawl):
    site = serve(named_by_path)
    for name in "za":
        (crawl.folder / f"{name}.txt").write_text(f"{site.url}/{name}1\n{site.url}/{name}2")
    files = [crawl.folder / "z.txt", crawl.folder / "a.txt"]
    expected = [(f"{name}.txt", f"/{name}{line}") for name in "za" for line in (1, 2)]
    outputs = ("-O", "out.csv", "-O", "out.xlsx")
    crawl("\n".join(map(str, files)), *outputs, fields="list_file,title")
    for rows in (
        read(crawl.folder / "out.csv"),
        read(crawl.folder / "out.xlsx"),
        titlespider.crawl(files),
    ):
        assert [(row["list_file"], row["title"]) for row in rows] == expected


def test_a_repeated_argument_adds_up(serve, crawl):
    links = "".join(f'<a href="/{name}"></a>' for name in "abc")
    body = f"<title>Home</title><p>One<p id=x>Two<p id=y>Three{links}"
    site = serve({"/": reply(body), "*": named_by_path})
    repeated = ["add=words", "add=hops", "drop=#x", "drop=#y", "exclude=/a$", "exclude=/b$"]
    rows = crawl([site.url], *(f"-a{each}" for each in repeated), follow="site").rows
    found = [(row["title"], row["hops"]) for row in rows]
    assert found == [("Home", 0), ("/c", 0)] and (rows[0]["text"], rows[0]["words"]) == ("One", 1)
    assert "exclude= is empty" in crawl.refusal([site.url], "-aexclude=", exclude="a")
    assert "no option --follow; arguments" in crawl.refusal([site.url], "--follow=site")


def test_a_component_that_is_not_found_names_the_fix(crawl):
    setting = 'ITEM_PIPELINES={"mine.AddLength": 300}'
    assert "name its folder in PYTHONPATH" in crawl.refusal(["x"], settings=[setting])


def test_help_may_follow_a_list(capsys):
    with pytest.raises(SystemExit) as stop:
        expand(["links.txt", "--help", "-a", "text=main"], set())
    assert not stop.value.code and capsys.readouterr().out == USAGE


def test_help_has_every_argument_and_outcome_on_a_screen():
    missing = [name for name in _PARSERS if f"{name}=" not in USAGE]
    assert not missing and all(outcome in USAGE for outcome in Outcome)
    assert len(USAGE.splitlines()) <= 30 and max(map(len, USAGE.splitlines())) < 100


def test_interrupt_while_the_list_is_typed(crawl):
    process = crawl.start("-", "-L", "INFO")
    while "Spider opened" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 1
    assert "Fatal" not in crawl.finish(process).stderr


def test_default_output_is_a_new_file_that_the_summary_names(serve, crawl):
    site = serve({"/gone": reply(status=404), "*": named_by_path})
    result = crawl(f"{site.url}/a {site.url}/gone", output=(), keep="ok", text="none")
    (path,) = crawl.folder.glob("titles-*.jsonl")
    assert [(row["title"], row["text"]) for row in read_rows(path)] == [("/a", None)]
    assert str(path) in result.stderr and "1 ok, 1 http_error" in result.stderr


def test_table_from_standard_input_comes_back_in_order(serve, crawl):
    site = serve({"/slow": after(0.3, page("Slow")), "*": page("=Fast")})
    table = f"id;link;title\n007;{site.url}/slow;x\n008;;y\n009;{site.url}/fast;z\n"
    settings = ["FEED_EXPORT_FIELDS=line,title,id,list_title"]
    result = crawl("-", stdin=table, output=("-o", "-:csv"), settings=settings)
    lines = result.stdout.lstrip("\ufeff").splitlines()
    assert lines == ["line,title,id,list_title", "2,Slow,007,x", "3,,008,y", "4,'=Fast,009,z"]


def test_remote_sitemap_index(serve, crawl):
    site = serve({"*": named_by_path})
    listed = "".join(f"<url><loc>{url}</loc></url>" for url in site.urls(2))
    site.routes["/part"] = reply(f"<urlset>{listed}</urlset>", kind="application/xml")
    index = f"<sitemapindex><sitemap><loc>{site.url}/part</loc></sitemap></sitemapindex>"
    site.routes["/index"] = reply(index, kind="text/xml")
    assert crawl(urls_from=f"{site.url}/index").column("title") == ["/0", "/1"]


def test_folder_of_saved_pages(crawl):
    folder = crawl.folder / "saved"
    folder.mkdir()
    (folder / "a.htm").write_bytes("<meta charset=gbk><title>港口</title>".encode("gbk"))
    (folder / "b.html").write_text('<meta http-equiv=refresh content="0;url=http://a.test"><h1>B')
    (folder / "c.html").write_bytes(b"%PDF-1.5")
    result = crawl("saved")
    assert result.column("title") == ["港口", "B", None]
    assert result.column("outcome") == ["ok", "ok", "not_html"]


def test_forced_encoding(serve, crawl):
    site = serve(reply("<title>Ёж</title>".encode("cp866")))
    (row,) = crawl(site.url, encoding="cp866").rows
    assert (row["title"], row["encoding_source"]) == ("Ёж", "forced")


def test_titles_alone_stop_the_download(serve, crawl):
    filler = b"<p>" + b"words " * 2000
    early = serve(endless(reply("<title>Early</title><body>", length=False), filler))
    late = serve(reply(filler * 40 + b"<title>Late</title>"))
    result = crawl([early.url, late.url], text="none", fields="line,title,notes")
    assert result.column("title") == ["Early", "Late"]
    assert result.column("notes") == [[], []]
    assert early.bytes_sent < 500_000


def test_log_and_summary_drop_what_steers_a_terminal_and_keep_joiners():
    text = "\x1b[2J\x9b\u202eمی\u200cخواهم\nnext"
    assert printable(text) == " [2J  می\u200cخواهم next"
    logged = MaskingFormatter(Settings()).format(logging.makeLogRecord({"msg": text}))
    assert logged.endswith(":  [2J  می\u200cخواهم\nnext")


def on_a_terminal(crawl, stream, *args, **options):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    process = crawl.start(*args, popen={stream: theirs}, **options)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while data := terminal.read(4096):
            shown += data
    assert crawl.finish(process).status == 0
    return shown


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_rows_on_a_terminal_cannot_steer_it(serve, crawl, unbuffered):
    (crawl.folder / "list.csv").write_text(f"url,memo\n{serve(page('A')).url},a\x1b[2Jb\n")
    options = {"output": ("-o", "-:csv"), "env": {"PYTHONUNBUFFERED": unbuffered}}
    assert b",a [2Jb" in on_a_terminal(crawl, "stdout", "list.csv", **options)


def test_terminal_gets_a_bar_and_the_first_rows(serve, crawl):
    site = serve(after(0.7, page("Harbour\x1b[2J news")))
    shown = on_a_terminal(crawl, "stderr", [site.url, "bad\x1b[2Jline"], output=())
    assert b" URLs/s" in shown and b"Harbour[2J news" in shown and b"invalid_url: " in shown
    assert b"\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("sign", "workers"), [(signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGHUP, 2)]
)
def test_interrupt_is_prompt_non_zero_and_keeps_whole_rows(serve, crawl, sign, workers):
    quick, stuck = serve(named_by_path), serve(silence)
    process = crawl.start(
        [*quick.urls(3), stuck.url], settings=["DOWNLOAD_TIMEOUT=600"], workers=workers
    )
    output = crawl.folder / "out.jsonl"
    wait_until(lambda: stuck.pages and output.exists() and output.read_text().count("\n") == 3)
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
    assert not [c for each in family for c in each.net_connections() if c.status == "LISTEN"]
    process.send_signal(sign)
    result = crawl.finish(process)
    assert (result.status, result.column("line")) == (1, [1, 2, 3])
    assert "3 of 4 URLs" in result.stderr and "Traceback" not in result.stderr
    assert not any(each.is_running() for each in family)


def test_under_nohup_a_hangup_changes_nothing(serve, crawl):
    site = serve(after(0.5, page("A")))
    process = crawl.start(
        site.url, popen={"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    )
    wait_until(lambda: site.pages)
    process.send_signal(signal.SIGHUP)
    assert crawl.finish(process).status == 0


def test_closing_the_terminal_finishes_the_outputs(serve, crawl):
    quick, stuck = serve(named_by_path), serve(silence)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    output = ("-O", "out.jsonl", "-O", "out.json")
    process = crawl.start([quick.url, stuck.url], output=output, popen={"stderr": theirs})
    rows = crawl.folder / "out.jsonl"
    wait_until(lambda: stuck.pages and rows.exists() and rows.read_text())
    os.close(theirs)
    os.close(ours)
    process.send_signal(signal.SIGHUP)
    assert crawl.finish(process).status != 0
    assert [row["title"] for row in json.loads((crawl.folder / "out.json").read_text())] == ["/"]


def interrupt(process, presses):
    for _ in range(presses):
        process.send_signal(signal.SIGINT)
        assert "Received SIGINT" in process.stderr.readline()


class SlowWorkbook:
    """An extension that gives the test time to press Ctrl-C while a workbook is written."""

    def __init__(self):
        async def slowly(*args):
            Path("writing").touch()
            while not Path("go on").exists():
                await asyncio.sleep(0.02)
            await write_sheet(*args)

        write_sheet, XlsxExporter._write_sheet = XlsxExporter._write_sheet, slowly


@pytest.mark.parametrize("presses", [1, 3])
def test_interrupt_while_a_workbook_is_written(serve, crawl, presses):
    site = serve(named_by_path)
    options = {"db": "crawl.sqlite", "output": ("-O", "out.xlsx", "-O", "out.jsonl")}
    slow = json.dumps({f"{__name__}.SlowWorkbook": 0})
    process = crawl.start(site.urls(3), settings=[f"EXTENSIONS={slow}"], **options)
    wait_until((crawl.folder / "writing").exists)
    interrupt(process, presses)
    if presses == 1:
        (crawl.folder / "go on").touch()
    result = crawl.finish(process)
    assert "Traceback" not in result.stderr and len(result.rows) == 3
    if presses == 3:
        assert result.status == 1 and "Stopped before out.xlsx was written" in result.stderr
        assert not (crawl.folder / "out.xlsx").exists()
        result = crawl(site.urls(3), **options)
    assert (result.status, len(read(crawl.folder / "out.xlsx")), len(site.pages)) == (0, 3, 3)


class EndlessUpload:
    async def close_spider(self):
        Path("uploading").touch()
        await asyncio.sleep(60)


def test_a_forced_stop_after_the_last_row_is_a_failure(serve, crawl):
    pipelines = json.dumps({f"{__name__}.EndlessUpload": 300})
    process = crawl.start(serve(page("A")).url, settings=[f"ITEM_PIPELINES={pipelines}"])
    wait_until((crawl.folder / "uploading").exists)
    interrupt(process, 3)
    result = crawl.finish(process)
    assert result.status == 1 and "before its outputs were finished" in result.stderr


def test_full_disk_fails_the_run_and_keeps_whole_rows(serve, crawl):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    site = serve(page("Title", "word " * 500))
    result = crawl.attempt(site.urls(30), popen={"preexec_fn": small_disk})
    assert result.status == 1 and "Traceback" not in result.stderr
    assert 0 < len(result.rows) < 30
