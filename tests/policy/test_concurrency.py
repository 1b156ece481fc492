"""A link that all transfers share, in simulated time."""

from dataclasses import dataclass
from math import inf
from random import Random

import pytest

from titlespider.crawl.policy.concurrency import Concurrency

TIMEOUT, STEP, TICK = 30, 0.05, 0.25
IDLE = {"receiving": 0, "received": 0, "lag": 0, "memory": 0}


@dataclass
class Page:
    size: float
    latency: float
    server_rate: float = inf
    age: float = 0
    got: float = 0


def pages(count, kilobytes, seed=1, **how):
    chance = Random(seed)
    sizes = (1000 * chance.uniform(*kilobytes) for _ in range(count))
    return [Page(size, 0.1 * 30 ** chance.random(), **how) for size in sizes]


class Crawl:
    def __init__(self, waiting, rate, ceiling=2048):
        self.policy = Concurrency(ceiling, TIMEOUT)
        self.seconds = self.timeouts = self.full_for = self.most = 0
        self.least, self.running = inf, []
        waiting = waiting[::-1]
        while waiting or self.running:
            received = 0
            for _ in range(round(TICK / STEP)):
                while waiting and len(self.running) < self.policy.level:
                    self.running.append(waiting.pop())
                self.most = max(self.most, len(self.running))
                received += self.step(rate)
            load = {"receiving": len(self.receiving), "received": received}
            self.policy.adjust(TICK, busy=len(self.running), **IDLE | load)
            self.seconds += TICK
            self.full_for += TICK * self.policy.link_is_full
            self.least = min(self.least, self.policy.level if waiting else inf)

    @property
    def receiving(self):
        return [page for page in self.running if page.age >= page.latency]

    def step(self, rate):
        receiving = sorted(self.receiving, key=lambda page: page.server_rate)
        left = budget = rate * STEP
        for others, page in zip(range(len(receiving), 0, -1), receiving, strict=True):
            share = min(left / others, page.server_rate * STEP, page.size - page.got)
            page.got, left = page.got + share, left - share
        busy, going_on = len(self.running), []
        for page in self.running:
            page.age += STEP
            if page.got >= page.size - 1:
                self.policy.finished(int(page.size), page.age - page.latency, busy)
            elif page.age >= TIMEOUT:
                self.timeouts += 1
            else:
                going_on.append(page)
        self.running = going_on
        return budget - left


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("rate", "kilobytes", "count"),
    [(0.6e6, (100, 300), 900), (0.6e6, (10, 50), 3000), (5e6, (100, 300), 2000)],
)
def test_a_slow_link_is_kept_full_and_cuts_no_page(rate, kilobytes, count, seed):
    listed = pages(count, kilobytes, seed)
    crawl = Crawl(listed, rate)
    assert crawl.timeouts == 0
    assert crawl.seconds < 1.15 * sum(page.size for page in listed) / rate


def test_a_link_too_slow_for_the_first_requests_is_known_to_be_full():
    crawl = Crawl(pages(150, (100, 300)), 0.1e6)
    assert 0 < crawl.timeouts <= 64  # those are fetched again, since it was
    assert crawl.full_for > TIMEOUT / 3


def test_the_level_grows_on_a_fast_link_but_not_past_the_ceiling():
    assert Crawl(pages(6000, (10, 50)), 1e9).seconds < 14
    assert Crawl(pages(2000, (10, 50)), 1e9, ceiling=100).most == 100
    assert Crawl(pages(20, (10, 50)), 1e9, ceiling=1).most == 1


@pytest.mark.parametrize("server_rate", [10, 5_000, 200_000])
@pytest.mark.parametrize("kilobytes", [(1, 5), (20, 200)])
def test_a_few_endless_pages_are_no_full_link(server_rate, kilobytes):
    listed = pages(1500, kilobytes)
    listed[::100] = [Page(inf, 0.1, server_rate) for _ in range(15)]
    assert Crawl(listed, 1e9).least >= 64


@pytest.mark.parametrize("fastest", [1, 10])
def test_slow_servers_are_no_full_link_for_long(fastest):
    listed, chance = pages(1500, (100, 300)), Random(1)
    for page in listed:
        page.server_rate = 20_000 * fastest ** chance.random()
    assert Crawl(listed, 1e9).seconds < 80


def test_slow_servers_on_a_slow_link_cut_no_page():
    crawl = Crawl(pages(900, (100, 300), server_rate=30_000), 0.6e6)
    assert (crawl.timeouts, crawl.seconds < 1.3 * 300) == (0, True)


@pytest.mark.parametrize(("load", "least"), [({"lag": 1}, 25), ({"memory": 2}, 2)])
def test_a_busy_cpu_or_full_memory_lowers_the_level_until_it_passes(load, least):
    policy = Concurrency(2048, TIMEOUT)
    for _ in range(40):
        policy.adjust(TICK, busy=policy.level, **IDLE | load)
    assert least <= policy.level <= 1.3 * least
    for _ in range(40):
        policy.adjust(TICK, busy=policy.level, **IDLE)
        for _ in range(policy.level // 4 + 1):
            policy.finished(50_000, 0.01, policy.level)
    assert policy.level > 500
