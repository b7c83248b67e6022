"""Making, binding, joining and reshaping frames, as a person types it. The scripts in tests/porting compare with R."""

import numpy as np
import pandas as pd
import pytest

import statclf
from statclf import StatclfError, StatclfWarning
from statclf import tidyverse as tv
from statclf.r import ALL, RowNumbers, data, index1, port, rows


def _random_frame(rng: np.random.Generator, count: int, name: str) -> pd.DataFrame:
    keys = {"key": rng.choice([1.0, 2.0, 3.0, np.nan], count), "kind": rng.choice(["a", "B"], count)}
    return pd.DataFrame(keys | {name: np.arange(count, dtype=float)})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
def test_a_join_has_the_rows_of_a_merge_in_the_order_of_x(how, seed):
    rng = np.random.default_rng(seed)
    x = _random_frame(rng, 12, "ours")
    y = _random_frame(rng, 2 * seed + 1, "theirs")
    join = getattr(tv, f"{'full' if how == 'outer' else how}_join")
    expected = x.merge(y, how=how).sort_values(["ours", "theirs"], ignore_index=True)
    found = join(x, y, relationship="many-to-many").reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_column_type=False)
    assert sorted([*tv.semi_join(x, y)["ours"], *tv.anti_join(x, y)["ours"]]) == list(range(12))


@pytest.mark.parametrize("seed", range(3))
def test_the_wide_form_of_the_long_form_is_the_frame(seed):
    rng = np.random.default_rng(seed)
    wide = tv.tibble(id=np.arange(7.0), a=rng.random(7), b=np.where(rng.random(7) < 0.4, np.nan, 1))
    pd.testing.assert_frame_equal(tv.pivot_wider(tv.pivot_longer(wide, ["a", "b"])), wide)
    pd.testing.assert_frame_equal(tv.spread(tv.gather(wide, "name", "value", "a", "b"), "name", "value"), wide)


@pytest.mark.parametrize(
    "verb",
    [
        tv.as_tibble,
        tv.tibble,
        tv.bind_rows,
        tv.bind_cols,
        tv.drop_na,
        tv.remove_rownames,
        tv.rowid_to_column,
        lambda d: tv.add_row(d, x=3),
        lambda d: tv.add_column(d, z=3),
        lambda d: tv.left_join(d, d, by="name"),
        lambda d: tv.semi_join(d, d),
        lambda d: tv.replace_na(d, {"x": 0}),
        lambda d: tv.fill(d, "x"),
        lambda d: tv.separate(d, "name", ["u", "v"]),
        lambda d: tv.column_to_rownames(d, "name"),
        lambda d: tv.pivot_longer(d, "x", names_to="what"),
        lambda d: tv.uncount(d, 1),
    ],
)
def test_a_result_shares_nothing_with_the_users_frame(verb):
    frame = pd.DataFrame({"name": ["a-1", "b-2"], "x": [1.0, 2.0]})
    before = frame.copy()
    result = verb(frame)
    for position in np.flatnonzero(result.dtypes == np.float64):
        result.iloc[0, position] = -1.0
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


def test_an_index_with_a_name_is_never_lost():
    frame = pd.DataFrame({"x": [1.0, np.nan, 3.0]}, pd.Index([10, 20, 30], name="id"))
    labels = pd.DataFrame({"x": [3.0], "label": ["three"]})
    assert tv.as_tibble(frame).index.equals(frame.index)
    assert tv.left_join(frame, labels).index.equals(frame.index)
    assert tv.bind_cols(frame, y=[1, 2, 3]).index.equals(frame.index)
    assert list(tv.bind_rows(frame, frame).index) == [10, 20, 30] * 2
    assert list(tv.drop_na(frame).index) == [10, 30]
    assert list(rows(tv.as_tibble(frame), RowNumbers([3])).index) == [30]


def test_a_column_of_a_tibble_becomes_a_vector_only_when_asked():
    frame = tv.tibble(x=[1, 2], y=["a", "b"])
    assert tv.is_tibble(index1(frame, ALL, "x"))
    assert list(index1(frame, ALL, "x", drop=True)) == [1, 2]


def test_rows_that_multiply_unasked_give_a_warning():
    frame = tv.tibble(key=[1, 1], x=[1, 2])
    with pytest.warns(StatclfWarning, match="many-to-many"):
        assert len(tv.inner_join(frame, frame, by="key")) == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: tv.tibble(x=[1, 2], y=[1, 2, 3, 4]), "has 4 values"),
        (lambda d: tv.tibble(x=d["x"], y=d["x"].iloc[::-1]), "order"),
        (lambda d: tv.tibble(d, x=1), "named 'x'"),
        (lambda d: tv.tribble(["a", "b"], [1]), "Row 1 has 1 values"),
        (lambda d: tv.column_to_rownames(d, "key"), "repeated"),
        (lambda d: tv.add_row(d, z=1), "no column 'z'"),
        (lambda d: tv.bind_rows(d, tv.tibble(x="text")), "cannot be combined"),
        (lambda d: tv.left_join(d, tv.tibble(key=1)), "cannot be combined"),
        (lambda d: tv.left_join(d, tv.tibble(z=1)), "no column in common"),
        (lambda d: tv.left_join(d, d, by="key", relationship="many-to-one"), "not many-to-one"),
        (lambda d: tv.cross_join(*[tv.tibble(x=np.zeros(20_000))] * 2), "too large"),
        (lambda d: tv.expand_grid(a=np.zeros(20_000), b=np.zeros(20_000)), "too large"),
        (lambda d: tv.uncount(d, 1e12), "too large"),
        (lambda d: tv.union(d, d[["x"]]), "same columns"),
        (lambda d: tv.pivot_longer(d, ["key", "x"]), "cannot be combined"),
        (lambda d: tv.pivot_wider(d, names_from="key", values_from="x"), "same cell"),
        (lambda d: tv.replace_na(d, 0), "a value for each column"),
    ],
)
def test_a_refusal_names_its_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call(tv.tibble(key=["a", "a", "b"], x=[1, 2, 3]))


def test_only_the_tidyverses_tidy_has_dots():
    fit = statclf.lm("mpg ~ wt", data=data("mtcars"))
    own = statclf.tidy(fit)
    brooms = tv.tidy(fit)
    assert list(own.columns[-1:]) == ["p_value"]
    assert list(brooms.columns[-1:]) == ["p.value"]
    np.testing.assert_array_equal(own["p_value"], brooms["p.value"])


def test_a_port_has_pandas_subscripts_only_for_a_frame_that_is_no_tibble():
    python = port('library(dplyr)\nd <- read.csv("d.csv")\nfilter(d, x > 1)[, 2]\nas_tibble(d)[, 2]')
    assert python.count(".iloc[:, 1]") == 1
    assert "index1(as_tibble(d), ALL, 2)" in python
