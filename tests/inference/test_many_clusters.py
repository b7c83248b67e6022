"""Clustered errors are the same whether each block sums all the clusters or only its own."""

import numpy as np

import statclf as s
from statclf.models.regression import row_scores


def test_both_ways_of_summing_clusters_agree(monkeypatch):
    fit = s.glm("I(mpg > 25) ~ weight", s.binomial, s.data("Auto"))
    of_all = s.vcovCL(fit, "~ horsepower + displacement", fix=True)
    monkeypatch.setattr(row_scores, "_MOST_SUMS", 0)
    np.testing.assert_allclose(s.vcovCL(fit, "~ horsepower + displacement", fix=True), of_all, rtol=1e-10)
