"""What fits on an engine of scikit-learn share."""

import numpy as np
import pytest

from statclf import StatclfError, set_seed
from statclf.models.engines.engine import drawn_seed, engine_errors, in_group_order


def test_seeds_follow_the_stream():
    set_seed(1)
    first = [drawn_seed(), drawn_seed()]
    set_seed(1)
    assert drawn_seed() == first[0] != first[1]


def test_probabilities_are_put_in_the_order_of_the_groups():
    assert in_group_order(np.array([[0.75, 0.25]]), np.array([2, 0]), 3).tolist() == [[0.25, 0, 0.75]]


def test_an_error_of_the_engine_keeps_its_words():
    with pytest.raises(StatclfError, match="SVC failed: no luck"), engine_errors("SVC failed"):
        raise TypeError("no luck")
