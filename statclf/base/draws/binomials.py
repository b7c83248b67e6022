"""Binomial draws by Kachitvichyanukul and Schmeiser (1988), Binomial random variate generation, CACM 31, 216-222."""

import math

import numpy as np

from statclf.random import LARGEST_INTEGER, uniform, uniforms


def binomials(size: np.ndarray, prob: np.ndarray) -> np.ndarray:
    """One draw for each pair of parameters, in order. A certain outcome takes nothing from the stream."""
    rarer = np.minimum(prob, 1 - prob)
    uncertain = size * rarer > 0
    huge = size >= LARGEST_INTEGER
    by_rejection = (size * rarer >= 30) & ~huge
    counts = np.zeros(len(size))
    u = np.zeros(len(size))
    # Rejection uses a varying number of uniforms. Every other draw uses one, so those between are taken at once.
    start = 0
    hat = None
    for place in np.flatnonzero(by_rejection).tolist():
        if start < place:
            _fill(u[start:place], uncertain[start:place])
        n = size.item(place)
        p = rarer.item(place)
        hat = hat if hat and (hat.n, hat.p) == (n, p) else _Hat(n, p)
        counts[place] = hat.draw()
        start = place + 1
    _fill(u[start:], uncertain[start:])
    small = uncertain & ~by_rejection & ~huge
    counts[small] = _by_inversion(u[small], size[small], rarer[small])
    counts = np.where(prob > 0.5, size - counts, counts)
    if (huge := huge & uncertain).any():
        from scipy.stats import binom

        counts[huge] = binom.isf(u[huge], size[huge], prob[huge])
    return counts.astype(np.int64)


def _fill(u: np.ndarray, wanted: np.ndarray) -> None:
    u[wanted] = uniforms(int(wanted.sum()))


def _by_inversion(u: np.ndarray, n: np.ndarray, p: np.ndarray) -> np.ndarray:
    """The paper's BINV: take the chances of 0, 1, 2… off u until it is used up."""
    counts = np.zeros(len(u))
    left = np.arange(len(u))
    chance = np.exp(n * np.log1p(-p))
    odds = p / (1 - p)
    count = 0
    while (going := (u >= chance) & (chance > 0) & (count < n)).any():
        left = left[going]
        u = (u - chance)[going]
        chance = chance[going]
        n = n[going]
        odds = odds[going]
        count += 1
        counts[left] = count
        chance *= odds * (n + 1) / count - odds
    return counts


class _Hat:
    """The paper's BTPE: a triangle, two parallelograms and two exponential tails cover the distribution."""

    def __init__(self, n: float, p: float) -> None:
        self.n = n
        self.p = p
        q = 1 - p
        peak = n * p + p
        self.mode = math.floor(peak)
        self.half_width = math.floor(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
        self.middle = self.mode + 0.5
        self.left = self.middle - self.half_width
        self.right = self.middle + self.half_width
        self.height = 0.134 + 20.5 / (15.3 + self.mode)
        slopes = (peak - self.left) / (peak - self.left * p), (self.right - peak) / (self.right * q)
        self.left_rate, self.right_rate = (slope * (1 + slope / 2) for slope in slopes)
        self.body_area = self.half_width * (1 + 2 * self.height)
        self.area_to_right_tail = self.body_area + self.height / self.left_rate
        self.area = self.area_to_right_tail + self.height / self.right_rate

    def draw(self) -> int:
        while True:
            u = uniform() * self.area
            v = uniform()
            if u <= self.half_width:
                return math.floor(self.middle - self.half_width * v + u)
            x, level = self._point(u, v)
            count = math.floor(x)
            if 0 <= count <= self.n and self._accepts(count, level):
                return count

    def _point(self, u: float, v: float) -> tuple[float, float]:
        """A point under the hat and outside the triangle."""
        if u <= self.body_area:
            x = self.left + (u - self.half_width) / self.height
            return x, v * self.height + 1 - abs(self.middle - x) / self.half_width
        if u <= self.area_to_right_tail:
            return self.left + math.log(v) / self.left_rate, v * (u - self.body_area) * self.left_rate
        return self.right - math.log(v) / self.right_rate, v * (u - self.area_to_right_tail) * self.right_rate

    def _accepts(self, count: int, level: float) -> bool:
        """Whether `level` is below the chance of `count` over that of the mode."""
        n = self.n
        mode = self.mode
        log_odds = math.log(self.p / (1 - self.p))
        variance = n * self.p * (1 - self.p)
        distance = abs(count - mode)
        log_level = math.log(level) if level > 0 else -math.inf
        if not 20 < distance < variance / 2 - 1:
            ways = (
                math.lgamma(mode + 1) + math.lgamma(n - mode + 1) - math.lgamma(count + 1) - math.lgamma(n - count + 1)
            )
            return log_level <= ways + (count - mode) * log_odds
        # The paper's approximations decide further out, and R's stream depends on their small errors.
        normal = -(distance**2) / (2 * variance)
        margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
        if abs(log_level - normal) > margin:
            return log_level < normal
        a = mode + 1
        b = count + 1
        c = n - mode + 1
        d = n - count + 1
        ways = (a - 0.5) * math.log(a / b) + (c - 0.5) * math.log(c / d) + (count - mode) * math.log(d / b)
        return log_level <= ways + (count - mode) * log_odds + sum(map(_stirling_remainder, (a, b, c, d)))


def _stirling_remainder(x: float) -> float:
    return 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)
