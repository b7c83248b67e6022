"""Whatever the package builds is held to one limit on size, and is refused before any memory is asked for.

The refusal is an UnsupportedError, so that a port's `tryCatch` doesn't handle what R would have done.
"""

import numpy as np
import pytest
from scipy import sparse

import statclf.r as r

LEVELS = r.factor(np.arange(1_000))


@pytest.mark.parametrize(
    "call",
    [
        lambda: r.numeric(3e8),
        lambda: r.matrix(0, 20_000, 20_000),
        lambda: r.rep(1, 3e8),
        lambda: r.rep(1, each=3e8),
        lambda: r.mvrnorm(2e8, [0, 0], np.eye(2)),
        lambda: r.simulate(r.gaussian_classes([[0, 0], [1, 1]], np.eye(2)), 2e8),
        lambda: r.seq(1, 3e8),
        lambda: r.rnorm(3e8),
        lambda: r.sample(10, 3e8, replace=True),
        lambda: r.gl(3e8, 1),
        lambda: r.table(LEVELS, LEVELS, LEVELS),
        lambda: r.prcomp(sparse.eye_array(20_000, format="csr")),
        lambda: r.lm("mpg ~ I(cyl %in% 1:3e8)", r.data("mtcars")),
    ],
)
def test_a_huge_result_is_refused(call):
    with pytest.raises(r.UnsupportedError, match="250,000,000"):
        call()
