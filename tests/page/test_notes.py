"""The notes for a page that is not the one asked for, and the real pages that resemble them."""

import random

import pytest

from tests.page.served import FOOTER, MENU, STORY, arrive, framed_by_site
from titlespider.items import TextMode
from titlespider.page import PageOptions
from titlespider.page.diagnosis import marks
from titlespider.page.diagnosis.marks import table

SCRIPT = "<script src=/bundle.js></script>"
BIG_MENU = "<div>" + "<a href=/c>Wholemeal and stoneground flour</a>" * 400 + "</div>"
TEASERS = f"<p>…<h2>Most read</h2>{STORY * 6}"
PASSWORD = "<form><input name=user><input type=password name=word><button>Go</button></form>"

# A missing page, a domain for sale, a challenge and a sign-in form.
LANGUAGES = """
en|Oops! That page can’t be found.|This domain may be for sale|Verify you are human|Log in
es|Página no encontrada|Este dominio está a la venta|¿Eres un robot?|Iniciar sesión
de|Die Seite wurde nicht gefunden|Diese Domain steht zum Verkauf|Sind Sie ein Mensch?|Anmelden
ja|お探しのページは見つかりませんでした|このドメインは販売中です|あなたはロボットですか？|ログイン
fr|Cette page n’existe pas|Ce nom de domaine est à vendre|Êtes-vous un humain ?|Se connecter
pt|Página não encontrada|Este domínio está à venda|Você é um robô?|Entrar
ru|Страница не найдена|Этот домен продаётся|Вы не робот?|Вход
it|Pagina non trovata|Questo dominio è in vendita|Sei un robot?|Accedi
nl|Pagina niet gevonden|Deze domeinnaam is te koop|Ben je een robot?|Inloggen
pl|Nie znaleziono strony|Ta domena jest na sprzedaż|Czy jesteś robotem?|Zaloguj się
tr|SAYFA BULUNAMADI|Bu alan adı satılıktır|İnsan mısınız?|Giriş Yap
zh|抱歉，您访问的页面不存在|该域名正在出售|人机验证|用户登录
fa|صفحه مورد نظر یافت نشد|این دامنه برای فروش است|آیا شما ربات هستید؟|ورود
vi|Không tìm thấy trang|Tên miền này đang được rao bán|Bạn có phải là robot?|Đăng nhập
id|Halaman tidak ditemukan|Domain ini dijual|Apakah Anda manusia?|Masuk
cs|Stránka nebyla nalezena|Tato doména je na prodej|Jste člověk?|Přihlášení
ko|페이지를 찾을 수 없습니다|이 도메인은 판매 중입니다|사람인지 확인하십시오|로그인
uk|Сторінку не знайдено|Цей домен продається|Підтвердьте, що ви людина|Увійти
hu|Az oldal nem található|Ez a domain eladó|Ön robot?|Bejelentkezés
ar|الصفحة غير موجودة|هذا النطاق معروض للبيع|هل أنت روبوت؟|تسجيل الدخول
sv|Sidan kunde inte hittas|Denna domän är till salu|Är du en robot?|Logga in
ro|Pagina nu a fost găsită|Acest domeniu este de vânzare|Ești un robot?|Autentificare
el|Η σελίδα δεν βρέθηκε|Το domain πωλείται|Είστε ρομπότ;|Σύνδεση
da|Siden blev ikke fundet|Dette domæne er til salg|Er du en robot?|Log ind
fi|Sivua ei löytynyt|Tämä verkkotunnus on myytävänä|Oletko robotti?|Kirjaudu
he|הדף לא נמצא|דומיין זה למכירה|האם אתה רובוט?|התחברות
th|ไม่พบหน้าที่คุณต้องการ|โดเมนนี้มีไว้ขาย|ยืนยันว่าคุณเป็นมนุษย์|เข้าสู่ระบบ
hi|पेज नहीं मिला|यह डोमेन बिक्री के लिए है|क्या आप रोबोट हैं?|लॉग इन करें
"""
ROWS = {row.split("|")[0]: row.split("|")[1:] for row in LANGUAGES.strip().splitlines()}


