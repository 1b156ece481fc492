"""Which of a robots.txt's rules are ours (RFC 9309)."""

from random import Random

import pytest
from protego import Protego

from titlespider.middlewares.robots_rules import product_tokens, rules_for, rules_that_may_match
from titlespider.settings import USER_AGENT

OURS = product_tokens(USER_AGENT)


def allows(rules, path):
    return Protego.parse(rules.decode(errors="replace")).can_fetch(f"http://a.test{path}", "any")


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        ("", ""),
        ("User-agent: *|Disallow: /a", "a"),
        ("User-agent: *|Disallow: /|Allow: /b", "ac"),
        ("User-agent: *|Disallow: /a|User-agent: titlespider|Disallow: /b", "b"),
        ("User-agent: *|Disallow: /|User-agent: titlespider", ""),
        ("User-agent: *|Disallow: /|User-agent: titlespider|Disallow:", ""),
        ("USER-AGENT : TitleSpider/9.0|DISALLOW:/a # not /b", "a"),
        ("User-agent: title|Disallow: /a|User-agent: titlespider-news|Disallow: /b", ""),
        ("User-agent: Mozilla|User-agent: compatible|Disallow: /", ""),
        ("User-agent: *bot|Disallow: /", ""),
        ("User-agent: * # everybody|Disallow: /a", "a"),
        ("User-agent: titlespider||# and|User-agent: other|Disallow: /a", "a"),
        ("User-agent: titlespider|Disallow: /a|User-agent: titlespider|Disallow: /b", "ab"),
        ("User-agent: *|Disallow: /a|User-agent: x|Disallow: /b|User-agent: *|Disallow: /c", "ac"),
        ("Disallow: /a|User-agent: *|Disallow: /b", "b"),
        ("User-agent: titlespider|Sitemap: http://a.test/s|User-agent: x|Disallow: /a", "a"),
        ("User-agent: *|Crawl-delay: 1||User-agent: other|Disallow: /", ""),
        ("# User-agent: titlespider|User-agent: *|Disallow: /a", "a"),
        ("\ufeffUser-agent: *|Disallow: /a", "a"),
        ("<html><title>Not found</title><p>Disallow: /", ""),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_groups(text, forbidden, line_end):
    rules = rules_for(OURS, text.replace("|", line_end).encode())
    assert "".join(name for name in "abc" if not allows(rules, f"/{name}")) == forbidden


@pytest.mark.parametrize(
    ("agent", "tokens"),
    [
        (USER_AGENT, {b"titlespider"}),
        ("Acme-Bot/1.0 (+https://acme.test/crawler; ops@acme.test)", {b"acme-bot"}),
        ("mybot", {b"mybot"}),
    ],
)
def test_product_tokens(agent, tokens):
    assert product_tokens(agent) == tokens


def some_path(chance, *also):
    pieces = ["a", "b", "/", ".", "-", "?", "=", "%61", "%2F", "é", "%C3%A9", "$", *also]
    return "/" + "".join(chance.choices(pieces, k=chance.randrange(4)))


def some_rules(chance):
    keys = chance.choices(["Allow", "Disallow", "Disallow"], k=chance.randint(1, 4))
    return [f"{key}: {some_path(chance, '*')}" for key in keys]


def test_the_rules_are_those_of_all_our_groups_or_else_of_everybodys():
    chance = Random(1)
    for _ in range(500):
        names = ["*", "titlespider", "title", "other"]
        groups = [
            (chance.sample(names, chance.randint(1, 2)), some_rules(chance))
            for _ in range(chance.randrange(5))
        ]
        lines = []
        for agents, rules in groups:
            for line in [*(f"User-agent: {agent}" for agent in agents), *rules]:
                lines += [line, *chance.choices(["", "# note", "junk"], k=chance.randrange(2))]
        name = "titlespider" if any("titlespider" in agents for agents, _ in groups) else "*"
        wanted = [rule for agents, rules in groups if name in agents for rule in rules]
        assert rules_for(OURS, "\n".join(lines).encode()).decode().split("\n")[1:] == wanted


def test_leaving_out_the_rules_that_cannot_match_changes_no_verdict():
    chance, left_out, forbidden = Random(2), 0, 0
    for _ in range(2000):
        rules, path = "\n".join(["User-agent: *", *some_rules(chance)]).encode(), some_path(chance)
        fewer = rules_that_may_match(f"http://x{path}", rules)
        assert allows(fewer, path) == allows(rules, path), (rules, path)
        left_out, forbidden = left_out + (fewer != rules), forbidden + (not allows(rules, path))
    assert min(left_out, forbidden) > 200
