"""A stub's script is read for its target, and any other script is left alone."""

import random

import pytest

from tests.page.served import SITE, STORY, arrive

STUB = "<title>Mill</title><p>One moment."
FOLLOWED = [
    ("location = '/end'", 0),
    ('window.location.href="\\/end";', 0),
    ("top.location.replace(`/\\u0065nd`)", 0),
    ("<!--\ndocument.location.assign('/end') // if it moved\n//-->", 0),
    ("/* if */ var to = '/end'\nlocation.href = to", 0),
    ("const root = '/'; location.replace(root + 'end' + location.search + location.hash);", 0),
    ("location.href = location.origin + '/end'", 0),
    ("window.log = window.log || []; function f(){log.push(1)} f(); location = '/end'", 0),
    ("window.onload=function(){window.location.href='/end'}", 0),
    ("(function () { location.replace('/end'); })();", 0),
    ("document.addEventListener('DOMContentLoaded', () => { location = '/end' })", 0),
    ("$(document).ready(function() {\n location = '/end';\n});", 0),
    ("try { location.replace('/end') } catch (e) {}", 0),
    ("setTimeout(function () {\n  location.href = '/end';\n}, 3000);", 3),
    ("setTimeout(() => location.replace('/end'), 2 * 1000)", 2),
    ("window.setTimeout(\"location.href='/end'\", 1500)", 1.5),
    ("function go() { location = '/end' }\ngo()", 0),
    ("function go()\n{\n location = '/end'\n}\nsetTimeout(go, 1000)", 1),
    ("function go() { location = '/end' } setTimeout('go()', 10000)", 10),
]
LEFT = [
    "if (screen.width < 600) location.href = '/end'",
    "if (phone)\n  location.href = '/end'",
    "if (a) { b() } else { location = '/end' }",
    "phone && (location.href = '/end')",
    "seen || location.replace('/end')",
    "location.href = phone ? '/m' : '/end'",
    "location.href = '/end' + language()",
    "location.href = `/${language}/`",
    "var to = '/a'; to = '/b'; location = to",
    "function leave() { location.href = '/end' }",
    "button.onclick = function () { location.href = '/end' }",
    "button.addEventListener('click', () => location.assign('/end'))",
    "button.onclick = () =>\n location.assign('/end')",
    "// location.href = '/end'",
    "log(\"location.href = '/end'\")",
    "var location = 'Weir Lane'",
    "shop.location = 'Weir Lane'",
    "location.hash = '#top'",
    "location.href = 'millapp://open'",
    "document.cookie = 'js=1'; location.href = '/end'",
    "setTimeout(function () { location = '/logout' }, 900000)",
]


@pytest.mark.parametrize(("script", "delay"), FOLLOWED)
def test_a_stub_gives_its_target_and_is_noted_in_case_nobody_follows(script, delay):
    page = arrive(f"{STUB}<script>{script}</script>")
    assert (page.refresh, page.notes) == ((delay, f"{SITE}end"), ["needs_javascript"])


@pytest.mark.parametrize("script", LEFT)
def test_other_scripts_are_left_alone(script):
    page = arrive(f"<title>Mill</title><p>Closed today.<script>{script}</script>")
    assert (page.refresh, page.notes) == (None, [])


@pytest.mark.parametrize(
    "html",
    [
        "<body onload=\"location.replace('/end')\">",
        "<script>function go() { location = '/end' }</script><body onload='go()'>",
        "<noscript><meta http-equiv=refresh content='0;url=/end'></noscript>"
        "<script>var to = '/end';"
        "if (location.hash) location.replace(to + location.hash);"
        "else location.replace(to)</script>",
    ],
)
def test_other_shapes_of_stub(html):
    assert arrive(html).refresh == (0, f"{SITE}end")


@pytest.mark.parametrize(
    "html",
    [
        f"{STORY}<script>location = '/end'</script>",
        "<p>Hi<template><script>location = '/end'</script></template>",
        "<p>Hi<noscript><script>location = '/end'</script></noscript>",
        "<p>Hi<script type=text/plain>location = '/end'</script>",
        "<p>Hi<script src=/a.js>location = '/end'</script>",
    ],
    ids=lambda html: html[-70:],
)
def test_a_real_page_and_a_script_that_never_runs(html):
    assert arrive(html).refresh is None


def test_a_stub_whose_target_is_unknown_is_noted():
    page = arrive("<title>Redirecting…</title>Hold on.<script>location = pick()</script>")
    assert (page.refresh, page.notes) == (None, ["needs_javascript"])


def test_a_garbled_script_gives_a_web_address_or_nothing():
    rng = random.Random(3)
    scripts = [script for script, _ in FOLLOWED] + LEFT
    for _ in range(1500):
        first, second = rng.sample(scripts, 2)
        script = first[: rng.randrange(80)] + second[rng.randrange(20) :]
        refresh = arrive(f"<script>{script}</script>").refresh
        assert refresh is None or refresh[1].startswith("http")
