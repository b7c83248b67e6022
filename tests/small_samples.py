"""Samples so small that their fits are often separated or on a boundary."""

import warnings

import numpy as np
import pandas as pd
from scipy import special

from statclf import StatclfWarning


def quietly(model, *args, **kwargs):
    with warnings.catch_warnings(action="ignore", category=StatclfWarning):
        return model(*args, **kwargs)


def small_data(seed):
    generator = np.random.default_rng(seed)
    n = generator.choice([10, 16, 40])
    d = pd.DataFrame({"x": generator.standard_t(2, n).round(seed % 2), "g": np.resize(list("abc"), n)})
    eta = 1.5 * d.x + 2 * (d.g == "b")
    return d.assign(
        y=generator.binomial(1, special.expit(eta)),
        c=generator.poisson(np.exp(eta.clip(-9, 3) / 2 - 1)),
        m=np.r_[0, 1, 2, np.argmax(np.outer(eta, [0, 1, -1]) + generator.gumbel(size=(n, 3)), axis=1)[3:]],
    )
