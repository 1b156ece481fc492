"""Challenges, refusals and consent pages, and the ordinary pages that resemble them."""

import pytest

from tests.page.served import MENU, STORY, arrive, framed_by_site
from titlespider import read_page
from titlespider.items import TextMode
from titlespider.page import challenge_detail

ARTICLE = "<p>Bot protection is a trade between friction and abuse.</p>" * 60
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


@pytest.mark.parametrize(
    "html",
    [
        "<title>Mill Gazette | Are you a robot?</title><p>Press the button.",
        "<title>Mill Gazette: are you a robot?</title><p>Press the button.",
        "<title>Checking your browser before accessing mill.example</title>",
        "<title>Mill Gazette</title><h1>Please verify you are a human</h1>",
        "<title>mill.example</title><p>Verifying you are human. This may take a few seconds.",
        "<title>Security Check - Mill Gazette</title><div class=g-recaptcha></div>",
        "<title>Captcha</title><form action=/captcha><img src=/c.png><input name=answer></form>",
        "<title>Robot or human?</title><p>Activate and hold the button. Thank you!",
        framed_by_site("Mill Gazette", "<h1>Are you a robot?</h1><div class=h-captcha></div>"),
        "<title>Mill - Are you a robot?</title><h2>We noticed unusual activity</h2><p>To continue, "
        "tick the box." + "<p>Our terms of service explain why this happens, and whom to ask." * 6,
        "<title>Einen Moment bitte</title><p>Bestätigen Sie, dass Sie ein Mensch sind.",
        "<title>Вы не робот?</title><p>Нажмите, чтобы продолжить",
        "<title>安全验证</title><p>请完成安全验证后继续访问",
        "<title>Le Moulin</title><h1>Êtes-vous un robot ?</h1>",
        "<title>水車新聞</title><p>続行するには、ロボットではないことを確認してください。",
        "<title>Request Rejected</title>The requested URL was rejected. Ask your administrator.",
        "<title>Mill</title><h1>Sorry, you have been blocked</h1><p>Ray ID: 7d1",
        "<title>Access Denied | Mill</title><p>Your IP address has been blocked.",
        "<title>Blocked</title><p>This request was blocked by our security service.",
        "<title>403</title><h1>Web Page Blocked!</h1><p>Client IP: 192.0.2.1 Attack ID: 20000051",
        "<title>Blocked</title><p>Your request has been blocked.",
        "<title>Just a moment... | Mill</title><p>Enable JavaScript and cookies to continue",
        "<title>Zugriff verweigert</title><p>Die Firewall hat Ihre Anfrage blockiert.",
        "<script src='/_Incapsula_Resource?SWJIYLWA=1'></script><body></body>",
    ],
)
def test_walls_by_their_own_words(html):
    page = arrive(html)
    assert (page.outcome, page.title, page.notes) == ("blocked", None, [])
    assert challenge_detail(403, {}.get, html.encode()) == page.detail


@pytest.mark.parametrize(
    "html",
    [
        framed_by_site("Are you a robot? | Mill Gazette", f"<h1>Are you a robot?</h1>{STORY}"),
        framed_by_site("Access denied - Mill", f"<h1>Access denied</h1>{STORY}<p>Mind the IP."),
        framed_by_site("How to fix Request Rejected", "<p>Ask for the support ID."),
        "<title>Contact</title><form><textarea></textarea>Verify you are human<div id=captcha>",
        "<title>Shop</title><script src='/_Incapsula_Resource?SWJIYLWA=1'></script><p>Flour",
        "<title>Shop</title><link rel=preconnect href=https://ct.captcha-delivery.com><p>Flour",
        "<title>403 Forbidden</title><h1>Forbidden</h1><p>You may not access this resource.",
        "<title>Insurance</title><p>We alert you to suspicious activity.",
        "<title>Please wait</title><p>We are down for maintenance.",
    ],
)
def test_pages_that_only_mention_a_wall(html):
    assert arrive(html).outcome == "ok"
    assert challenge_detail(403, {}.get, html.encode()) is None


def test_a_rate_limit_is_left_to_be_retried():
    body = b"<title>Access denied</title><p>Too many requests from your IP."
    assert challenge_detail(429, {}.get, body) is None
    assert "refuses" in challenge_detail(403, {}.get, body)


def test_a_refusal_is_read_in_its_own_encoding():
    body = "<title>Доступ запрещён</title><p>Ваш IP в чёрном списке.".encode("cp1251")
    assert challenge_detail(403, {"content-type": "text/html; charset=cp1251"}.get, body)


BUTTONS = "<button>Reject all</button><button>Accept all</button>"
BANNER = f"<div><h2>We value your privacy</h2><p>We use cookies to count visits.{BUTTONS}</div>"
PURPOSES = "<p>We and our partners store cookies and process personal data for ads." * 40


@pytest.mark.parametrize(
    ("html", "final"),
    [
        (f"<title>Before you continue to Mill</title><p>We use cookies.{BUTTONS}", "/story"),
        (f"<title>Mill</title>{PURPOSES}{BUTTONS}", "//consent.mill.example/ml?continue=/story"),
        ("<title>Mill Privacy Gate</title><script src=/g.js></script>", "/consent?back=/story"),
        ("<title>Mühle</title><p>Mit Tracking lesen<a href=/ja>Zustimmen</a>", "/zustimmung"),
        ("<title>Avant de continuer</title>Des cookies<input type=submit value=Accepter>", "/c"),
        (f"<title>Mill</title>{BANNER}", "/story"),
    ],
)
def test_consent_walls(html, final):
    page = arrive(html, "/story", final)
    assert page.outcome == "blocked"
    assert "consent" in page.detail


@pytest.mark.parametrize(
    ("html", "asked", "final"),
    [
        (framed_by_site("Flour", f"{BANNER}<h1>Flour</h1>{STORY}"), "/old", "/flour"),
        (f"<title>Flour</title>{BANNER}<h1>Flour</h1><p>Sold out.", "/old", "/flour"),
        (f"<title>面粉</title>{BANNER}<p>水车每分钟转九圈，石磨每小时磨一袋黑麦。", "/a", "/b"),
        (f"<title>Photo</title>{MENU}<img src=wheel.jpg>{BANNER}", "/old", "/photo"),
        (f"<title>App</title><div id=root></div>{BANNER}<script src=a.js></script>", "/a", "/b"),
        (f"<title>Cookie policy</title><h1>Cookie policy</h1>{PURPOSES}{BUTTONS}", "/a", "/b"),
        (framed_by_site("Consent", f"<h1>Consent</h1>{STORY * 6}{BANNER}"), "/old", "/consent"),
        (framed_by_site("Consent", f"<h1>Consent</h1>{STORY}{BANNER}"), "/old", "/law/consent"),
        (framed_by_site("Before you continue", f"<h1>Pack</h1>{STORY}{BANNER}"), "/a", "/a"),
    ],
)
def test_a_consent_banner_is_no_wall(html, asked, final):
    assert arrive(html, asked, final).outcome == "ok"
