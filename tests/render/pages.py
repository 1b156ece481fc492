"""Empty shells, and what their scripts ask for."""

from tests.crawl.sites import reply

SHOW = "const show = (text) => { document.title = 'Shown'; root.innerHTML = `<p>${text}</p>` };"
TRY = "const get = (...given) => fetch(...given).then((r) => r.text(), () => 'refused');"


def shell_html(code="", markup=""):
    script = f"<script>{SHOW}{TRY}</script><script type=module>{code}</script>"
    plea = "<noscript>You need to enable JavaScript.</noscript>"
    return f"<!doctype html><title>App</title><body>{plea}<div id=root></div>{script}{markup}"


def shell(code="", markup="", **options):
    return reply(shell_html(code, markup), **options)


def data(text, **options):
    return reply(text, kind="text/plain", **options)


def script(code, **options):
    return reply(code, kind="text/javascript", **options)
