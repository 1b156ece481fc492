"""A home router's resolver, in simulated time."""

from collections import deque
from dataclasses import dataclass
from random import Random

import pytest

from tests.policy.clock import Clock
from titlespider.crawl.policy.lookups import Lookups, Query

SENT_AGAIN_AFTER = 5  # and given up after twice that, as glibc does
TRIES = 3  # of any request that fails so


@dataclass
class Name:
    answers: bool
    tries: int = 0
    unanswered: Query | None = None


class Resolving:
    """The router works on `room` queries at once and drops the rest."""

    def __init__(self, names, room, seconds, seed, never=0):
        self.chance, self.clock, self.policy = Random(seed), Clock(), Lookups()
        self.waiting = deque(Name(self.chance.random() >= never) for _ in range(names))
        self.room, self.usual, self.left = room, seconds, names
        self.dropped = self.lost = 0
        self.tick()
        self.seconds = self.clock.run()

    def tick(self):
        self.start()
        if self.left:
            self.clock.after(0.1, self.tick)

    def start(self):
        while self.waiting and (query := self.policy.start(self.clock.now)):
            self.send(query, self.waiting.popleft(), self.send_again)

    def send(self, query, name, otherwise):
        if name.answers and self.room:
            self.room -= 1
            self.clock.after(self.usual * self.chance.uniform(0.3, 1.7), self.answer, query, name)
        else:
            self.dropped += name.answers
            self.clock.after(SENT_AGAIN_AFTER, otherwise, query, name)

    def send_again(self, query, name):
        self.send(query, name, self.fail)

    def fail(self, query, name):
        self.policy.end(query)
        name.tries, name.unanswered = name.tries + 1, query
        if name.tries < TRIES or self.policy.may_have_been_dropped(query):
            self.waiting.appendleft(name)
        else:
            self.lost, self.left = self.lost + name.answers, self.left - 1

    def answer(self, query, name):
        self.room, self.left = self.room + 1, self.left - 1
        self.policy.end(query)
        if name.unanswered:
            self.policy.dropped(self.clock.now, name.unanswered)
        self.policy.resolved(self.clock.now, query)
        self.start()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("room", "seconds"), [(8, 0.3), (40, 0.3), (150, 0.3), (20, 0.05), (30, 2)]
)
def test_a_resolver_that_drops_queries_is_kept_busy_and_loses_no_name(room, seconds, seed):
    run = Resolving(3000, room, seconds, seed)
    assert run.lost == 0
    assert run.dropped < 800
    assert run.seconds < 1.7 * 3000 * seconds / room + 15


def test_a_resolver_with_room_is_soon_asked_for_much():
    assert Resolving(6000, 10_000, 0.3, seed=1).seconds < 8


def test_names_that_never_answer_hold_up_no_others():
    assert Resolving(1000, 150, 0.3, seed=1, never=0.2).seconds < 50
