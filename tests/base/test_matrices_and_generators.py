"""Decompositions against their definitions, and what matrix functions, filters and generators refuse."""

import numpy as np
import pytest

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


def test_eigenvectors_rebuild_their_matrix():
    matrix = np.cov(np.random.default_rng(1).normal(size=(6, 40)))
    found = r.eigen(matrix)
    assert (np.diff(found.values) < 0).all()
    np.testing.assert_allclose(found.vectors * found.values @ found.vectors.T, matrix, atol=1e-12)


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
def test_refusals_name_their_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
