"""Formulas: their terms, their design matrices and their refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, coef, fitted, formula, lm, model_matrix, predict, terms, update
from statclf.formulas.frame import model_frame


@pytest.fixture
def d():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(60, 3)), columns=["y", "x", "z"])
    return frame.assign(
        k=np.arange(60) % 4,
        g=list("abc") * 20,
        f=pd.Categorical(["lo", "hi", "mid", "hi"] * 15, ["lo", "mid", "hi"], ordered=True),
        one="k",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ C(factor(x > 0), contr.sum(2))", r"contr.sum in place of contr.sum\(2\)"),
        ("y ~ X", "no column 'X'.*Did you mean 'x'"),
        ("y ~ x +", "character 8.*ends"),
        ("y ~ x z", r"character 7: an operator is missing.*\n  y ~ x z\n        \^"),
        ("y ~ (x + z", r"'\(' is never closed"),
        ("y ~ x)", "closes no parenthesis"),
        ("y ~ I(g == 'a)", "never closed"),
        ("y ~ x[1]", "To choose rows, use subset"),
        ("y ~ I(x<-1)", "cannot assign"),
        ("y ~ I(0 < x < 1)", "chained"),
        ("y + x", 'exactly one "~"'),
        ("~ x", "no response"),
        ("y ~ lg(x)", "Unknown function 'lg'.*'log'"),
        ("y ~ np.lg(x)", "Unknown function 'np.lg'.*'np.log'"),
        ("y ~ eval('1')", "Unknown function 'eval'"),
        ("y ~ poly(x, 2, raw=True)", "R writes TRUE"),
        ("y ~ poly(x, 2, coefs=1)", "'coefs' is unknown"),
        ("y ~ poly(k, 4)", "less than the number of distinct values"),
        ("y ~ log(g)", r"In log\(g\).*text"),
        ("y ~ log()", "'x' is missing"),
        ("y ~ sqrt(x, 2)", "too many arguments"),
        ("y ~ x + one", "one has only one level"),
        ("y ~ 2*x", r"inside I\(\)"),
        ("y ~ x^0.5", r"inside I\(\)"),
        ("y ~ (1 | g)", "mixed models"),
        ("y ~ I(x + c(1, 2))", "unequal length"),
        ("y ~ I(1)", "length 1"),
        ("y ~ I(x > 0 && z > 0)", "row by row"),
        ("y ~ I(f > 'top')", "not a level"),
        ("y ~ as.numeric(g)", "'a' is not a number"),
        ("y ~ log(k)", r"log\(k\) is infinite.*row 0"),
        ("y ~ I(x + NA)", "No rows are left"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, "nested too deeply"),
        ("y ~ " + "-" * 5000 + "x", "nested too deeply"),
        ("y ~ x" + " + x" * 60_000, "limit is 200,000"),
        ("y ~ factor(x) * factor(z) * factor(y)", "limit is 20,000"),
        ("y ~ poly(x, 1e9, raw=TRUE)", "at most 100"),
        ("y ~ bs(x, df=1e9)", "at most 1000"),
        ("y ~ I(k %in% 1:1e12)", "limited"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_formula_is_refused_with_its_cause(d, text, message):
    with pytest.raises(StatclfError, match=message):
        lm(text, d)


@pytest.mark.parametrize("pattern", ["({})^26", "({})^1000000000"])
def test_an_explosion_of_terms_is_refused(pattern):
    with pytest.raises(StatclfError, match="20,000"):
        terms("y ~ " + pattern.format("+".join(f"v{i}" for i in range(26))))


def test_thousands_of_terms_parse_and_pickle():
    expanded = terms("y ~ " + " + ".join(f"v{i}" for i in range(5000)))
    assert len(pickle.loads(pickle.dumps(expanded)).term_labels) == 5000


@pytest.mark.parametrize("name", ["a b", "a`b", "a\\b", "x + z", "__import__('os')", "1st", "if", "TRUE", "é", 7])
def test_any_column_name_survives_a_dot_and_an_update(d, name):
    fit = lm("y ~ .", d[["y", "x", "z"]].rename(columns={"x": name}))
    np.testing.assert_allclose(coef(update(fit, ". ~ . - z")), coef(lm("y ~ x", d)))


@pytest.mark.parametrize(
    "term",
    [
        *("I(x - mean(x))", "I(scale(x)^2)", "I(x / max(x))", "cut(x, 3)", "cut(x, quantile(x), include.lowest=TRUE)"),
        *("as.numeric(f)", "as.numeric(factor(g))", "relevel(g, 'b')", "factor(k, labels='L')", "I(f > 'lo')"),
        *("poly(x, z, degree=2)", "bs(x, 5)", "ns(x, 3)", "interaction(g, k)", "C(g, sum)", "ordered(k)"),
    ],
)
def test_one_new_row_predicts_as_it_was_fitted(d, term):
    fit = lm(f"y ~ {term}", d)
    for row in 1, 2, 7:
        new = d.iloc[[row]].astype({"f": str})
        assert predict(fit, new).loc[row] == pytest.approx(fitted(fit).loc[row])


def test_new_data_is_checked(d):
    fit = lm("y ~ x + factor(k) + f", d)
    for change, message in [
        ({"k": 9}, "factor\\(k\\).*9"),
        ({"f": "top"}, 'f has the new level "top"'),
        ({"x": "1"}, "x was"),
    ]:
        with pytest.raises(StatclfError, match=message):
            predict(fit, d.assign(**change))
    assert predict(fit, d.assign(f=np.nan)).isna().all()
    assert predict(fit, d.head(0)).empty


def test_a_removed_column_may_be_of_any_type_and_absent_later(d):
    dated = d[["y", "x"]].assign(when=pd.Timestamp("2020-01-01"))
    assert len(predict(lm("y ~ . - when", dated), d[["x"]])) == 60


def test_rows_that_a_transform_loses_are_reported(d):
    with pytest.warns(StatclfWarning, match=r"sqrt\(x\) is undefined") as said:
        assert lm("y ~ sqrt(x)", d).nobs() == (d.x >= 0).sum()
    assert said[0].filename == __file__


def test_the_callers_function_cannot_change_the_data(d):
    def doubled(x):
        x *= 2
        return x

    before = d.copy()
    fit = lm("y ~ doubled(x)", d, functions={"doubled": doubled})
    pd.testing.assert_frame_equal(d, before)
    np.testing.assert_allclose(predict(fit, d), fitted(lm("y ~ x", d)))


def test_vectors_with_other_labels_pair_by_position(d):
    weights = pd.Series(np.arange(1.0, 61), index=range(100, 160))
    np.testing.assert_allclose(coef(lm("y ~ x", d, weights=weights)), coef(lm("y ~ x", d, weights=weights.to_numpy())))
    with pytest.raises(StatclfError, match="59.*60"):
        lm("y ~ x", d, weights=weights[1:])


def test_formula_is_text_that_prints_as_in_r(d):
    text = formula(lm("y~.", d[["y", "x", "z"]]))
    assert text == repr(text) == "y ~ x + z"
    assert update(text, "log(.) ~ .*g - 1") == "log(y) ~ x + z + g + x:g + z:g - 1"


@pytest.mark.parametrize("text", ["y ~ h*x + z", "y ~ 0 + h:g + x", "y ~ h + i + h:z", "y ~ 0 + h"])
def test_coded_factors_multiply_like_dense_dummies(text):
    generator = np.random.default_rng(1)
    d = pd.DataFrame(generator.normal(size=(300, 3)), columns=["y", "x", "z"])
    d = d.assign(
        **{name: pd.Categorical(generator.integers(0, n, 300)) for name, n in [("h", 20), ("i", 18), ("g", 2)]}
    )
    block = model_frame(text, d).columns().block()
    dense = model_matrix(text, d).to_numpy()
    weights = generator.random(300)
    beta = generator.normal(size=dense.shape[1])
    assert block.dummies is not None
    np.testing.assert_allclose(block.gram(weights), dense.T @ (dense * weights[:, None]), atol=1e-12)
    np.testing.assert_allclose(block @ beta, dense @ beta)
    np.testing.assert_allclose(block.transposed_times(weights), weights @ dense)
    for rows, count in (300, 3), (300, 1), (300, 0), (0, 2):
        values = generator.normal(size=(rows, count))
        np.testing.assert_allclose(block[:rows].transposed_times(values), dense[:rows].T @ values, atol=1e-12)
    np.testing.assert_allclose(block.tocsr().toarray(), dense)
