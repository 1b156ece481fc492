"""One host with a rate limit, crawled in simulated time."""

from collections import Counter, deque
from random import Random

import pytest

from tests.policy.clock import Clock
from titlespider.crawl.policy.pace import Pace
from titlespider.crawl.policy.patience import Patience


def fixed_window(pages, seconds):
    used = Counter()

    def allows(now):
        used[now // seconds] += 1
        return used[now // seconds] <= pages

    return allows


def sliding_window(pages, seconds, *, counts_refusals=False):
    recent = deque()

    def allows(now):
        while recent and recent[0] <= now - seconds:
            recent.popleft()
        allowed = len(recent) < pages
        if allowed or counts_refusals:
            recent.append(now)
        return allowed

    return allows


def bucket(size, each_second):
    tokens, filled_at = size, 0

    def allows(now):
        nonlocal tokens, filled_at
        tokens, filled_at = min(size, tokens + (now - filled_at) * each_second), now
        allowed = tokens >= 1
        tokens -= allowed
        return allowed

    return allows


class Crawl:
    def __init__(self, allows, pages, *, latency=0.1, retry_after=0, too_fast=True, crawl_delay=0):
        self.allows, self.left, self.latency = allows, pages, latency
        self.retry_after, self.too_fast = retry_after, too_fast
        self.clock, self.chance, self.patience = Clock(), Random(1), Patience()
        self.pace = Pace(crawl_delay)
        self.pace.served(self.clock.now)  # robots.txt
        self.in_flight = self.refusals = self.lost = 0
        self.send()
        self.seconds = self.clock.run()

    def send(self):
        now = self.clock.now
        while self.left and self.in_flight < self.pace.at_a_time(4):
            if not self.pace.take_turn(now):
                return self.clock.after(self.pace.not_before - now + 1e-6, self.wake)
            self.left, self.in_flight = self.left - 1, self.in_flight + 1
            seconds = self.latency * self.chance.uniform(0.9, 1.1)
            self.clock.after(seconds, self.answer, now, self.allows(now))
        return None

    def wake(self):
        if self.clock.now >= self.pace.not_before:
            self.send()

    def answer(self, sent_at, served):
        now, self.in_flight = self.clock.now, self.in_flight - 1
        self.patience.answered(now, with_a_page=served)
        if served:
            self.pace.served(sent_at)
        else:
            self.left, self.refusals = self.left + 1, self.refusals + 1
            self.pace.refused(now, sent_at, self.retry_after, too_fast=self.too_fast)
            self.patience.at_stake(self.left)
            if not self.patience.bears_refusal(now, 60):
                self.lost, self.left = self.lost + self.left, 0
        self.send()


@pytest.mark.parametrize("latency", [0.05, 0.5, 2])
@pytest.mark.parametrize(
    ("limit", "most_seconds"),
    [
        (lambda: fixed_window(30, 60), 600),
        (lambda: sliding_window(30, 60), 660),
        (lambda: sliding_window(30, 60, counts_refusals=True), 1100),
        (lambda: bucket(30, 0.5), 600),
        (lambda: bucket(1, 0.5), 750),
    ],
    ids=["fixed", "sliding", "sliding with refusals", "bucket", "bucket of one"],
)
def test_thirty_a_minute_without_retry_after_costs_no_page(limit, most_seconds, latency):
    crawl = Crawl(limit(), 300, latency=latency)
    assert crawl.lost == 0
    assert crawl.seconds < most_seconds


@pytest.mark.parametrize("latency", [0.05, 0.3, 1, 3])
def test_a_steady_limit_is_found_and_seldom_hit(latency):
    crawl = Crawl(bucket(2, 1), 170, latency=latency, retry_after=2)
    assert crawl.seconds < 1.15 * 168
    assert crawl.refusals < 20


def test_refusals_that_have_nothing_to_do_with_our_pace_do_not_slow_it_without_end():
    chance = Random(2)
    assert Crawl(lambda now: chance.random() > 0.05, 1000).seconds < 1500


@pytest.mark.parametrize("too_fast", [True, False])
def test_a_hiccup_is_soon_forgotten(too_fast):
    answers = iter([True] * 10 + [False])
    crawl = Crawl(lambda now: next(answers, True), 1000, too_fast=too_fast)
    assert crawl.seconds < 1000 * 0.1 / 4 + 3


def test_a_site_that_takes_fifty_seconds_to_wake_costs_no_page():
    crawl = Crawl(lambda now: now > Clock().now + 50, 200, too_fast=False)
    assert (crawl.lost, crawl.seconds < 70) == (0, True)


@pytest.mark.parametrize(("pages", "most_seconds"), [(5, 90), (10_000, 200)])
def test_a_site_that_only_refuses_is_asked_little_and_given_up(pages, most_seconds):
    crawl = Crawl(lambda now: False, pages)
    assert crawl.lost == pages
    assert crawl.seconds < most_seconds and crawl.refusals < 40


def test_crawl_delay_is_kept():
    assert Crawl(bucket(1, 1 / 3), 20, crawl_delay=3).refusals == 0
