"""The less common distributions, which are SciPy's behind the methods of `distribution.py`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from statclf.numerics.distributions.counts import count_at_most
from statclf.numerics.distributions.distribution import Distribution


@dataclass
class OfScipy(Distribution):
    """A distribution of `scipy.stats`. Unlike R's, it is not defined at the limits of its parameters' ranges."""

    name: str
    arguments: tuple[np.ndarray | float, ...]

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(self.name, tuple(np.broadcast_to(each, chosen.shape)[chosen] for each in self.arguments))

    def is_valid(self) -> np.ndarray:
        return ~np.isnan(self._lowest())

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return self._call("logpmf" if self._is_of_counts() else "logpdf", x)

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return self._call("cdf" if lower else "sf", self._limit(q))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return self._call("logcdf" if lower else "logsf", self._limit(q))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        probability = np.exp(p) if is_log else p
        quantiles = self._call("ppf" if lower else "isf", probability)
        # SciPy puts the least quantile of counts one below the least count.
        return np.maximum(quantiles, self._lowest())

    def _call(self, method: str, *values: np.ndarray) -> np.ndarray:
        distribution = getattr(scipy.stats, self.name)
        return getattr(distribution, method)(*values, *self.arguments)

    def _lowest(self) -> np.ndarray:
        """The least possible value, which is NaN where a parameter is out of its range."""
        return self._call("support")[0]

    def _is_of_counts(self) -> bool:
        return isinstance(getattr(scipy.stats, self.name), scipy.stats.rv_discrete)

    def _limit(self, q: np.ndarray) -> np.ndarray:
        return count_at_most(q) if self._is_of_counts() else q
