"""Awkwardly partitioned data, and the comparison of a fit to it with the fit in memory."""

import re
import warnings

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd


def example(n=300):
    """Sorted by `g`, so that each partition lacks some of its levels."""
    random = np.random.default_rng(6)
    x, z = random.normal(size=(2, n))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "y": x - z + random.normal(size=n),
            "w": random.uniform(0, 3, n) * (random.random(n) > 0.1),
            "gappy": np.where(random.random(n) < 0.1, np.nan, random.normal(size=n)),
            "count": random.poisson(np.exp(x / 3)),
            "year": random.integers(1990, 2020, n),
            "flag": random.random(n) < 1 / (1 + np.exp(-x)),
            "answer": np.where(random.random(n) < 1 / (1 + np.exp(z)), "yes", "no"),
            "kind": np.array(["low", "Middle", "top"])[np.digitize(x + z + random.normal(size=n), [-1, 1])],
            "g": np.repeat(["c", "B", "d", "a"], n // 4),
            "many": [f"m{level}" for level in random.integers(0, 20, n)],
            "o": pd.Categorical(random.choice(["S", "M", "L"], n), ["S", "M", "L", "XL"], ordered=True),
            "day": pd.Timestamp("2020-01-01"),
        },
        index=np.arange(n) + 1,
    )


def in_pieces(frame, cuts=(0, 1, 100, 100, 240)):
    """By default with two empty partitions, and one of a single row."""
    edges = [0, *cuts, len(frame)]
    pieces = [dask.delayed(frame.iloc[start:stop]) for start, stop in zip(edges, edges[1:], strict=False)]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed(pieces, meta=frame.iloc[:0], verify_meta=False)


def outcome(fitting):
    """All that a user sees of a fit."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        fit = fitting()
    predicted = fit.predict()
    seen = {"warnings": [str(warning.message) for warning in caught], "rows": fit.nobs()}
    seen["predicted"] = getattr(predicted, "posterior", predicted)
    if getattr(fit, "separation", None):  # The numbers then only show where the iteration stopped.
        return seen | {"predicted": None}
    seen |= {verb: getattr(fit, verb)() for verb in ("coef", "vcov", "residuals", "logLik") if hasattr(fit, verb)}
    report = repr(fit.summary()) if hasattr(fit, "summary") else ""
    return seen | {"print": repr(fit), "summary": re.sub(r"(?m)^(\w+ )?Residuals: ?\n.*\n.*\n\n", "", report)}


def assert_same(ours, theirs):
    ours = ours.compute() if dask.is_dask_collection(ours) else ours
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, pd.Series):
        pd.testing.assert_series_equal(ours, theirs, rtol=1e-8, atol=1e-11)
    elif isinstance(theirs, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-8, atol=1e-11)
    elif isinstance(theirs, float):
        np.testing.assert_allclose(ours, theirs, rtol=1e-8)
    else:
        assert ours == theirs
