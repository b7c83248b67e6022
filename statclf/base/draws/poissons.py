"""Exponential and Poisson draws by the algorithms that R's help cites, so that they use the stream as R's do."""

import itertools
import math

from statclf.random import normals, uniform

_LOG_2 = math.log(2)
# The k-th is the sum of (log 2)^i / i! for i up to k.
_SERIES = list(itertools.accumulate(_LOG_2**k / math.factorial(k) for k in range(1, 17)))
_TABLE_SIZE = 35
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


def exponential() -> float:
    """Algorithm SA of Ahrens and Dieter (1972)."""
    whole = 0.0
    u = 2 * uniform()
    while u <= 1:
        whole = whole + _LOG_2
        u = 2 * u
    u -= 1
    if u <= _LOG_2:
        return whole + u
    least = uniform()
    for bound in _SERIES[1:]:
        least = min(least, uniform())
        if u <= bound:
            break
    return whole + least * _LOG_2


def poisson(mean: float) -> int:
    """By inversion below a mean of 10, and else by algorithm PD of Ahrens and Dieter (1982)."""
    if mean >= 10:
        return _by_normal(mean)
    while mean:
        u = uniform()
        chance = math.exp(-mean)
        total = chance
        for count in range(_TABLE_SIZE + 1):
            if u <= total:
                return count
            chance *= mean / (count + 1)
            total += chance
    return 0


def _by_normal(mean: float) -> int:
    spread = math.sqrt(mean)
    count = math.floor(mean + spread * normals(1).item())
    if count >= 0:
        if count >= math.floor(mean - 1.1484):
            return count
        u = uniform()
        if 6 * mean**2 * u >= (mean - count) ** 3:
            return count
        exact, normal = _chances(count, mean)
        if normal * (1 - u) <= exact:
            return count
    # What the discrete normal lacks is drawn from under a Laplace hat.
    while True:
        size = exponential()
        u = 2 * uniform() - 1
        t = 1.8 + math.copysign(size, u)
        if t > -0.6744:
            exact, normal = _chances(count := math.floor(mean + spread * t), mean)
            if 0.1069 / mean * abs(u) <= (exact - normal) * math.exp(size):
                return count


def _chances(count: int, mean: float) -> tuple[float, float]:
    """The probability of the count under Poisson's distribution, and under the discrete normal."""
    first = 1 / (24 * mean)
    second = 0.3 * first**2
    third = first * second / 7
    terms = 1 - first + 3 * second - 15 * third, first - 6 * second + 45 * third, second - 15 * third, third
    square = (0.5 + count - mean) ** 2 / mean
    normal = sum(term * square**power for power, term in enumerate(terms)) * math.exp(-square / 2)
    return math.exp(count * math.log(mean) - mean - math.lgamma(count + 1)), normal / (_ROOT_TWO_PI * math.sqrt(mean))
