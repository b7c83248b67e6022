"""dplyr's verbs as they are typed, against plain Python on random frames. R's own results are in tests/porting."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, data, sample
from statclf.base.tibbles import is_tibble
from statclf.r import mean, sd
from statclf.tidyverse import (
    across,
    add_count,
    arrange,
    as_tibble,
    bind_rows,
    count,
    desc,
    distinct,
    filter_,
    group_by,
    group_vars,
    lag,
    left_join,
    mutate,
    pull,
    rename,
    select,
    slice_,
    slice_head,
    span,
    summarise,
    transmute,
    ungroup,
    without,
)


def random_frame(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 40)
    text = random.choice(np.array(["a", "B", "b", "é", "Z", None], dtype=object), size)
    numbers = np.where(random.random(size) < 0.2, np.nan, random.integers(0, 4, size))
    return pd.DataFrame({"g": text, "k": numbers, "x": random.normal(size=size), "id": np.arange(size)})


def key_of(row):
    return tuple((True, 0) if pd.isna(value) else (False, value) for value in (row.g, row.k))


def rows_by_key(frame):
    groups = {}
    for row in frame.itertuples():
        groups.setdefault(key_of(row), []).append(row)
    return groups


@pytest.mark.parametrize("seed", range(15))
def test_groups_are_sorted_by_code_point_with_missing_values_last(seed):
    frame = random_frame(seed)
    expected = sorted(rows_by_key(frame).items())
    result = summarise(group_by(frame, "g", "k"), n=len, total=lambda d: d["x"].sum())
    assert [key_of(row) for row in result.itertuples()] == [key for key, _ in expected]
    assert result["n"].tolist() == count(frame, "g", "k")["n"].tolist() == [len(rows) for _, rows in expected]
    assert result["total"].tolist() == pytest.approx([sum(row.x for row in rows) for _, rows in expected])
    assert arrange(frame, "g", "k")["id"].tolist() == [row.id for _, rows in expected for row in rows]
    assert slice_head(group_by(frame, "g", "k"))["id"].tolist() == [rows[0].id for _, rows in expected]


@pytest.mark.parametrize("seed", range(15))
def test_each_row_gets_the_value_of_its_own_group(seed):
    frame = random_frame(seed)
    groups = rows_by_key(frame)
    firsts = [groups[key_of(row)][0].id for row in frame.itertuples()]
    assert mutate(frame, first=lambda d: d["id"].iloc[0], _by=["g", "k"])["first"].tolist() == firsts
    assert add_count(frame, "g", "k")["n"].tolist() == [len(groups[key_of(row)]) for row in frame.itertuples()]
    kept = filter_(group_by(frame, "g", "k"), lambda d: d["id"] == d["id"].min())
    assert kept["id"].tolist() == distinct(frame, "g", "k", _keep_all=True)["id"].tolist() == sorted(set(firsts))


VERBS = [
    lambda frame: mutate(frame, x=lambda d: d["x"] + 1),
    lambda frame: transmute(frame, "x"),
    lambda frame: select(frame, "x"),
    lambda frame: rename(frame, y="x"),
    lambda frame: filter_(frame, True),
    lambda frame: arrange(frame),
    lambda frame: group_by(frame, "g"),
    lambda frame: ungroup(frame),
    lambda frame: distinct(frame),
    lambda frame: pull(frame, "x").to_frame(),
]


@pytest.mark.parametrize("verb", VERBS)
def test_neither_a_verb_nor_a_change_to_its_result_changes_the_frame(verb):
    frame = random_frame(0)[["x", "g"]].copy()
    before = frame.copy()
    result = verb(frame)
    result.iloc[0, 0] = 99.0
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


def test_a_function_that_changes_its_rows_does_not_change_the_frame():
    frame = random_frame(0)
    before = frame.copy()

    def careless(d):
        d.loc[:, "x"] = 0.0
        return True

    filter_(frame, careless)
    summarise(frame, a=lambda d: d.pipe(careless))
    pd.testing.assert_frame_equal(frame, before)


def test_an_index_with_a_name_is_kept():
    frame = pd.DataFrame({"x": [3, 1, 2], "g": list("aab")}, pd.Index([70, 80, 90], name="patient"))
    assert arrange(frame, desc("x")).index.tolist() == [70, 90, 80]
    assert filter_(group_by(frame, "g"), lambda d: d["x"] > 1).index.tolist() == [70, 90]


def test_a_vector_pairs_by_position_unless_it_has_the_same_labels_in_another_order():
    cars = data("mtcars")
    assert mutate(cars, copy=cars["mpg"].to_numpy())["copy"].equals(cars["mpg"])
    for verb in (lambda x: mutate(cars, copy=x), lambda x: filter_(cars, x > 20)):
        with pytest.raises(StatclfError, match="order"):
            verb(cars["mpg"].sort_values())


def test_a_summary_hides_the_column_of_its_name():
    result = summarise(
        data("mtcars"), mpg=lambda d: mean(d["mpg"]), spread=lambda d: sd(d.mpg), top=lambda d: d.hp.max()
    )
    assert result.iloc[0].tolist() == pytest.approx([20.090625, np.nan, 335], nan_ok=True)


def test_the_marks_follow_pandas_methods_but_not_its_merge():
    grouped = group_by(data("mtcars"), "am", "vs")
    assert group_vars(grouped.head().assign(a=1).drop(columns="vs")).tolist() == ["am"]
    assert not is_tibble(grouped.merge(pd.DataFrame({"am": [1]})))


def test_row_numbers_are_values_although_they_can_be_called():
    cars = data("mtcars")
    drawn = sample(32, 30)
    assert len(slice_(cars, -drawn)) == 2
    assert mutate(cars.head(30), i=drawn)["i"].tolist() == drawn.to_numpy().tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: select(d, "mgp"), "no column 'mgp'. Did you mean 'mpg'"),
        (lambda d: select(d, 12), "the frame has 11"),
        (lambda d: select(d, span("mpg", without("cyl"))), "one column"),
        (lambda d: select(d, "mpg", mpg="cyl"), "named 'mpg'"),
        (lambda d: rename(d, mpg="cyl"), "named 'mpg'"),
        (lambda d: mutate(d, a=[1, 2]), "has 2 values, but must have 32 or 1"),
        (lambda d: mutate(d, lambda d: d["mpg"]), "needs a name"),
        (lambda d: mutate(d, a=1, _keep="used"), "list of the columns"),
        (lambda d: mutate(group_by(d, "am"), am=None), "ungroup"),
        (lambda d: mutate(d, across(["mpg", "wt"], mean, _names="{__import__('os')}")), "_names can hold"),
        (lambda d: filter_(d, "mpg > 20"), "no column 'mpg > 20'"),
        (lambda d: filter_(d, "mpg"), "true or false"),
        (lambda d: summarise(d, r=lambda d: d["mpg"]), "must have 1"),
        (lambda d: summarise(group_by(d, "am"), n=len, _by="vs"), "has groups already"),
        (lambda d: slice_(d, 1, -2), "all positive or all negative"),
        (lambda d: count(d.to_numpy(), "am"), "not a matrix"),
        (lambda d: count(d[["am", "am"]], "am"), "distinct names"),
    ],
)
def test_a_slip_is_named(call, message):
    with pytest.raises(StatclfError, match=message):
        call(data("mtcars"))


def test_a_result_can_be_put_back_in_a_frame_that_is_numbered_from_zero():
    frame = pd.DataFrame({"g": list("abab"), "x": [1.0, 2, 3, 4]})
    frame["m"] = frame.pipe(group_by, "g").pipe(mutate, m=lambda d: mean(d["x"])).pipe(pull, "m")
    frame["n"] = left_join(frame, count(frame, "g"), by="g")["n"]
    frame["k"] = as_tibble(frame)["x"]
    assert frame[["m", "n", "k"]].to_numpy().T.tolist() == [[2, 3, 2, 3], [2, 2, 2, 2], [1, 2, 3, 4]]


def test_a_function_whose_result_has_the_rows_in_another_order_is_refused():
    with pytest.raises(StatclfError, match="order"):
        mutate(data("mtcars"), running=lambda d: d.sort_values("wt")["mpg"].cumsum())


def test_large_whole_numbers_stay_distinct_or_are_refused():
    large = pd.DataFrame({"id": [2**60 + 1, 2**60 + 2]})
    assert arrange(large, desc("id"))["id"].tolist() == [2**60 + 2, 2**60 + 1]
    with_gap = pd.DataFrame({"id": pd.array([2**60 + 1, 2**60 + 2, None], dtype="Int64")})
    other = pd.DataFrame({"x": [1]})
    for call in (lambda: count(with_gap, "id"), lambda: bind_rows(large, other), lambda: lag(large["id"])):
        with pytest.raises(StatclfError, match="would lose digits"):
            call()
    assert len(count(with_gap.astype("string"), "id")) == 3
