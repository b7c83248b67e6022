"""Tables of counts, and summaries of columns."""

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf.base.column_summaries import summarise
from statclf.base.contingency_table import Table
from statclf.base.tables import prop_table, table
from statclf.errors import StatclfError

CARS = s.data("mtcars")
COUNTS = s.table(CARS.am, CARS.vs)


@pytest.fixture
def counts():
    return table(guess=["No", "No", "Yes", "Yes", "Yes"], year=[2001, 2002, 2002, 2002, 2001])


@pytest.mark.parametrize("seed", range(5))
def test_counts_equal_a_crosstab(seed):
    rng = np.random.default_rng(seed)
    x = rng.choice(["a", "b", "c", None], 200)
    y = rng.integers(0, 4, 200)
    np.testing.assert_array_equal(table(x, y), pd.crosstab(x, y))
    assert sum(table(x, y, useNA="ifany")) == 200
    np.testing.assert_allclose(prop_table(table(x, y), 1).sum(axis=1), 1)


def test_vectors_pair_by_position():
    assert table(pd.Series([1, 2], index=[7, 0]), pd.Series([1, 2])).to_numpy().tolist() == [[1, 0], [0, 1]]


def test_a_table_is_indexed_by_label_and_converts_to_pandas_and_numpy(counts):
    assert counts["Yes", 2002] == counts["Yes", "2002"] == counts.to_pandas().loc["Yes", "2002"] == 2
    assert counts.to_pandas().index.name == "guess"
    assert list(counts) == [1, 1, 1, 2]
    assert np.sum(counts) == counts.sum() == sum(counts) == 5
    assert np.round(counts / 3, 1)["Yes", 2002] == 0.7
    assert table([1, 2], [1, 2], ["a", "b"]).to_pandas()["2", "2", "b"] == 1


def test_a_table_never_changes(counts):
    scaled = counts
    scaled /= 2
    counts.to_numpy()[:] = 0
    assert (scaled.sum(), counts.sum()) == (2.5, 5)


def test_prop_table_keeps_the_kind_of_its_input():
    assert prop_table([[1, 3], [2, 2]], 1).tolist() == [[0.25, 0.75], [0.5, 0.5]]
    assert prop_table(pd.Series({"a": 1, "b": 3})).to_dict() == {"a": 0.25, "b": 0.75}
    assert prop_table(pd.DataFrame({"a": [1, 3]}), 2).a.tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: table(), "from 1 to"),
        (lambda t: table([1, 2], [1]), "has 2.*has 1"),
        (lambda t: table([1], useNA="yes"), "useNA"),
        (lambda t: table([1], dnn=["a", "b"]), "dnn has 2"),
        (lambda t: table(*[range(1000)] * 8), "limit"),
        (lambda t: t["yes", 2001], "Did you mean 'Yes'"),
        (lambda t: t[0, 0], "to_numpy"),
        (lambda t: t[:1, :], "to_numpy"),
        (lambda t: t["Yes"], "2 labels"),
        (lambda t: t / t["Yes", :], "prop_table"),
        (lambda t: prop_table(t, 0), "1 for rows"),
        (lambda t: prop_table(t, "month"), "'guess', 'year'"),
        (lambda t: prop_table(["a"]), "numeric"),
        (lambda t: Table([1, 2], [["a"]]), "do not fit"),
        (lambda t: summarise(t), "not this Table"),
        (lambda t: summarise(None), "not this NoneType"),
        (lambda t: summarise([1], maxsum=0), "maxsum"),
        (lambda t: summarise(pd.DataFrame({"x": [1, "a"]})), "Column 'x'"),
        (lambda t: summarise(pd.DataFrame({"Lag1": [1]}))["lag1"], "Did you mean 'Lag1'"),
    ],
)
def test_bad_input_is_refused(counts, call, message):
    with pytest.raises(StatclfError, match=message):
        call(counts)


def test_a_summary_is_read_by_label():
    x = np.random.default_rng(1).normal(size=50)
    summary = summarise(pd.DataFrame({"x": x, "g": pd.Categorical(["a"] * 49 + [None])}))
    assert list(summary) == ["x", "g"]
    np.testing.assert_allclose(summary["x"], np.insert(np.quantile(x, [0, 0.25, 0.5, 0.75, 1]), 3, x.mean()))
    assert (summary["x"]["Max."], summary["g"]["a"], summary["g"]["NA's"]) == (x.max(), 49, 1)


def test_many_missing_values_do_not_wipe_out_small_statistics():
    assert "2e-09" in repr(summarise([2e-9] + [np.nan] * 30))


def test_a_column_with_no_statistics_does_not_stop_a_summary():
    summary = s.summary(pd.DataFrame({"wait": pd.to_timedelta([1, 2], "D"), "x": [1, 2]}))
    assert (summary["wait"]["Length"], summary["x"]["Mean"]) == (2, 1.5)


def test_a_table_divides_by_a_margin_whose_direction_is_stated():
    np.testing.assert_allclose(COUNTS / COUNTS.sum(1, keepdims=True), s.prop_table(COUNTS, 1))
