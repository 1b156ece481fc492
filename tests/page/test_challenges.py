"""Bot challenges and script shells, and the ordinary pages that resemble them."""

import pytest

from titlespider import read_page
from titlespider.items import TextMode
from titlespider.page import challenge_detail

ARTICLE = "<p>Bot protection is a trade between friction and abuse.</p>" * 60
SCRIPT = "<script src=/bundle.js></script>"
CHALLENGES = {
    "Cloudflare": "<title>Un instant…</title><script>window._cf_chl_opt={}</script>",
    "Akamai": "<TITLE>Access Denied</TITLE><H1>Access Denied</H1>Reference&#32;&#35;18&#46;2f",
    "DataDome": "<title>shop.example</title><script src='//ct.captcha-delivery.com/c.js'></script>",
    "PerimeterX": '<title>Access to this page has been denied</title><div id="px-captcha">',
    "Imperva": "<iframe src='/_Incapsula_Resource?CWUDNSAI=9'></iframe>",
    "AWS WAF": "<script>window.gokuProps = {}</script>",
    "Anubis": '<script id="anubis_challenge" type="application/json">{}</script>',
    "Sucuri": "<script>var sucuri_cloudproxy_js=''</script>",
    "DDoS-Guard": "<title>DDoS-Guard</title>",
    "Vercel": "<title>Vercel Security Checkpoint</title>",
    "browser": "<title>One moment, please...</title><p>Your request is being verified",
}


@pytest.mark.parametrize(("named", "html"), CHALLENGES.items())
def test_a_challenge_is_named_at_any_status_and_in_any_mode(named, html):
    detail = challenge_detail(403, {}.get, html.encode())
    assert named in detail
    for mode in TextMode:
        page = read_page(html.encode(), "text/html", text=mode)
        assert (page.outcome, page.detail, page.title, page.text) == ("blocked", detail, None, None)


@pytest.mark.parametrize(
    ("status", "headers", "blocked"),
    [
        (200, {"cf-mitigated": "challenge"}, True),
        (202, {"x-amzn-waf-action": "challenge"}, True),
        (405, {"x-amzn-waf-action": "captcha"}, True),
        (403, {"x-datadome": "protected"}, True),
        (200, {"x-datadome": "protected"}, False),
        (404, {"x-datadome": "protected"}, False),
        (403, {"server": "cloudflare"}, False),
    ],
)
def test_headers(status, headers, blocked):
    assert bool(challenge_detail(status, headers.get, b"")) == blocked


@pytest.mark.parametrize(
    "html",
    [
        "<title>Access denied</title><p>Only members may read this.",
        "<title>Just a moment</title><p>A poem.",
        "<title>T</title><script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>Hi",
        "<title>Contact</title><div class=g-recaptcha></div>Prove that you are not a robot",
    ],
)
def test_look_alikes_are_not_challenges(html):
    assert read_page(html.encode()).outcome == "ok"
    assert challenge_detail(403, {}.get, html.encode()) is None


def test_an_article_may_quote_a_challenge():
    assert read_page((CHALLENGES["Cloudflare"] + ARTICLE).encode()).outcome == "ok"


@pytest.mark.parametrize("mode", TextMode)
@pytest.mark.parametrize(
    ("html", "is_shell"),
    [
        (f"<div id=app></div>{SCRIPT}", True),
        (f"<app-root>Loading…</app-root>{SCRIPT}", True),
        (f"<body><noscript>This site needs JavaScript.</noscript>{SCRIPT}", True),
        (f"<body>{SCRIPT}", True),
        ("<div id=app></div>", False),
        (f"<div id=app>Closed today</div>{SCRIPT}", False),
        (f"<p>I teach JavaScript.{SCRIPT}", False),
        (f"<img src=poster.jpg>{SCRIPT}", False),
        (f"<iframe src=/map></iframe>{SCRIPT}", False),
        (f"{SCRIPT}<frameset><frame src=a></frameset>", False),
        (f"<body><noscript>Turn on JavaScript</noscript>{ARTICLE}{SCRIPT}", False),
    ],
)
def test_script_shells(html, is_shell, mode):
    page = read_page(html.encode(), "text/html", text=mode)
    assert page.notes == ["needs_javascript"] * is_shell
