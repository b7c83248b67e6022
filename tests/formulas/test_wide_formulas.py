"""Numeric columns are read in bulk, with the results and the checks that they get one at a time."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statclf as s
from statclf import StatclfError, StatclfWarning
from statclf.formulas.frame import model_frame

NAMES = [f"gene {j}" for j in range(150)]


def genes():
    """A frame as read from a file, in which every third column has integers."""
    rng = np.random.default_rng(1)
    columns = {name: rng.normal(size=30) if j % 3 else rng.integers(9, size=30) for j, name in enumerate(NAMES)}
    return pd.read_csv(io.StringIO(pd.DataFrame(columns).assign(y=np.arange(30) % 2).to_csv(index=False)))


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ " + " + ".join(f"`{name}`" for name in NAMES)], ids=["dot", "sum"])
def test_the_predictors_are_the_columns(formula):
    d = genes()
    frame = model_frame(formula, d)
    assert frame.design.predictor_names == [f"`{name}`" for name in NAMES]
    assert_array_equal(frame.features(), d[NAMES])
    assert_array_equal(frame.matrix(intercept=False), d[NAMES])


def test_factors_interactions_and_missing_values_among_many_numbers():
    d = genes().assign(**{"gene 4": list("abc") * 10})
    d.loc[7, "gene 100"] = np.nan
    frame = model_frame("y ~ . + `gene 1`:`gene 4`", d)
    kept = d.drop(index=7)
    dummies = pd.get_dummies(kept["gene 4"], drop_first=True, dtype=float)
    expected = np.column_stack([kept[NAMES[:4]], dummies, kept[NAMES[5:]], dummies.mul(kept["gene 1"], axis=0)])
    assert_array_equal(frame.features(), expected)
    assert_array_equal(frame.matrix(intercept=False), expected)
    assert frame.with_missing_values == ("`gene 100`",)


def test_a_fault_in_one_of_many_columns_is_named():
    d = genes()
    fit = s.naiveBayes("y ~ .", d)
    infinite = d.assign(**{"gene 80": np.where(d.index == 3, -np.inf, 1.5)})
    for call in (lambda: model_frame("y ~ .", infinite), lambda: s.predict(fit, infinite)):
        with pytest.raises(StatclfError, match=r"`gene 80` is infinite \(-inf\) in row 3"):
            call()
    with pytest.raises(StatclfError, match="`gene 80` is missing in row 3"):
        model_frame("y ~ .", infinite.replace(-np.inf, np.nan), na_action="na.fail")
    with pytest.raises(StatclfError, match="There are 2 columns named 'gene 9'"):
        model_frame("y ~ .", pd.concat([d, d["gene 9"]], axis=1))
    with pytest.raises(StatclfError, match="`gene 9` was numeric in the fit, but is text"):
        s.predict(fit, d.assign(**{"gene 9": "high"}))


def test_numbers_whose_sum_overflows_are_sound():
    d = pd.DataFrame({"y": [1.0, 2, 3], "x": [1e308, 1.5e308, 1.7e308]})
    assert_array_equal(model_frame("y ~ x", d).features()[:, 0], d.x)


def test_an_expansion_that_is_reused_still_warns_and_follows_the_columns():
    d = s.data("mtcars")
    for _ in range(2):
        with pytest.warns(StatclfWarning, match="right-hand side too"):
            s.lm("mpg ~ mpg + wt", d)
    assert s.lm("mpg ~ .", d[["mpg", "wt"]]).terms.term_labels == ["wt"]
    assert s.lm("mpg ~ .", d[["mpg", "hp"]]).terms.term_labels == ["hp"]


@pytest.mark.parametrize("argument", ["weights", "offset"])
@pytest.mark.parametrize("formula", ["y ~ {}", "{} ~ y"])
@pytest.mark.parametrize("lacking", ["x", "w"])
def test_a_column_may_have_the_name_of_an_argument(argument, formula, lacking):
    d = pd.DataFrame(np.random.default_rng(1).random((12, 3)), columns=["y", "x", "w"])
    d.loc[2, lacking] = np.nan
    expected = s.lm(formula.format("x"), d.dropna(), **{argument: "w"})
    renamed = d.rename(columns={"x": argument})
    fit = s.lm(formula.format(argument), renamed, **{argument: "w"})
    assert_allclose(s.coef(fit), s.coef(expected))
    assert_allclose(s.predict(fit, renamed), s.predict(expected, d))
