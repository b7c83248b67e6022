"""How naive Bayes models one predictor, or all the words of a bag, within each class."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy

from statclf.models.core.classes import Classes
from statclf.numerics.blocks.moments import Moments, is_constant

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEW_CLASSES = 20
THRESHOLD = 0.001  # R's stand-in for the share of a level that a class never had


@dataclass(frozen=True)
class Normal:
    """A numeric predictor. Each array has a value for each group."""

    means: np.ndarray
    sds: np.ndarray
    overall_mean: float
    overall_sd: float

    @classmethod
    def of(cls, moments: Moments) -> "Normal":
        counts = moments.counts
        means = moments.means[:, 0]
        scatter = moments.squares[:, 0]
        mean = counts @ means / max(counts.sum(), 1)
        sd = np.sqrt((scatter.sum() + counts @ (means - mean) ** 2) / max(counts.sum() - 1, 1))
        sds = np.sqrt(scatter / np.where(counts > 1, counts - 1, np.nan))
        sds[is_constant(sds, means)] = 0
        return cls(np.where(counts > 0, means, np.nan), sds, mean, 0.0 if is_constant(sd, mean) else sd)

    def table(self, classes: Classes) -> pd.DataFrame:
        return pd.DataFrame({"mean": self.means, "sd": self.sds}, classes.group_axis)

    def log_densities(self, values: np.ndarray, threshold: float, eps: float) -> np.ndarray:
        if not self.overall_sd:
            return np.zeros((len(self.sds), len(values)))
        # What stands in for a zero or unknown spread is in the variable's own units.
        sds = np.where(self.sds == 0, threshold * self.overall_sd, np.nan_to_num(self.sds, nan=self.overall_sd))
        sds = np.where((self.sds > 0) & (self.sds <= eps), threshold, sds)[:, None]
        means = np.nan_to_num(self.means, nan=self.overall_mean)[:, None]
        logs = -(((values - means) / sds) ** 2) / 2 - np.log(sds * np.sqrt(2 * np.pi))
        if eps:
            logs[logs <= np.log(eps)] = np.log(threshold)
        logs[:, np.isnan(values)] = 0
        return logs


@dataclass(frozen=True)
class LevelShares:
    """A factor, text or logical predictor."""

    shares: np.ndarray  # groups × levels
    totals: np.ndarray  # the number of rows behind each group's shares, as a column
    overall: np.ndarray
    levels: tuple[str, ...]

    @classmethod
    def of(cls, counts: np.ndarray, levels: tuple[str, ...], laplace: float) -> "LevelShares":
        totals = counts.sum(axis=1, keepdims=True) + laplace * len(levels)
        shares = (counts + laplace) / np.where(totals > 0, totals, np.nan)
        return cls(shares, totals, counts.sum(axis=0) / max(counts.sum(), 1), levels)

    def of_rows_alone(self, laplace: float) -> "LevelShares":
        """As R smooths text, in which it counts no levels. The shares then add to more than 1."""
        rows = self.totals - laplace * len(self.levels)
        return replace(self, shares=self.shares * self.totals / np.where(rows > 0, rows, np.nan), totals=rows)

    def table(self, classes: Classes) -> pd.DataFrame:
        return pd.DataFrame(self.shares, classes.group_axis, list(self.levels))

    def log_densities(self, codes: np.ndarray, threshold: float, eps: float) -> np.ndarray:
        shares = np.where(np.isnan(self.shares), self.overall, self.shares)
        logs = np.log(np.where(shares <= eps, self._stand_ins(threshold, eps), shares))
        return np.column_stack([logs, np.zeros(len(logs))])[:, codes]

    def _stand_ins(self, threshold: float, eps: float) -> np.ndarray | float:
        """What a group's share of a level that it never had counts as. It must not outweigh a level that was seen.

        So it stays below every observed share, and stands for fewer rows than any other group had at that level.
        """
        if threshold > THRESHOLD:  # the user has asked for stronger smoothing
            return threshold
        seen = np.where(self.shares > eps, self.shares, np.inf)
        fewest_rows = (seen * np.maximum(self.totals, 1)).min(axis=0)
        limits = np.minimum(seen.min(), fewest_rows / np.maximum(self.totals, 1))
        return np.where(threshold < limits, threshold, limits / 2)


@dataclass(frozen=True)
class WordShares:
    """Counts of words as multinomial, or flags as Bernoulli."""

    shares: np.ndarray  # groups × words: of a group's words, or of its texts
    are_flags: bool

    @classmethod
    def of(cls, x: "csr_array", codes: np.ndarray, sizes: np.ndarray, laplace: float, are_flags: bool) -> "WordShares":
        members = scipy.sparse.csc_array(
            (np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (len(sizes), len(codes))
        )
        # With few classes, a dense product is several times faster.
        counts = (x.T @ members.T.toarray()).T if len(sizes) <= _FEW_CLASSES else (members @ x).toarray()
        totals = sizes + 2 * laplace if are_flags else counts.sum(axis=1) + laplace * x.shape[1]
        return cls(np.ascontiguousarray((counts + laplace) / np.where(totals > 0, totals, 1)[:, None]), are_flags)

    def log_densities(self, x: "np.ndarray | csr_array", threshold: float, eps: float) -> np.ndarray:
        present = _logs_with_stand_in(self.shares, threshold, eps)
        if not self.are_flags:
            return (x @ present.T).T
        absent = _logs_with_stand_in(1 - self.shares, threshold, eps)
        return ((x > 0) @ (present - absent).T + absent.sum(axis=1)).T


def _logs_with_stand_in(shares: np.ndarray, threshold: float, eps: float) -> np.ndarray:
    """What a class never had must not outweigh what it had rarely, unless the user has raised the threshold."""
    is_seen = shares > eps
    stand_in = threshold if threshold > THRESHOLD else min(threshold, shares.min(where=is_seen, initial=1.0) / 2)
    return np.log(np.where(is_seen, shares, stand_in))
