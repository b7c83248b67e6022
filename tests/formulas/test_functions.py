"""The functions of formulas come from the records, and are those that a person calls."""

import inspect
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from statclf import r
from statclf.errors import StatclfError, StatclfWarning
from statclf.rlang import records
from statclf.rlang.functions import formula_function
from statclf.rlang.records import RFunction, Trait

CARS = r.data("mtcars")
OF_WHOLE_COLUMNS = ["rank(wt)", "cumsum(wt)", "log(rev(wt))", "seq(wt)", "cumsum(wt > 3)", "match(wt, c(wt))"]


def test_a_package_must_be_the_functions_own():
    assert formula_function("base::cut") is formula_function("cut") is records.RECORDS["base::cut"]
    for name in ("Hmisc::cut", "mosaic::mean", "stats::log"):
        assert formula_function(name) is None
        with pytest.raises(StatclfError, match=f"Unknown function '{name}'"):
            r.lm(f"mpg ~ {name}(wt)", CARS)


@pytest.mark.parametrize("name", ["rnorm", "sample", "set.seed", "print", "cat", "read.csv", "data", "lm", "plot"])
def test_a_formula_neither_draws_nor_prints_nor_reads_nor_fits(name):
    assert formula_function(name) is None
    with pytest.raises(StatclfError, match=name):
        r.lm(f"mpg ~ {name}(wt)", CARS)


def test_a_plain_formula_loads_no_function():
    code = "import sys, statclf as s; s.lm('mpg ~ wt', s.data('mtcars')); print('statclf.base.factors' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b"False"


def test_a_trait_is_enough_for_a_new_function(monkeypatch):
    def shifted(x: object, by: float = 1) -> np.ndarray:
        assert isinstance(by, float)
        return np.asarray(x) ** 2 + by

    record = RFunction(("extra::shifted",), shifted, traits=Trait.ELEMENTWISE)
    monkeypatch.setitem(records.RECORDS, record.name, record)
    fit = r.lm("mpg ~ extra::shifted(wt, by = 2)", CARS)
    same = r.lm("mpg ~ I(wt^2 + 2)", CARS)
    assert_allclose(r.predict(fit, CARS.head(1)), r.predict(same, CARS.head(1)))
    assert_allclose(r.avg_slopes(fit).estimate, r.avg_slopes(same).estimate, 1e-6)


@pytest.mark.parametrize("name", ["sqrt", "exp", "log", "log10", "tanh", "asin", "floor", "lgamma", "qnorm", "plogis"])
def test_a_formula_a_vector_and_one_number_give_the_same(name):
    function = formula_function(name).function
    values = np.random.default_rng(1).uniform(size=50).tolist()
    assert_array_equal(r.model_matrix(f"~ 0 + {name}(x)", {"x": values}).iloc[:, 0], function(values))
    assert_array_equal([function(each) for each in values], function(values))


@pytest.mark.parametrize("term", OF_WHOLE_COLUMNS)
def test_a_whole_column_serves_only_the_fits_own_data(term, tmp_path):
    fit = r.lm(f"mpg ~ {term} + hp", CARS)
    assert_allclose(r.predict(fit, CARS), r.fitted(fit))
    for other in (CARS.head(1), CARS[::-1], CARS.assign(wt=np.where(CARS.am, CARS.wt, np.nan))):
        with pytest.raises(StatclfError, match="depends on the other rows"):
            r.predict(fit, other)
    with pytest.raises(StatclfError, match="depends on the other rows"):
        r.cross_validate(fit, len(CARS))
    r.save_model(fit, tmp_path / "model.json")
    assert "digest" not in (tmp_path / "model.json").read_text()
    with pytest.raises(StatclfError, match="once it is saved"):
        r.predict(r.load_model(tmp_path / "model.json"), CARS)


@pytest.mark.parametrize("term", ["paste(am, c('a', 'b'))", "I(wt * nchar(paste(hp, collapse = '')))"])
def test_a_function_of_each_row_neither_recycles_nor_joins_rows(term):
    with pytest.raises(StatclfError, match="unequal length|one value for each row"):
        r.lm(f"mpg ~ {term}", CARS)


def test_a_whole_column_has_no_slope_but_its_neighbours_have():
    fit = r.lm("mpg ~ rank(wt) + hp", CARS)
    assert_allclose(r.avg_slopes(fit, variables="hp").estimate, r.coef(fit)["hp"])
    with pytest.raises(StatclfError, match="no slope in wt"):
        r.avg_slopes(fit)


@pytest.mark.parametrize("term", ["rank(wt)", "match(cyl, gear)", "I(wt / IQR(wt))", "I(wt / length(wt))"])
def test_partitions_refuse_what_does_not_add(term):
    dask = pytest.importorskip("dask.dataframe")
    with pytest.raises(StatclfError, match="cannot be exact across the partitions"):
        r.lm(f"mpg ~ {term}", dask.from_pandas(CARS, npartitions=2))


@pytest.mark.parametrize(
    "term",
    [
        *("I(wt / mad(wt) / length(wt))", "I(wt - weighted.mean(wt, hp))", "I(wt > quantile(wt, 0.4, type = 2))"),
        *("match(cyl, c(8, 4, 6))", "ns(wt, knots = rev(quantile(wt, c(0.3, 0.6))))", "droplevels(factor(cyl))"),
        *("paste(am, vs)", "nchar(hp)", "grepl('^3', wt)"),
    ],
)
def test_a_saved_model_predicts_a_row_by_itself(term, tmp_path):
    fit = r.lm(f"mpg ~ {term}", CARS)
    r.save_model(fit, tmp_path / "model.json")
    assert_allclose(r.predict(r.load_model(tmp_path / "model.json"), CARS.tail(1)), r.fitted(fit).tail(1))


@pytest.mark.parametrize("name", ["mean", "sd", "sum_", "min_", "max_", "length"])
def test_short_arrays_give_what_lists_do(name):
    draws = np.random.default_rng(1).normal(size=150)
    for values in (*(draws[:count] for count in (1, 2, 9, 150)), np.array([1, np.nan]), np.array([-np.inf, 1])):
        assert_array_equal(getattr(r, name)(values), getattr(r, name)(values.tolist()))


def test_one_number_out_of_range_still_warns():
    with pytest.warns(StatclfWarning, match="sqrt is undefined"):
        assert r.is_nan(r.sqrt(-1.0))
    assert (r.exp(710.0), r.log(0.0)) == (np.inf, -np.inf)


def test_made_functions_have_real_signatures():
    assert list(inspect.signature(r.ns).parameters) == ["x", "df", "knots", "intercept", "Boundary_knots"]
    assert list(inspect.signature(r.qbinom).parameters) == ["p", "size", "prob", "lower_tail", "log_p", "like_r"]


def test_if_else_refuses_a_branch_with_no_values():
    with pytest.raises(StatclfError, match="no values"):
        r.if_else([True, False], None, 1)
