"""One crawl of many kinds of page, with render=auto."""

import select
import socket
from base64 import b64encode
from types import SimpleNamespace

import pytest

from tests.crawl.sites import after, page, redirect, reply
from tests.render.pages import data, script, shell, shell_html

SIZE_LIMIT = 100_000
OPEN = {"Access_Control_Allow_Origin": "*"}


def echo(name, **options):
    return lambda request: data(request.headers[name] or "none", **options)


def ways_out(address, port):
    """Every kind of connection that is no request of the page's own tab."""
    at = f"{address}:{port}"
    markup = f"""<link rel=preconnect href=http://{at}><link rel=dns-prefetch href=http://{at}>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["http://{at}/"]}}]}}</script>
        <iframe src=http://{at}/ hidden></iframe><img src=/picture><link rel=icon href=/picture>
        <video src=/picture></video><link rel=prefetch href=/picture>
        <style>@font-face {{ font-family: f; src: url(/picture) }} p {{ font-family: f }}</style>"""
    code = f"""
        new WebSocket('ws://{at}/'); new EventSource('http://{at}/'); open('http://{at}/');
        navigator.sendBeacon('http://{at}/'); navigator.serviceWorker?.register('/picture');
        window.WebTransport && new WebTransport('https://{at}/').ready.catch(() => 0);
        const urls = ['stun:{at}', 'turn:{at}', 'turn:{at}?transport=tcp'];
        const iceServers = [{{urls, username: 'a', credential: 'b'}}];
        const peer = new RTCPeerConnection({{iceServers}});
        peer.createDataChannel('c'); await peer.setLocalDescription();
        const file = await get('file://{__file__}');
        setTimeout(() => show(file), 700);"""
    return shell(code, markup)


@pytest.fixture(scope="module")
def crawled(browser, crawl_module, serve_module):
    private = serve_module(data("private", **OPEN))
    other = serve_module(
        {"/open": echo("Authorization", **OPEN), "/shut": data("shut"), "/end": page("The end")},
        public=True,
    )
    public = serve_module(
        {
            "/guard": shell(f"show([await get('{private.url}/'), await get('{other.url}/hop')])"),
            "/inward": shell(f"location = ['{private.url}', 'page'].join('/')"),
        },
        public=True,
    )
    other.routes["/hop"] = redirect(private.url, **OPEN)
    tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(tcp.getsockname())
    go = "const to = (url) => setTimeout(() => location.assign(url.trim()));"
    state = """show([document.cookie, localStorage.a, window.name, await get('/cookie')]);
        document.cookie = 'a=1'; localStorage.a = window.name = 'left'"""
    site = serve_module(
        {
            "/robots.txt": data("User-agent: *\nDisallow: /denied"),
            "/plain": page("Plain", "Served whole.<script>document.title = 'Run'</script>"),
            "/data": shell("import {word} from '/moved.js'; show(word + await get('/slow'))"),
            "/moved.js": redirect("/lib/main.js"),
            "/lib/main.js": script("export {word} from './word.js'"),
            "/lib/word.js": script("export const word = 'Slow '"),
            "/slow": after(0.8, data("café")),
            "/timer": shell("show('First'); setTimeout(() => show('Second'), 1200)"),
            "/shadow": shell(
                "root.attachShadow({mode: 'closed'}).innerHTML = `<p>${location.hash} \\ud800`"
            ),
            "/legacy": reply(
                shell_html(markup="<script src=/legacy.js></script>").encode(),
                kind="text/html; charset=windows-1251",
            ),
            "/legacy.js": script("show('Привет')".encode("cp1251")),
            "/gate": redirect("/secrets", Set_Cookie="gate=1"),
            "/secrets": shell(
                f"""document.cookie = 'made=3';
                show([await get('/login', {{method: 'POST', body: 'x'}}), await get('/cookie'),
                await get('{other.url}/open'), await get('{other.url}/shut')].join('|'))""",
                Set_Cookie="page=2",
            ),
            "/login": echo("Authorization"),
            "/cookie": echo("Cookie"),
            "/state": shell(state, "<script src=/shared.js></script>"),
            "/shared.js": script("0"),
            "/many": shell(
                "show(await Promise.all([...'012345678'].map((n) => get(`/part?${n}`))))"
            ),
            "/part": after(0.1, data("p")),
            "/lacking": shell("show([await get('/denied'), await get('/big')])"),
            "/big": data("x" * 2 * SIZE_LIMIT),
            "/leaves": shell(f"{go} to('/hop')"),
            "/hop": redirect(f"{other.url}/end", 301),
            "/to-denied": shell(f"{go} to('/denied')"),
            "/to-missing": shell(f"{go} to('/missing')"),
            "/routed": shell("history.replaceState(0, '', '/elsewhere'); show('Routed')"),
            "/a|b": shell("if (name) show('Again'); else { name = 'seen'; location.reload() }"),
            "/saves": shell(
                "show('Saved'); link.click()", "<a id=link href=/picture download></a>"
            ),
            "/ways-out": ways_out(*tcp.getsockname()),
            "/dialog": shell("alert('Hello'); show('After')"),
            "/crashes": shell("const all = []; for (;;) all.push(new Array(1e7).fill(0.5))"),
            "/grows": shell(f"show('word '.repeat({SIZE_LIMIT}))"),
            "/challenge": shell("get('/solved')", cf_mitigated="challenge", status=403),
        }
    )
    paths = """plain data timer shadow#/route legacy state many lacking leaves to-denied to-missing
        routed a|b#c saves ways-out dialog crashes grows challenge state?again""".split()  # noqa: SIM905
    urls = {path: f"{site.url}/{path}" for path in paths}
    urls |= {path: f"{public.url}/{path}" for path in ("guard", "inward")}
    urls["secrets"] = f"{site.url}/gate".replace("//", "//me:word@")
    settings = [f"DOWNLOAD_MAXSIZE={SIZE_LIMIT}", "TITLESPIDER_BROWSER_TABS=8"]
    with tcp, udp:
        result = crawl_module(
            list(urls.values()), render="auto", add="redirect_statuses", settings=settings
        )
        reached = select.select([tcp, udp], [], [], 0)[0]
    rows = dict(zip(urls, result.rows, strict=True))
    return SimpleNamespace(rows=rows, site=site, other=other, private=private, reached=reached)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("data", "Slow café"),
        ("timer", "Second"),
        ("shadow#/route", "#/route \ufffd"),
        ("legacy", "Привет"),
        ("a|b#c", "Again"),
        ("saves", "Saved"),
        ("many", "p,p,p,p,p,p,p,p,p"),
    ],
)
def test_a_shell_is_read_once_its_scripts_are_done(crawled, name, text):
    row = crawled.rows[name]
    assert (row["outcome"], row["text"], row["notes"]) == ("ok", text, ["rendered"])
    assert not row["redirects"]


