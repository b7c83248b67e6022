"""Assignment to a subscript changes the chosen cells of a copy, and nothing else."""

import numpy as np
import pytest

from statclf import r


@pytest.mark.parametrize("seed", range(20))
def test_what_is_assigned_is_read_back_and_the_old_value_stays(seed):
    draw = np.random.default_rng(seed)
    values = draw.normal(size=(5, 3))
    whole = [values, r.as_data_frame(values), r.set_colnames(values, ["a", "b", "c"])][seed % 3]
    before = np.array(whole)
    rows = [draw.permutation(5)[:2] + 1, -draw.permutation(5)[:3] - 1, draw.permutation(5) < 2][seed // 3 % 3]
    column = int(draw.integers(1, 4))
    changed = r.replace1(whole, rows, column, value=r.c(7, 8))
    assert list(r.index1(changed, rows, column)) == [7, 8]
    assert (np.array(changed) != before).sum() == 2
    assert (np.array(whole) == before).all()
