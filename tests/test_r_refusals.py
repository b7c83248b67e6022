"""What the functions of `statclf.r` refuse. Their values are compared with R's in tests/porting/scripts."""

import numpy as np
import pandas as pd
import pytest

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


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


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.eigen([[0, -1], [1, 0]]), "complex"),
        (lambda: r.chol([[1, 2], [2, 1]]), "positive definite"),
        (lambda: r.filter_(mtcars, [1]), "statclf.tidyverse"),
        (lambda: r.RNGkind("Wichmann-Hill"), "Mersenne-Twister"),
        (lambda: r.RNGversion("1.6.2"), "from 1.7"),
        (lambda: r.dist([1, np.nan]), "missing"),
        (lambda: r.rgamma(1, 2, rate=2, scale=2), "not both"),
    ],
)
def test_matrix_functions_filters_and_generators_name_the_cause_of_a_refusal(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
