import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from coterie.measures.agreement import agreement


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from([1, 2, 5, 40, 3000]), st.integers(1, 9), st.integers(1, 9), st.integers(0))
def test_scores_match_scikit_learn_on_the_labelled_nodes(n, known_count, found_count, seed):
    random = np.random.default_rng(seed)
    groups = random.integers(-1, known_count, n)
    groups[0] = 0
    noise = random.integers(found_count, size=n)
    found = np.where(random.random(n) < 0.5, groups % found_count, noise).astype(np.uint32)
    labelled = groups[groups >= 0], found[groups >= 0]
    expected = {
        "nmi": metrics.normalized_mutual_info_score(*labelled),
        "ami": metrics.adjusted_mutual_info_score(*labelled),
        "ari": metrics.adjusted_rand_score(*labelled),
    }
    assert agreement(groups, found) == pytest.approx(expected, abs=1e-8)
