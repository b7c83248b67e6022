"""The matrix and the seed that fits on an engine of scikit-learn share."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, set_seed
from statclf.formulas.frame import model_frame
from statclf.formulas.matrix_frame import matrix_frame
from statclf.formulas.new_rows import new_frame
from statclf.models.engines.columns import TreeColumns
from statclf.models.engines.engine import drawn_seed, engine_errors, in_group_order

ROWS = pd.DataFrame(
    {
        "y": [1.0, 2, 3],
        "size": pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True),
        "x": [0.5, 1.5, 2.5],
        "g": ["b", "a", "c"],
        "two": ["no", "yes", "no"],
        "one": ["k", "k", "k"],
    }
)
EXPECTED = [[1, 0.5, 0, 1, 0, 0, 1], [3, 1.5, 1, 0, 0, 1, 1], [2, 2.5, 0, 0, 1, 0, 1]]


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ . - 1"])
def test_each_kind_of_factor_has_the_columns_that_a_tree_needs(formula):
    frame = model_frame(formula, ROWS)
    columns = TreeColumns.of(frame.design)
    assert columns.names == ["size", "x", "ga", "gb", "gc", "twoyes", "onek"]
    assert columns.matrix(frame).tolist() == EXPECTED
    assert columns.variables == ["size", "x", "g", "two", "one"]
    assert columns.totals_by_variable(np.ones(7)).tolist() == [1, 1, 3, 1, 1]


def test_a_missing_level_is_missing_in_all_its_columns():
    design = model_frame("y ~ x + g", ROWS).design
    rows = new_frame(design, {"x": [1, np.nan], "g": [None, "a"]}, keeps_missing_predictors=True)
    expected = [[1, np.nan, np.nan, np.nan], [np.nan, 1, 0, 0]]
    np.testing.assert_array_equal(TreeColumns.of(design).matrix(rows), expected)


def test_each_column_of_a_matrix_is_a_variable():
    frame = matrix_frame(ROWS[["x", "y"]], np.zeros(3), "y")
    columns = TreeColumns.of(frame.design)
    assert columns.variables == ["x", "y"]
    assert columns.variable_of_column.tolist() == [0, 1]
    np.testing.assert_array_equal(columns.matrix(frame), ROWS[["x", "y"]])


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