@pytest.mark.parametrize("language", sorted(table("phrases").keys() - {"products"}))
def test_each_language(language):
    missing, for_sale, challenge, sign_in = ROWS[language]
    for page in (
        lambda words: framed_by_site("Mill", f"<h1>{words}</h1>"),
        lambda words: framed_by_site(f"{words} | Mill", "<p>…<input name=user>"),
    ):
        assert arrive(page(missing)).notes == ["soft_404"]
        assert arrive(page(for_sale)).notes == ["parked"]
        assert arrive(page(challenge)).outcome == "blocked"
    assert arrive(page(sign_in), "/minutes", "/door").notes == ["login_page"]
    assert arrive(framed_by_site("Mill", f"<h1>{missing}</h1>{TEASERS}")).notes == ["soft_404"]


@pytest.mark.parametrize(
    "words",
    [
        "Ha ocurrido un error", "Sitio en mantenimiento", "Ein Fehler ist aufgetreten",
        "Wegen Wartungsarbeiten geschlossen", "ただいまメンテナンス中です", "Site en maintenance",
        "Estamos em manutenção", "На сайте ведутся технические работы", "Sito in manutenzione",
        "Er is iets misgegaan", "Przerwa techniczna", "Bir hata oluştu", "网站正在维护中",
        "خطایی رخ داده است", "Hệ thống đang bảo trì", "Terjadi kesalahan", "Došlo k chybě",
        "서비스 점검 중입니다", "Сталася помилка", "Hiba történt", "الموقع تحت الصيانة",
    ],
)  # fmt: skip
def test_error_pages_in_other_languages(words):
    assert arrive(framed_by_site("Mill", f"<h1>{words}</h1>")).notes == ["error_page"]


def test_an_apology_at_an_address_for_missing_pages_is_a_soft_404():
    apology = framed_by_site("Mill", "<h1>Oops!</h1><p>We looked everywhere.")
    assert arrive(apology, "/rye", "/404.html").notes == ["soft_404"]
    assert arrive(apology, "/rye", "/oops").notes == []
    assert arrive(framed_by_site("Mill", "<h1>Sack 404</h1>"), "/rye", "/sacks/404").notes == []


