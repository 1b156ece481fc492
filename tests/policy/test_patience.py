"""How long a site is waited for, in simulated time."""

import pytest

from titlespider.crawl.policy.patience import Patience

TIMEOUT = 30


def site(stake, *, pages=0, robots=False):
    patience = Patience()
    for with_a_page in [False] * robots + [True] * pages:
        patience.answered(1, with_a_page=with_a_page)
    patience.at_stake(stake)
    return patience


def silences_borne(patience):
    return next(n for n in range(1, 100) if not patience.bears_silence(n * TIMEOUT))


@pytest.mark.parametrize(
    ("history", "silences"),
    [
        ({"stake": 3}, 1),
        ({"stake": 25}, 1),
        ({"stake": 200}, 3),
        ({"stake": 10**9}, 10),
        ({"stake": 4, "robots": True}, 1),
        ({"stake": 8, "robots": True}, 3),
        ({"stake": 24, "pages": 1}, 3),
        # The first silence of a site that has answered is of four requests, which makes ten.
        ({"stake": 10**9, "robots": True}, 7),
        ({"stake": 10**9, "pages": 10_000}, 7),
    ],
)
def test_patience_grows_with_the_stake_up_to_ten_timeouts(history, silences):
    assert silences_borne(site(**history)) == silences


def test_a_page_renews_the_patience():
    patience = site(24, pages=1)
    for round_number in range(20):
        assert patience.bears_silence(round_number) and patience.bears_silence(round_number)
        patience.answered(round_number, with_a_page=True)


def test_which_timeouts_tell_of_the_site():
    patience = site(100, pages=1)
    assert not patience.is_silence(0.5, hung_before=False)  # it has served a page since
    assert not patience.is_silence(2, hung_before=True)
    assert patience.is_silence(2, hung_before=False)
    patience.bears_silence(32)
    assert not patience.is_silence(2.1, hung_before=False)  # it hung together with that one
    assert patience.is_silence(32, hung_before=True)  # or second tries would add to the ten


@pytest.mark.parametrize(
    ("history", "seconds"),
    [
        ({"stake": 5}, 0),
        ({"stake": 5, "robots": True}, 1),
        ({"stake": 200}, 60),
        ({"stake": 5, "pages": 1}, 30),
    ],
)
def test_an_unreachable_site_is_waited_for_if_it_has_served_or_is_big(history, seconds):
    patience, now = site(**history), 10
    while wait := patience.wait_if_unreachable(now, TIMEOUT):
        now += wait
    assert seconds <= now - 10 < seconds + 5