def test_a_rendered_row_has_the_scripts_title_and_the_servers_encoding(crawled):
    row = crawled.rows["legacy"]
    assert (row["title"], row["encoding"].lower()) == ("Shown", "windows-1251")


def test_a_plain_page_is_not_rendered(crawled):
    assert (crawled.rows["plain"]["title"], crawled.rows["plain"]["notes"]) == ("Plain", [])


@pytest.mark.parametrize("name", ["dialog", "crashes", "grows"])
def test_a_page_that_fails_keeps_its_plain_row(crawled, name):
    row = crawled.rows[name]
    assert (row["outcome"], row["title"], row["notes"]) == ("ok", "App", ["needs_javascript"])


def test_a_challenge_is_never_run(crawled):
    assert crawled.rows["challenge"]["outcome"] == "blocked"
    assert "/solved" not in crawled.site.hits


def test_robots_txt_and_the_size_limit_hold_and_the_row_says_so(crawled):
    row = crawled.rows["lacking"]
    assert (row["text"], row["notes"]) == ("refused,refused", ["truncated", "rendered"])
    assert "/denied" not in crawled.site.hits


def test_the_host_limit_holds(crawled):
    assert crawled.site.most_at_once <= 4


def test_a_page_and_a_shared_script_are_fetched_once(crawled):
    assert crawled.site.hits["/data"] == crawled.site.hits["/shared.js"] == 1


def test_a_public_page_cannot_reach_a_private_address(crawled):
    assert crawled.rows["guard"]["text"] == "refused,refused"
    assert crawled.rows["inward"]["outcome"] == "private_address"
    assert not crawled.private.seen


def test_secrets_stay_on_their_origin_and_cors_holds(crawled):
    login, cookies, elsewhere, without_cors = crawled.rows["secrets"]["text"].split("|")
    assert login == f"Basic {b64encode(b'me:word').decode()}"
    assert sorted(cookies.split("; ")) == ["gate=1", "made=3", "page=2"]
    assert (elsewhere, without_cors) == ("none", "refused")


def test_no_state_passes_between_pages(crawled):
    assert crawled.rows["state"]["text"] == crawled.rows["state?again"]["text"] == ",,,none"


def test_the_browser_has_no_way_out(crawled):
    assert crawled.rows["ways-out"]["text"] == "refused"
    assert not crawled.reached
    assert "/picture" not in crawled.site.hits


def test_the_row_says_where_a_script_led(crawled):
    row, site = crawled.rows["leaves"], crawled.site.url
    assert (row["title"], row["final_url"]) == ("The end", f"{crawled.other.url}/end")
    assert row["redirects"] == [f"{site}/leaves", f"{site}/hop"]
    assert row["redirect_statuses"] == [200, 301]
    row = crawled.rows["routed"]
    assert (row["final_url"], row["redirect_statuses"]) == (f"{site}/elsewhere", [200])


def test_a_script_that_leads_to_no_page_gives_that_failure(crawled):
    assert crawled.rows["to-denied"]["outcome"] == "robots_denied"
    row = crawled.rows["to-missing"]
    assert (row["outcome"], row["status"]) == ("http_error", 404)
