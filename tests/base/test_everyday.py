"""Properties and refusals of base R's verbs. Their values are compared with R's in tests/porting/scripts."""

import builtins

import numpy as np
import pandas as pd
import pytest
import scipy

import statclf
from statclf import r


def test_the_second_import_hides_no_builtin_and_has_all_of_the_first():
    assert set(statclf.__all__) <= set(r.__all__)
    assert not set(r.__all__) & set(dir(builtins))
    assert len(set(r.__all__)) == len(r.__all__)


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


@pytest.mark.parametrize("seed", range(10))
def test_the_exact_test_of_any_table_agrees_with_that_of_two_by_two(seed):
    from statclf.numerics.exact_tables import exact_p_value

    counts = np.random.default_rng(seed).poisson(6, (2, 2))
    expected = scipy.stats.fisher_exact(counts).pvalue
    assert (exact_p_value(counts), r.fisher_test(counts).p_value) == pytest.approx((expected, expected))


@pytest.mark.parametrize("model", [r.pcr, r.plsr])
def test_all_components_give_least_squares_even_of_collinear_columns(model):
    cars = r.data("mtcars").assign(again=lambda d: d.wt + d.hp, flat=1.0)
    fit = model("mpg ~ wt + hp + again + flat", cars, scale=True)
    np.testing.assert_allclose(r.fitted(fit, ncomp=4), r.fitted(r.lm("mpg ~ wt + hp", cars)))
    scores = [r.cross_validate(each, folds=np.arange(32) % 4).mean for each in (fit, r.lm("mpg ~ wt + hp", cars))]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: r.matrix(0, 1e6, 1e6), "limit"),
        (lambda: r.outer(r.seq(1, 1e5), r.seq(1, 1e5)), "limit"),
        (lambda: r.replace1(r.c(1), 1e12, value=1), "limit"),
        (lambda: r.matrix(r.seq(1, 5), 2, 3), "5"),
        (lambda: r.as_numeric("a"), "not a number"),
        (lambda: r.index1(r.c(1, 2), r.c(-1, 2)), "mixed"),
        (lambda: r.index1(r.c(1, 2), slice(1, 2)), "counts from 0"),
        (lambda: r.holds(r.NA), "missing"),
        (lambda: r.t_test([1, 1, 1]), "constant"),
        (lambda: r.t_test("mpg ~ cyl", r.data("mtcars")), "two levels"),
        (lambda: r.chisq_test([1, 2], p=[0.5, 0.6]), "rescale_p"),
        (lambda: r.chisq_test(r.table(["a", "b"]), p=pd.Series({"a": 0.5, "c": 0.5})), "b"),
        (lambda: r.fisher_test(np.full((8, 8), 500)), "too many"),
        (lambda: r.vif(r.lm("mpg ~ wt + I(2 * wt)", r.data("mtcars"))), "aliased"),
        (lambda: r.pcr("Species ~ .", r.data("iris")), "numbers"),
    ],
)
def test_bad_input_is_refused(attempt, message):
    with pytest.raises(r.StatclfError, match=message):
        attempt()
