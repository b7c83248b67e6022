"""`simulate` draws the same rows from a seed, whichever eigenvectors LAPACK chooses."""

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose

import statclf as s

COVARIANCES = {
    "distinct": [[2, 1, 0.3], [1, 3, -1], [0.3, -1, 4]],
    "equal correlations": np.full((3, 3), 0.4) + 0.6 * np.eye(3),
    "spherical": np.eye(3),
    "unlike units": np.diag([1e-8, 1, 1e8]),
}


@pytest.mark.parametrize("covariance", COVARIANCES.values(), ids=COVARIANCES)
def test_draws_depend_on_the_seed_alone(covariance, monkeypatch):
    def drawn():
        s.set_seed(5)
        return s.simulate(truth, 20_000).iloc[:, :3].to_numpy()

    def other_eigenvectors(matrix):
        sizes, axes = np.linalg.eigh(matrix)
        is_tied = np.isclose(sizes, sizes[0], rtol=1e-12, atol=0)
        axes[:, is_tied] @= np.linalg.qr(np.random.default_rng(1).normal(size=(is_tied.sum(),) * 2))[0]
        return sizes, axes * [-1, 1, -1]

    truth = s.gaussian_classes(pd.DataFrame(0.0, ["a", "b"], ["x", "y", "z"]), covariance)
    first = drawn()
    spreads = np.sqrt(np.diag(covariance))
    assert_allclose(np.cov((first / spreads).T), covariance / np.outer(spreads, spreads), atol=0.04)
    monkeypatch.setattr(scipy.linalg, "eigh", other_eigenvectors)
    assert_allclose(drawn() / spreads, first / spreads, atol=1e-9)