NOTED = {
    "soft_404": [
        "<title>404 Not Found</title><h1>Not Found</h1><p>The URL is not on this server.",
        "<title>Error 404</title>",
        framed_by_site("Mill", "<div class=big>404</div><p>You look lost."),
        framed_by_site(
            "Mill", "<h1>Oh</h1><p>Sorry, that page was not found. If you typed it, check."
        ),
        framed_by_site("Mill", "<h1>404</h1><p>Try the search."),
        framed_by_site("Mill", "<h1>404<br>Page not found</h1>"),
        framed_by_site("Mill", "<header><h1>Nothing Found</h1></header>"),
        framed_by_site("Mill", "<p>Sorry, the page you were looking for has been removed."),
        framed_by_site("Mill", "<h1>Oops!</h1><p>We can't seem to find the page you want."),
        framed_by_site("Mill", "<h1>This product is no longer available</h1>"),
        framed_by_site("Mill", "<div>Sorry, this page isn't available.</div>"),
        framed_by_site("The Old Mill Bakery: Page Not Found", "<p>Try the search."),
        framed_by_site("Page not found – The Old Mill", TEASERS),
        f"<title>Mill</title><h1>The Old Mill</h1>{BIG_MENU}<h2>Page not found</h2>{FOOTER}",
        f"<title>Page not found</title><div id=root></div>{SCRIPT}",
        "<title>页面不存在_磨坊网</title>",
    ],
    "parked": [
        "<title>mill.example is for sale | Names Inc</title><p>$900<h2>Questions</h2>" + STORY * 6,
        "<title>mill.example</title><h1>mill.example</h1><p>Buy this domain",
        "<title>mill.example</title><p>The domain mill.example may be for sale. Click to enquire.",
        "<title>mill.example</title><h2>This domain has expired.</h2>",
        "<title>mill.example</title><p>This web page is parked free, courtesy of Names Inc.",
        "<title>mill.example</title><script src=//img.sedoparking.com/a.js></script>",
        f"<title>Apache2 Ubuntu Default Page: It works</title>{STORY * 8}",
        f"<title>Test Page for the Nginx HTTP Server on Fedora</title>{STORY * 2}",
        f"<title>Apache Tomcat/9.0.65</title>{STORY * 2}",
        "<h1>It works!</h1>",
        "<h1>mill.example</h1><p>is for sale!",
        "<title>IIS Windows Server</title><a href=/x><img src=iisstart.png></a>",
        "<title>Account Suspended</title><p>Contact your hosting provider.",
        "<title>Neu</title><p>Hier entsteht eine neue Internetpräsenz.",
    ],
    "error_page": [
        "<title>Database Error</title><h1>Error establishing a database connection</h1>",
        "<title>503 Service Temporarily Unavailable</title><hr><center>nginx</center>",
        "<title>403 Forbidden</title><h1>Forbidden</h1><p>You may not read this folder.",
        "<title>500 Internal Server Error</title><h1>Internal Server Error</h1><p>"
        + "The server could not finish the request; write to its administrator. " * 6,
        "<br><b>Fatal error</b>: Uncaught Error: no such class in <b>/srv/mill.php</b>" * 8,
        "Fatal error: Allowed memory size exhausted in /srv/mill.php on line 7",
        "<title>Mill</title><h1>We’ll be back soon!</h1><p>The stones are being dressed.",
        "<title>Mill</title><h1>Old Mill is down for maintenance</h1>",
        framed_by_site("Mill", "<h1>Oops, something went wrong</h1><p>Try again later."),
        framed_by_site("Mill", "<h1>Mill</h1><p>Sorry, our website is undergoing maintenance."),
    ],
    "blank": [
        "",
        "<div id=app></div>",
        " \n",
        "<!doctype html><title> </title><style>p{}</style><div><p></p></div>",
    ],
    "needs_javascript": [
        f"<div id=app></div>{SCRIPT}",
        f"<app-root>Loading…</app-root>{SCRIPT}",
        f"<div id=app><p>Wird geladen …</div>{SCRIPT}",
        f"<body><noscript>This site needs JavaScript.</noscript>{SCRIPT}",
        f"<p>Please enable JavaScript to see this page.{SCRIPT}",
        f"<body>{SCRIPT}",
        f"{MENU}<div id=__next></div>{FOOTER}{SCRIPT}",
        f"{MENU}<div id=shop></div>{FOOTER}{SCRIPT}",
        f"<div id=app>{MENU}<main></main>{FOOTER}</div>{SCRIPT}",
        f"<div><a href=/>Home</a></div><div id=root></div><div>{'Mill Ltd. ' * 12}</div>{SCRIPT}",
        f"<nav>{BIG_MENU}</nav><div id=root><img src=spinner.gif></div>{FOOTER}{SCRIPT}",
        framed_by_site("Mill", "<h1>{{ product.name }}</h1><p>Price: {{ price }}") + SCRIPT,
        f"<h1>{{{{title}}}}</h1>{STORY}<p>By {{{{author}}}}{SCRIPT}",
    ],
    "framed": [
        f"{SCRIPT}<frameset><frame src=a><frame src=b><noframes>{STORY}</noframes></frameset>",
        f"<iframe src=/map></iframe>{SCRIPT}",
        framed_by_site("Book", "<h1>Book a tour</h1><iframe src=//tickets.example/1></iframe>"),
        f"<p>{'Mill Ltd. ' * 12}<iframe src=/site style='height: 100vh'></iframe>",
    ],
}
REAL = [
    framed_by_site("500 Internal Server Error", f"<h1>500 Internal Server Error</h1>{STORY * 2}"),
    framed_by_site("Fix a 502 Bad Gateway", "<h1>Fix a 502 Bad Gateway</h1><p>Restart it."),
    framed_by_site("Maintenance", "<h1>Maintenance</h1><p>We grease the wheel in May."),
    framed_by_site("News", "<h1>News</h1><p>The weir path is closed for maintenance in May."),
    framed_by_site("Write", "<h1>Write to us</h1><form></form><div>Oops! Something went wrong."),
    "<title>Only a title</title>",
    "<img src=wheel.jpg>",
    "<a href=/in></a>",
    "<footer>The Old Mill</footer>",
    framed_by_site("How to fix a 404 Page Not Found error", "<p>A video."),
    framed_by_site("404 Not Found - HTTP", f"<h1>404 Not Found</h1>{STORY}"),
    framed_by_site("Page Not Found | Reviews", f"<h1>Page Not Found</h1>{STORY * 6}"),
    framed_by_site("Peugeot 404", "<h1>Peugeot 404</h1><p>Built in 1962."),
    framed_by_site("Missing walker not found", "<h1>Missing walker not found</h1>"),
    framed_by_site("Rye", "<h1>Rye</h1><p>£3 a bag.<h2>Reviews</h2><p>Not found"),
    framed_by_site("Rye", "<h1>Rye</h1><p>£3 a bag.<p hidden>Page not found"),
    framed_by_site("Rye", f"<h1>Rye</h1>{STORY}<h2>This video is no longer available</h2>"),
    framed_by_site("Stock", "<h1>Stock</h1><table><tr><td>Rye<td>404</table>"),
    framed_by_site("Rye", "<h1>Rye</h1><p>Note: this product is no longer available in bulk."),
    framed_by_site("Search", "<h1>Search</h1><p>No results found."),
    framed_by_site("get()", "<h1>get()</h1><p>Returns null if the file does not exist."),
    framed_by_site("Boats for sale | boats.example", "<h1>Boats for sale on boats.example</h1>"),
    framed_by_site("Domaine viticole à vendre", "<h1>Domaine viticole à vendre</h1>"),
    framed_by_site("Why this domain is for sale", STORY),
    framed_by_site("News", f"<h1>chat.example is for sale</h1>{STORY}"),
    framed_by_site("How to replace the Welcome to nginx! page", STORY),
    framed_by_site("Welcome to nginx: a first lesson", f"<h1>A first lesson</h1>{STORY}"),
    framed_by_site("It works!", f"<h1>It works!</h1>{STORY}"),
    framed_by_site("Apache Tomcat", STORY),
    "<title>Mill</title><div id=app></div>",
    f"<div id=app>Closed today</div>{SCRIPT}",
    f"<p>I teach JavaScript.{SCRIPT}",
    f"<img src=poster.jpg>{SCRIPT}",
    f"{MENU}<main><img src=poster.jpg></main>{FOOTER}{SCRIPT}",
    f"<ul><li><a href=/a>Rye</a><li><a href=/b>Spelt</a></ul>{SCRIPT}",
    f"<body><noscript>Turn on JavaScript</noscript>{STORY}{SCRIPT}",
    f"<h1>Rye</h1>{STORY}<div id=app></div>{SCRIPT}",
    f"<h1>Slots</h1><p>Write <code>{{{{ name }}}}</code>.<pre>{{{{ a.b }}}}</pre>{SCRIPT}",
    framed_by_site("Tour", f"{STORY}<iframe src=/tour width=100% height=100%></iframe>"),
    "<h1>Find us</h1><p>4 Weir Lane<iframe src=https://www.google.com/maps/embed></iframe>",
    "<p>Closed<noscript><iframe src=/count></iframe></noscript>",
    "<p>Closed<iframe src=/count width=1 height=1></iframe>",
]


