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


def test_only_like_r_drops_the_guards_of_binding_and_choosing_rows():
    frame = r.data_frame(a=r.c(1, 2, 3))
    none = r.which(frame["a"] > 9)
    assert (len(r.rows(frame, -none)), len(r.rows(frame, -none, like_r=True))) == (3, 0)
    assert r.cbind(["a", "b"], [1, 2]).iat[0, 1] == 1
    assert r.cbind(["a", "b"], [1, 2], like_r=True)[0, 1] == "1"
    with pytest.raises(StatclfError, match="lengths differ"):
        r.cbind([1, 2, 3, 4], [1, 2])
    with pytest.raises(StatclfError, match="different orders"):
        r.data_frame(frame, frame.iloc[::-1])
    assert r.data_frame(frame, frame.iloc[::-1], like_r=True)["a.1"].tolist() == [3, 2, 1]
    with pytest.raises(StatclfError, match="not one of the factor's levels"):
        r.replace1(r.factor(["a"]), 1, value="b")


@pytest.mark.parametrize("seed", range(10))
def test_merge_pairs_the_rows_that_pandas_pairs(seed):
    draw = np.random.default_rng(seed)
    left, right = (
        pd.DataFrame({"k": draw.integers(0, 12, size), name: np.arange(size, dtype=float)})
        for name, size in zip("ab", draw.integers(0, 150, 2), strict=True)
    )
    ours = r.merge(left, right, all=True)
    assert ours["k"].is_monotonic_increasing
    expected = left.merge(right, how="outer")
    assert_array_equal(*(each.sort_values(["k", "a", "b"]).to_numpy(float) for each in (ours, expected)))


@pytest.mark.parametrize("margins", [(1,), (3,), (1, 2), (3, 1), (2, 3)])
def test_apply_sums_an_array_as_numpy_does(margins):
    cube = np.random.default_rng(1).integers(0, 9, (2, 3, 4)).astype(float)
    expected = np.einsum("abc->" + "".join("abc"[margin - 1] for margin in margins), cube)
    assert_array_equal(r.apply(cube, r.c(*margins), r.sum_), expected)


def test_a_further_argument_that_the_function_lacks_is_named():
    with pytest.raises(StatclfError, match="no argument 'power'"):
        r.sapply([1, 2], lambda x: x, power=2)
