import pytest

from benchmarks import table
from benchmarks.contestant import OURS, Measurement
from benchmarks.race import Race

RACE = Race("sorting", [], print, {"slow": print, "quick": print}, target=3)


def took(seconds, threads=2):
    return Measurement(seconds, 50_000_000, None, threads, threaded=False)


def test_the_speed_up_is_over_the_fastest_peer():
    results = {OURS: took(0.5), "slow": took(9), "quick": took(2, threads=1)}
    assert table.row(RACE, "g", 1000, results) == (
        "| g | 1,000 | 500 ms, 50 MB | 9 s, 50 MB | 2 s on one thread, 50 MB | 4.0× |"
    )
    assert table.speed_up({OURS: took(1)}) is None


@pytest.mark.parametrize(("ratios", "met"), [([2, 5], True), ([2, 4], False), ([1.4, 100], False)])
def test_a_target_needs_the_mean_and_half_of_it_everywhere(ratios, met):
    assert table.verdict(RACE, ratios).endswith(": met.") == met
