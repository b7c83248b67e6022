"""Gamma and beta draws by the algorithms that R's help cites, so that they use the stream as R's do."""

import math

import scipy

from statclf.base.draws.poissons import exponential
from statclf.random import normals, uniform

_LOG_4 = math.log(4)


def gamma(shape: float) -> float:
    """With scale 1: algorithm GS of Ahrens and Dieter (1974) below a shape of 1, and else their GD (1982)."""
    if shape >= 1:
        return _by_normal(shape)
    bound = 1 + shape / math.e
    while shape:
        p = bound * uniform()
        x = p ** (1 / shape) if p < 1 else -math.log((bound - p) / shape)
        if exponential() >= (x if p < 1 else (1 - shape) * math.log(x)):
            return x
    return 0.0


def _by_normal(shape: float) -> float:
    square = shape - 0.5
    root = math.sqrt(square)
    t = normals(1).item()
    if t >= 0 or (math.sqrt(32) - 12 * root) * (u := uniform()) <= t**3:
        return (root + t / 2) ** 2
    at_zero = math.log(2 * math.pi) / 2 - math.lgamma(shape) - square + square * math.log(square)

    def log_ratio(t: float) -> float:
        """Of the exact density of t to the normal one."""
        return at_zero - root * t + t**2 / 4 + 2 * square * math.log1p(t / (2 * root))

    if root + t / 2 > 0 and math.log1p(-u) <= log_ratio(t):
        return (root + t / 2) ** 2
    # What the normal lacks is drawn from under a Laplace hat.
    if shape <= 3.686:
        centre = 0.463 + root + 0.178 * square
        spread = 1.235
        height = 0.195 / root - 0.079 + 0.16 * root
    elif shape <= 13.022:
        centre = 1.654 + 0.0076 * square
        spread = 1.68 / root + 0.275
        height = 0.062 / root + 0.024
    else:
        centre = 1.77
        spread = 0.75
        height = 0.1515 / root
    while True:
        size = exponential()
        u = 2 * uniform() - 1
        t = centre + math.copysign(spread * size, u)
        if t >= -0.71874483771719 and height * abs(u) <= math.expm1(log_ratio(t)) * math.exp(size - t**2 / 2):
            return (root + t / 2) ** 2


def beta(first: float, second: float) -> float:
    """Algorithms BB and BC of Cheng (1978), without the shortcuts that only spare logarithms."""
    small, large = sorted((first, second))
    total = small + large
    if small > 1:
        a = small
        b = large
        spread = math.sqrt((total - 2) / (2 * a * b - total))
    else:
        a = large
        b = small
        spread = 1 / small
    while True:
        u = uniform()
        chance = uniform()
        v = spread * math.log(u / (1 - u))
        # The odds are kept as a logarithm, since a small shape takes them beyond the range of floats.
        log_odds = v + math.log(a / b)
        log_sum = math.log(b) + max(log_odds, 0) + math.log1p(math.exp(-abs(log_odds)))
        if total * (math.log(total) - log_sum) + (a + 1 / spread) * v - _LOG_4 >= math.log(u * u * chance):
            is_first = first <= second if small > 1 else first > second
            return float(scipy.special.expit(log_odds if is_first else -log_odds))