@pytest.mark.parametrize(
    ("note", "html"),
    [(note, html) for note, pages in NOTED.items() for html in pages],
    ids=lambda value: value.replace(MENU, "")[:90],
)
def test_noted_in_every_mode(note, html):
    for mode in TextMode:
        page = arrive(html, options=PageOptions(mode))
        assert (page.outcome, page.notes) == ("ok", [note])


@pytest.mark.parametrize("html", REAL, ids=lambda html: html.replace(MENU, "")[:90])
def test_real_pages_get_no_note(html):
    page = arrive(html, "/old", "/new")
    assert (page.outcome, page.notes) == ("ok", [])


@pytest.mark.parametrize(
    ("asked", "final", "noted"),
    [
        ("/shop/rye", "/", True),
        ("/shop/rye", "https://other.example", True),
        ("/de/laden/roggen", "/de-AT/", True),
        ("/rye.html", "/en/index.php", True),
        ("/rye", "/home?utm_source=old", True),
        ("/rye.aspx", "/Default.aspx?aspxerrorpath=/rye.aspx", True),
        ("/item.php?id=7", "/?id=7", True),
        ("/?p=7", "/", True),
        ("/tv", "/", True),
        ("/index.html", "/", False),
        ("/", "/en/", False),
        ("/en", "/", False),
        ("http://www.mill.example/?utm_source=mail", "/", False),
        ("/index.php?p=7", "/?p=7", False),
        ("/rye", "/?p=7", False),
        ("/rye", "/#/rye", False),
        ("/blog/", "https://blog.mill.example/", False),
        ("/shop/rye", "/shop/", False),
    ],
)
def test_redirected_home(asked, final, noted):
    assert arrive(STORY * 6, asked, final).notes == ["redirected_home"] * noted


