"""IRLS against the algorithm as a textbook states it, and its shortcuts against the long way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statclf as s
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm import final_check
from statclf.numerics.glm.irls import irls
from statclf.numerics.glm.problem import Problem

FAMILIES = [s.binomial(), s.binomial("probit"), s.poisson(), s.Gamma("log")]


def problem_of(family, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(300, 3))
    offset = rng.normal(size=300) / 4
    mu = family.linkinv(x @ [0.5, -0.3, 0] + offset)
    draws = {"binomial": rng.random(300) < mu, "poisson": rng.poisson(mu), "Gamma": rng.gamma(3, mu / 3)}
    weights = rng.integers(1, 4, 300).astype(float)
    rows = RowBlocks(Columns.of_array(x, intercept=True), draws[family.family].astype(float), weights, offset)
    return Problem(rows, family)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: f"{family.family}-{family.link}")
def test_each_iterate_is_that_of_the_textbook(family):
    problem = problem_of(family, 1)
    rows = problem.rows
    x = rows.columns.block().toarray()
    found = irls(problem, None)
    eta = family.starting_eta(rows.y, rows.weights)
    for deviance in found.deviances:
        weights, residuals, _ = family.working(rows.y, rows.weights, eta)
        roots = np.sqrt(weights)
        beta = np.linalg.lstsq(x * roots[:, None], (eta - rows.offset + residuals) * roots)[0]
        eta = x @ beta + rows.offset
        assert_allclose(deviance, rows.weights @ family.unit_deviances(rows.y, eta), rtol=1e-12)
    assert found.converged
    assert_allclose(found.beta, beta, rtol=1e-10)
    assert_allclose(found.last_step.triangle.T @ found.last_step.triangle, x.T * weights @ x, rtol=1e-10)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("family", [s.binomial(), s.poisson()], ids=lambda family: family.family)
def test_the_final_check_bounds_the_step_that_it_spares(family, seed, monkeypatch):
    quick = irls(problem_of(family, seed), None)
    monkeypatch.setattr(final_check, "_SMALL_MOVE", 0)
    plain = irls(problem_of(family, seed), None)
    assert isinstance(quick.next_step, final_check.FinalCheck)
    assert not isinstance(plain.next_step, final_check.FinalCheck)
    assert quick.deviances == plain.deviances
    assert_array_equal(quick.beta, plain.beta)
    assert plain.next_step.decrement * (1 - 1e-9) <= quick.next_step.decrement <= plain.next_step.decrement * 1.01


@pytest.mark.parametrize("rows", [50, 40_000])
@pytest.mark.parametrize("spread", [0, 4e-16, 1e-9, 0.5])
def test_cross_products_under_weights_that_are_equal_or_nearly_so(rows, spread):
    rng = np.random.default_rng(2)
    x = rng.uniform(size=(rows, 6))
    weights = 0.1875 * (1 + spread * rng.uniform(size=rows))
    weights[-1] = weights[0]
    buffer_size = np.getbufsize()
    assert_allclose(Columns.of_array(x).block().gram(weights), x.T * weights @ x, rtol=1e-13)
    assert np.getbufsize() == buffer_size
