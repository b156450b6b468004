import pytest

from benchmarks.accuracy import PARTS, run_without
from tests.graphs import karate


@pytest.mark.parametrize("part", PARTS)
def test_auto_runs_with_each_part_left_out(part):
    found = run_without(part, karate(), 0)
    assert found.summary["selection"]["has_structure"]


def test_leaving_out_the_affinities_leaves_fewer_candidates():
    whole, plain = (
        run_without(part, karate(), 0).summary["selection"]["n_candidates"]
        for part in ("nothing", "affinities")
    )
    assert plain < whole / 2
