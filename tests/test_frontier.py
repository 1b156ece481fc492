"""What the frontier hands out, and how much of it at a time."""

import asyncio
import random
import tracemalloc
from collections import Counter
from contextlib import closing

import pytest

from titlespider.crawl import frontier as frontier_module
from titlespider.crawl.frontier import ListFrontier, Room
from titlespider.crawl.visit import host_of
from titlespider.lists import Entry

ROOM = Room(hosts=3, entries=12, least_for_a_host=4, most_for_a_host=4)


def listing(hosts, room=ROOM):
    """A frontier with an entry for each of these host names."""
    frontier = ListFrontier(prepare=lambda visit: None)
    entries = (Entry(line, f"http://{host}.test/{line}") for line, host in enumerate(hosts, 1))
    frontier.room = room
    frontier.start(frontier.backlog.add((host_of(entry), entry) for entry in entries))
    return closing(frontier)


def run(frontier, step):
    """Call `step` whenever no more is handed out. Returns how many visits there were."""

    async def count_visits():
        count = 0
        async for _ in frontier:
            count += 1
        return count

    async def drive():
        counting = asyncio.create_task(count_visits())
        await asyncio.sleep(0)
        while not counting.done():
            assert frontier.in_flight, "it waits for nothing"
            step()
            await asyncio.sleep(0)
        return counting.result()

    return asyncio.run(drive())


def load(frontier):
    return Counter(visit.host[0] for visit in frontier.in_flight.values())


def finish_all(frontier):
    for number in list(frontier.in_flight):
        frontier.finish(number)


def test_the_biggest_hosts_start_first_with_a_few_entries_each():
    loads = []
    with listing("a" + "b" * 9 + "cc" + "ddddd") as frontier:
        run(frontier, lambda: (loads.append(load(frontier)), finish_all(frontier)))
    assert loads == [{"b": 4, "d": 4, "c": 2}, {"b": 4, "d": 1, "a": 1}, {"b": 1}]


@pytest.mark.parametrize("seed", range(20))
def test_it_grows_during_a_crawl_and_gives_each_entry_once(seed):
    chance, lines, finished = random.Random(seed), list(range(1, 21)), []

    def step():
        assert len(load(frontier)) <= ROOM.hosts
        assert max(load(frontier).values()) <= ROOM.most_for_a_host
        visit = chance.choice(list(frontier.in_flight.values()))
        if len(lines) < 200:  # for hosts that are under way, waiting, finished or new
            new = range(len(lines) + 1, len(lines) + 1 + chance.randrange(4))
            lines.extend(new)
            frontier.add([Entry(n, f"http://{chance.choice('abcdefgh')}.test/{n}") for n in new])
        finished.append(visit.entry.line)
        frontier.finish(visit.id)

    with listing(chance.choices("abcde", k=20)) as frontier:
        assert run(frontier, step) == len(lines) > 20
    assert sorted(finished) == lines


@pytest.mark.parametrize(("leaves", "in_flight"), [(True, [4, 8, 10]), (False, [4, 4, 4])])
def test_a_visit_that_is_redirected_elsewhere_makes_room_at_its_host(leaves, in_flight):
    seen = []

    def step():
        seen.append(len(frontier.in_flight))
        for visit in frontier.in_flight.values():
            visit.has_left_host = leaves
            assert frontier.redirected(visit, request=None)
        if len(seen) >= 3:
            finish_all(frontier)

    with listing("a" * 10) as frontier:
        assert run(frontier, step) == 10
    assert seen[:3] == in_flight


def test_redirected_visits_do_not_pile_up_without_end(monkeypatch):
    monkeypatch.setattr(frontier_module, "_MAX_REDIRECTED", 10)
    seen = []

    def step():
        seen.append(len(frontier.in_flight))
        for number in frontier.in_flight:
            frontier.leave_host(number)
        if len(seen) % 10 == 0:
            finish_all(frontier)

    with listing("a" * 100) as frontier:
        assert run(frontier, step) == 100
    assert 10 < max(seen) <= 10 + ROOM.most_for_a_host


@pytest.mark.parametrize("entries_of_a_host", [1, 10**6])
def test_memory_does_not_grow_with_the_list(entries_of_a_host):
    def peak(count):
        hosts = (f"h{n // entries_of_a_host}" for n in range(count))
        tracemalloc.start()
        try:
            with listing(hosts, Room(hosts=50, entries=100)) as frontier:
                assert run(frontier, lambda: finish_all(frontier)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # Keeping so much as a number for each entry would take more than this.
    assert peak(3000) - peak(1000) < 2000 * 20
