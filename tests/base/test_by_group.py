"""Totals and orders within groups equal pandas', on random rows with missing values."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError
from statclf.r import ave, by, factor, findInterval, levels, median, reorder, rle, rowsum, sum_, tabulate, xtabs


@pytest.fixture(params=range(3))
def rows(request):
    generator = np.random.default_rng(request.param)
    frame = pd.DataFrame({"g": generator.choice(list("abcd"), 60), "h": generator.integers(1, 4, 60)})
    frame["y"] = generator.normal(size=60)
    frame.loc[generator.choice(60, 5), "g"] = None
    return frame


def test_xtabs_is_a_pivot_table(rows):
    expected = rows.pivot_table("y", "g", "h", "sum", fill_value=0)
    assert xtabs("y ~ g + h", rows).to_numpy() == pytest.approx(expected.to_numpy())
    assert xtabs("~ g", rows, addNA=True).sum() == len(rows)
    assert tabulate(rows.h).tolist() == xtabs("~ h", rows).to_numpy().tolist()


def test_results_go_back_to_their_rows_and_levels(rows):
    before = rows.copy()
    groups = rows.groupby("g").y
    assert ave(rows.y, rows.g) == pytest.approx(groups.transform("mean").fillna(rows.y).to_numpy())
    assert levels(reorder(rows.g, rows.y, median)).tolist() == groups.median().sort_values().index.tolist()
    assert by(rows.y, rows.g, sum_).values.to_dict() == pytest.approx(groups.sum().to_dict())
    assert rowsum(rows.y, rows.h).to_numpy().ravel() == pytest.approx(rows.groupby("h").y.sum().to_numpy())
    pd.testing.assert_frame_equal(rows, before)


def test_runs_make_up_the_vector(rows):
    runs = rle(rows.h)
    assert np.repeat(runs.values, runs.lengths).tolist() == rows.h.tolist()
    assert np.diff(runs.values).all()


def test_missing_values_get_a_level_only_on_request(rows):
    assert factor(rows.g).isna().tolist() == rows.g.isna().tolist()
    assert (factor(rows.g, exclude=None) == "<NA>").tolist() == rows.g.isna().tolist()


def test_the_same_rows_in_another_order_are_refused(rows):
    for function in (ave, reorder, rowsum):
        with pytest.raises(StatclfError, match="order"):
            function(rows.h, rows.y.sort_values())


def test_bad_input_is_named():
    with pytest.raises(StatclfError, match="must be sorted"):
        findInterval(1, [2, 1])
    with pytest.raises(StatclfError, match="too large"):
        tabulate([1e12])
