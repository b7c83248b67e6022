"""The quick ways of gathering, binding and drawing give what the general ways give."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from statclf import StatclfError, r
from statclf.base.values import as_doubles, joined, number_text
from statclf.printing.numbers import as_character

SINGLES = [2, 0.5, r.NA, True, "a", np.int64(100_000), np.float64(1e5), np.bool_(False)]


@pytest.mark.parametrize(("first", "second"), list(itertools.product(SINGLES, repeat=2)))
def test_single_values_are_gathered_as_they_are_joined(first, second):
    values = [first, second, first]
    expected = pd.Series(joined([as_doubles(value) for value in values]).values)
    pd.testing.assert_series_equal(pd.Series(r.c(*values)), expected)
    pd.testing.assert_series_equal(pd.Series(r.sapply(range(3), values.__getitem__)), expected)


def test_a_number_beyond_floating_point_is_refused():
    with pytest.raises(StatclfError, match="too large"):
        r.c(10**400, 2)


def test_numbers_are_written_as_r_writes_them():
    draws = np.random.default_rng(1).normal(size=30)
    numbers = [float(np.round(x * 10.0**power, places)) for x in draws for power in range(-6, 18) for places in (-4, 6)]
    assert list(map(number_text, numbers)) == list(map(as_character, numbers))


def overwrite(values):
    values[:] = values[::-1].copy()
    return values


def test_a_function_cannot_change_the_data_that_it_is_applied_to():
    frame = r.data_frame(x=r.c(1, 2, 3), g=r.factor(["a", "a", "b"]))
    matrix = np.arange(6.0).reshape(3, 2)
    before = frame.copy(), matrix.copy()
    r.lapply(frame, overwrite)
    r.sapply(r.list_(matrix), overwrite)
    r.mapply(overwrite, r.list_(matrix))
    r.apply(matrix, 1, overwrite)
    r.apply(matrix, 2, overwrite)
    r.tapply(frame.x, frame.g, overwrite)
    overwrite(r.as_list(frame)["g"])
    assert frame.equals(before[0])
    assert_array_equal(matrix, before[1])


def test_rows_have_the_names_of_the_columns():
    assert_array_equal(r.apply(r.data_frame(a=r.c(1, 2), b=r.c(5, 7)), 1, lambda row: row["b"]), [5, 7])


def test_a_missing_level_stays_missing_in_a_bound_matrix():
    levels = r.factor(["b", None, "a"])
    assert_array_equal(r.rbind(levels), [[2, np.nan, 1]])
    assert_array_equal(r.cbind(levels), [[2], [np.nan], [1]])


def test_a_missing_row_can_go_below_a_factor():
    assert r.rbind(r.data_frame(g=r.factor(["a"])), r.NA).g.isna().tolist() == [False, True]


def test_frames_stack_alike_whether_or_not_their_types_agree():
    top = r.data_frame(x=r.c(1, 2), g="u")
    expected = r.data_frame(x=r.c(1, 2, 3), g=r.c("u", "u", "v"))
    for below in (r.data_frame(x=3, g="v"), r.data_frame(g="v", x=np.int64(3))):
        stacked = r.rbind(top, below)
        pd.testing.assert_frame_equal(stacked, expected)
        stacked.iloc[0, 0] = 9
    assert top.x.iloc[0] == 1


def test_rep_takes_dates_and_matrices():
    assert len(r.rep(r.as_Date("2020-01-31"), 3)) == 3
    assert_array_equal(r.rep(r.matrix(r.seq(1, 4), 2), 2), [1, 2, 3, 4, 1, 2, 3, 4])


@pytest.mark.parametrize("draw", [r.rnorm, r.runif])
def test_few_draws_at_a_time_are_those_of_many(draw):
    r.set_seed(3)
    few = np.concatenate([draw(5, 1, 2.5) for _ in range(20)])
    r.set_seed(3)
    assert_array_equal(few, draw(100, [1], [2.5]))
