"""Small, awkward samples of counts, and the best negative binomial likelihood that a direct search finds for each.

The search shares no code with statclf. It takes minutes, so its results are kept in `direct_search.json`, which
`python tests/direct_search.py` writes.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

RECORD = Path(__file__).with_suffix(".json")
SAMPLES = {"log": 1000, "sqrt": 200, "identity": 200}
POWERS = {"sqrt": 2, "identity": 1}


class Sample(NamedTuple):
    formula: str
    data: pd.DataFrame
    x: np.ndarray

    @property
    def checksum(self):
        """NumPy may change its draws, and then the record is of other samples."""
        return int(self.data.y.sum())


def sample(seed):
    """8 to 60 rows, which may be sparse or Poisson's, and have a huge count, a level of zeros, weights or an offset."""
    draw = np.random.default_rng(seed)
    n = draw.integers(8, 61)
    data = pd.DataFrame(draw.normal(size=(n, 2)).round(2), columns=["x", "z"])
    data["g"] = draw.permutation(np.r_[0, 1, 2, draw.choice(3, n - 3, p=[0.48, 0.48, 0.04])]).astype(str)
    data["w"] = draw.choice([0.5, 1, 2, 7], n) if draw.random() < 0.25 else 1.0
    data["o"] = draw.uniform(0, 3, n).round(2) if draw.random() < 0.25 else 0.0
    theta = np.exp(draw.uniform(-3.5, 5))
    means = np.exp(draw.uniform(-2, 3) + draw.normal() * data.x + data.o)
    y = draw.poisson(means * draw.gamma(theta, 1 / theta, n))
    if draw.random() < 0.2:
        y[draw.random(n) < 0.7] = 0
    if draw.random() < 0.15:
        y[data.g == str(draw.integers(3))] = 0
    if draw.random() < 0.4 or not y.any():
        y[draw.choice([data.x.argmax(), data.g.argmax(), 0])] = 10 ** draw.uniform(1, 6)
    terms = [["1"], ["x"], ["x"], ["g"], ["x", "z"], ["x", "g"]][draw.integers(6)]
    columns = {"1": [], "x": [data.x], "z": [data.z], "g": [data.g == "1", data.g == "2"]}
    x = np.column_stack([np.ones(n), *(column for term in terms for column in columns[term])])
    return Sample(f"y ~ {' + '.join(terms)} + offset(o)", data.assign(y=y), x)


def log_likelihood(y, weights, log_mu, log_theta):
    """With its slopes in each log μ and in log theta."""
    theta = np.exp(log_theta)
    log_total = np.logaddexp(0, log_mu - log_theta)
    ways = -np.log(theta + y) - special.betaln(theta, y + 1)
    value = weights @ (ways - theta * log_total - y * np.logaddexp(0, log_theta - log_mu))
    slopes = y - (y + theta) * special.expit(log_mu - log_theta)
    of_theta = theta * (special.digamma(theta + y) - special.digamma(theta) - log_total) - slopes
    return value, weights * slopes, weights @ of_theta


def search(x, y, weights, offset, link):
    """The best that a general optimiser reaches from several values of theta, and for some links many slopes."""
    width = x.shape[1]
    # With this unit, coefficients near 1 are of the right size under every link.
    unit = 1 if link == "log" else y.mean() ** (1 / POWERS[link])

    def objective(parameters):
        eta = unit * x @ parameters[:-1] + offset
        if link == "log":
            value, slopes, of_theta = log_likelihood(y, weights, eta, parameters[-1])
        else:
            eta = np.maximum(eta, 1e-12)
            value, slopes, of_theta = log_likelihood(y, weights, POWERS[link] * np.log(eta), parameters[-1])
            slopes = slopes * POWERS[link] / eta
        return -value, -np.append(unit * slopes @ x, of_theta)

    draw = np.random.default_rng(0)
    bounds = [(None, None)] * width + [(-15, 14)]
    best = -np.inf
    for log_theta in (-4, -2, 0, 2, 5, 10):
        if link == "log":
            for target in (np.log(y.mean()) - offset, np.log(y + 0.5) - offset):
                start = np.append(np.linalg.lstsq(x, target)[0], log_theta)
                options = {"ftol": 1e-14, "gtol": 1e-9}
                found = optimize.minimize(objective, start, jac=True, bounds=bounds, options=options)
                best = np.fmax(best, -found.fun)
            continue
        inside = optimize.LinearConstraint(np.column_stack([x, 0 * y]), -offset / unit)
        for spread in (0, 0.3, 1, 1):
            start = np.append(spread * draw.normal(size=width), log_theta)
            start[0] += (0.1 if spread else 1) - (x @ start[:-1] + offset / unit).min()
            options = {"ftol": 1e-12, "maxiter": 200}
            found = optimize.minimize(
                objective, start, method="SLSQP", jac=True, bounds=bounds, constraints=inside, options=options
            ).x
            # The optimiser may end just outside its constraints.
            found[0] -= min((x @ found[:-1] + offset / unit).min(), 0)
            best = np.fmax(best, -objective(found)[0])
    return float(best)


def best_of(found, link):
    with np.errstate(all="ignore"):
        return search(found.x, *found.data[["y", "w", "o"]].to_numpy(float).T, link)


if __name__ == "__main__":
    record = {}
    for link, count in SAMPLES.items():
        samples = [sample(seed) for seed in range(count)]
        record[link] = [[each.checksum, round(best_of(each, link), 7)] for each in samples]
    RECORD.write_text(json.dumps(record, separators=(",", ":")) + "\n")
