"""Decompositions of matrices against their definitions."""

import numpy as np

from statclf import r


def test_eigenvectors_rebuild_their_matrix():
    matrix = np.cov(np.random.default_rng(1).normal(size=(6, 40)))
    found = r.eigen(matrix)
    assert (np.diff(found.values) < 0).all()
    np.testing.assert_allclose(found.vectors * found.values @ found.vectors.T, matrix, atol=1e-12)
