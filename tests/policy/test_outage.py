"""Whose fault a failure is."""

import pytest

from titlespider.crawl.policy.outage import FirstFailures, Outage, Periods


def knowing(hosts):
    outage = Outage(now=0, rank=lambda seconds: seconds)
    for host in hosts:
        outage.answered(now=2, sent_at=1)
        outage.remember(host, site=1)
    return outage


def test_a_failure_is_believed_once_a_later_request_is_answered():
    outage = knowing("abc")
    outage.answered(now=11, sent_at=9)
    assert outage.is_in_doubt(failed_at=10)
    outage.answered(now=12, sent_at=10.5)
    assert not outage.is_in_doubt(failed_at=10)
    assert outage.past.seconds_within(0, 12) == 0


@pytest.mark.parametrize("hosts", ["", "a"])
def test_too_few_sites_cannot_show_an_outage(hosts):
    assert not knowing(hosts).is_in_doubt(failed_at=10)


@pytest.mark.parametrize(
    ("hosts", "failed", "is_down"),
    [("abcde", "ab", False), ("abcde", "aaa", False), ("abcde", "abc", True), ("ab", "ab", True)],
)
def test_it_takes_several_sites_that_stop_together(hosts, failed, is_down):
    outage = knowing(hosts)
    for host in failed:
        outage.probe_failed(host, sent_at=5)
    assert outage.is_down is is_down


def test_only_a_first_failure_that_settles_nothing_calls_for_another_probe():
    outage = knowing("abcde")
    assert [outage.probe_failed(host, 5) for host in "aabcd"] == [True, False, True, False, False]


def test_an_answer_between_probes_clears_the_suspicion():
    outage = knowing("abcde")
    outage.probe_failed("a", sent_at=5)
    outage.answered(now=7, sent_at=6)
    for host, sent_at in [("b", 6.5), ("c", 8), ("d", 9)]:
        outage.probe_failed(host, sent_at)
    assert not outage.is_down


def test_an_outage_covers_a_failure_that_a_late_answer_followed():
    outage = knowing("ab")
    outage.answered(now=6, sent_at=3)
    outage.probe_failed("a", 7)
    outage.probe_failed("b", 8)
    outage.answered(now=47, sent_at=46)
    assert not outage.is_down
    assert outage.past.seconds_within(4, 5) == 1
    assert outage.past.seconds_within(0, 100) == 44


def test_quick_sites_are_kept_and_probed_first_until_they_fail():
    outage = knowing("")
    for seconds in [2, 1, 3, *range(10, 200)]:
        outage.remember(f"h{seconds}", seconds)
    assert outage.hosts_to_probe()[:2] == ["h1", "h2"]
    outage.probe_failed("h1", 5)
    assert outage.hosts_to_probe()[:2] == ["h2", "h3"]


@pytest.mark.parametrize(("hosts", "seconds"), [(19, 0), (20, 5), (60, 15), (5000, 30)])
def test_the_more_sites_fail_from_the_start_the_longer_they_are_tried(hosts, seconds):
    first, names = FirstFailures(longest=30), list(map(str, range(hosts)))
    assert sum(first.is_in_doubt(100 + second, names) for second in range(60)) == seconds


@pytest.mark.parametrize(("first_answer", "seconds_down"), [(2, 0), (20, 15)])
def test_a_late_first_answer_ends_an_outage(first_answer, seconds_down):
    outage = knowing("")
    outage.answered(now=first_answer, sent_at=1)
    outage.answered(now=50, sent_at=49)
    assert outage.past.seconds_within(0, 60) == seconds_down


def test_periods_that_overlap_count_once():
    periods = Periods()
    for start, end in [(0, 2), (1, 3), (10, 12)]:
        periods.add(start, end)
    assert [periods.seconds_within(*span) for span in [(0, 99), (2, 11), (4, 9)]] == [5, 2, 0]