@pytest.mark.parametrize(
    ("html", "asked", "final", "noted"),
    [
        (PASSWORD, "/minutes", "/door", True),
        (PASSWORD, "/", "/users/sign_in", True),
        (framed_by_site("Mill", f"{PASSWORD}{STORY * 6}"), "/minutes", "/wp-login.php", True),
        (framed_by_site("Log in | Mill", f"{PASSWORD}{STORY * 6}"), "/minutes", "/account", True),
        ("<h1>Sign in</h1><input type=email>", "/minutes", "https://id.example/v3", True),
        ("<a href=/sso>Use your company's account</a>", "/minutes", "/login?next=/minutes", True),
        (PASSWORD, "/minutes", "/minutes", False),
        (PASSWORD, "http://mill.example/door", "/door/", False),
        ("<h1>Auth</h1><p>How the mill's doors know who may come through.", "/a", "/auth", False),
        ("<title>Acceso al molino</title><input name=q><p>Por el puente.", "/a", "/b", False),
        (PASSWORD, "/login", "/users/sign_in", False),
        (f"<header>{PASSWORD}</header><p>Closed today", "/old", "/new", False),
        (f"<div style='display: none'>{PASSWORD}</div><p>Closed today", "/old", "/new", False),
        (f"{PASSWORD}<h1>Rye</h1>{STORY}", "/old", "/new", False),
        (f"<title>Login</title><h1>Login</h1>{STORY * 6}", "/old", "/docs/auth", False),
        (f"<title>Login</title><h1>Login</h1>{STORY}", "/old", "/docs/auth", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_login_page(html, asked, final, noted):
    assert arrive(html, asked, final).notes == ["login_page"] * noted


def test_any_mixture_of_these_pages_is_read():
    rng = random.Random(15)
    pages = [*REAL, *(html for pages in NOTED.values() for html in pages), PASSWORD]
    for _ in range(300):
        html = "".join(
            each[rng.randrange(20) : rng.randrange(400)] for each in rng.sample(pages, 3)
        )
        page = arrive(html, "/a/b", rng.choice(["/", "/login", "/consent?x", "/a/b"]))
        assert len(set(page.notes)) == len(page.notes)
        assert (page.outcome == "blocked") == bool(page.detail)


def test_a_text_in_latin_letters_meets_every_phrase_that_it_could_hold():
    every, latin = (
        set().union(*marks._phrases_by_key(latin_only=only).values()) for only in (False, True)
    )
    assert latin == {each for each in every if marks._is_latin(each[0])} != every
