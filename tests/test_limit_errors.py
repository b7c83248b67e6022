"""The limit on size raises an UnsupportedError, so that a port's `tryCatch` doesn't handle what R would have done."""

import numpy as np
import pytest

import statclf.r as r

CALLS = {
    "rnorm": lambda: r.rnorm(3e8),
    "sample": lambda: r.sample(10, 3e8, replace=True),
    "gl": lambda: r.gl(3e8, 1),
    "rep": lambda: r.rep(1, each=3e8),
    "mvrnorm": lambda: r.mvrnorm(2e8, [0, 0], np.eye(2)),
    "simulate": lambda: r.simulate(r.gaussian_classes([[0, 0], [1, 1]], np.eye(2)), 2e8),
    "formula": lambda: r.lm("mpg ~ I(cyl %in% 1:3e8)", r.data("mtcars")),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_too_large_a_result_is_unsupported(call):
    with pytest.raises(r.UnsupportedError, match="250,000,000"):
        call()
