"""The distributions by which naive Bayes describes a predictor within each group, that is, each class that has rows.

There are three: `Normal` for a number, `LevelShares` for a factor, and `WordShares` for all the columns of a bag of
words. Each is fitted by its `of` method, and its `log_densities` gives log f_k(x) as an array of groups × rows.

Naive Bayes multiplies densities, so one density of zero would rule out a group whatever the other predictors say. As in
R's e1071, a density of at most `eps` is therefore replaced by a small stand-in, `threshold`. Unlike R, statclf lowers
the stand-in where it would make what a group never had look more likely than what it had rarely.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import scipy

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.moments import Moments, is_constant

if TYPE_CHECKING:
    from scipy.sparse import csr_array

THRESHOLD = 0.001  # R's default. A user who gives a higher threshold wants stronger smoothing, so it is never lowered.
_FEW_GROUPS = 20  # Up to this many groups, a dense product counts their words several times faster than a sparse one.


@internal_dataclass()
class Normal:
    """A numeric predictor, which is normal within each group.

    `means` and `sds` are by group, with NaN where a group has too few values. The mean and the standard deviation of
    all the rows then stand in.
    """

    means: np.ndarray
    sds: np.ndarray
    overall_mean: float
    overall_sd: float

    @classmethod
    def of(cls, moments: Moments) -> "Normal":
        """Estimate the distribution from the moments of one column."""
        counts = moments.counts
        means = moments.means[:, 0]
        sums_of_squares = moments.sums_of_squares[:, 0]
        sds = np.sqrt(sums_of_squares / np.where(counts > 1, counts - 1, np.nan))
        sds[is_constant(sds, means)] = 0

        n = counts.sum()
        overall_mean = counts @ means / max(n, 1)
        total_sum_of_squares = sums_of_squares.sum() + counts @ (means - overall_mean) ** 2
        overall_sd = np.sqrt(total_sum_of_squares / max(n - 1, 1))
        if is_constant(overall_sd, overall_mean):
            overall_sd = 0.0
        return cls(np.where(counts > 0, means, np.nan), sds, overall_mean, overall_sd)

    def log_densities(self, values: np.ndarray, threshold: float, eps: float) -> np.ndarray:
        """A missing value gets zero in every group, and so has no say. The same goes for a constant predictor."""
        if not self.overall_sd:
            return np.zeros((len(self.sds), len(values)))
        means = np.nan_to_num(self.means, nan=self.overall_mean)[:, None]
        sds = self._usable_sds(threshold, eps)[:, None]
        logs = -(((values - means) / sds) ** 2) / 2 - np.log(sds * np.sqrt(2 * np.pi))
        if eps:
            logs[logs <= np.log(eps)] = np.log(threshold)
        logs[:, np.isnan(values)] = 0
        return logs

    def _usable_sds(self, threshold: float, eps: float) -> np.ndarray:
        """The standard deviations, with stand-ins for those that are unknown, zero or at most `eps`."""
        sds = np.nan_to_num(self.sds, nan=self.overall_sd)
        sds[self.sds == 0] = threshold * self.overall_sd  # A share of the overall spread does not depend on the units.
        sds[(self.sds > 0) & (self.sds <= eps)] = threshold
        return sds


@internal_dataclass()
class LevelShares:
    """A factor, text or logical predictor, described by the share of each level within each group."""

    shares: np.ndarray  # groups × levels, with NaN for a group that has no values
    totals: np.ndarray  # groups × 1: the denominators of the shares, which include the Laplace counts
    overall: np.ndarray  # each level's share of all the rows, which stands in for NaN
    levels: tuple[str, ...]

    @classmethod
    def of(cls, counts: np.ndarray, levels: tuple[str, ...], laplace: float) -> "LevelShares":
        """Estimate the shares from a table of groups × levels, after adding `laplace` to each of its counts."""
        totals = counts.sum(axis=1, keepdims=True) + laplace * len(levels)
        shares = (counts + laplace) / np.where(totals > 0, totals, np.nan)
        overall = counts.sum(axis=0) / max(counts.sum(), 1)
        return cls(shares, totals, overall, levels)

    def log_densities(self, codes: np.ndarray, threshold: float, eps: float) -> np.ndarray:
        """`codes` has the position of each row's level. A missing value has code −1, and gets zero in every group."""
        shares = np.where(np.isnan(self.shares), self.overall, self.shares)
        logs = np.log(np.where(shares <= eps, self._stand_ins(threshold, eps), shares))
        zeros_for_missing = np.zeros(len(logs))
        return np.column_stack([logs, zeros_for_missing])[:, codes]

    def _stand_ins(self, threshold: float, eps: float) -> np.ndarray | float:
        """The share to use, by group and level, where a group never had that level.

        It stays below every share that was observed. It also stands for fewer rows than any other group had at that
        level, since a large group could otherwise win a level that only a small group ever had.
        """
        if threshold > THRESHOLD:
            return threshold
        observed = np.where(self.shares > eps, self.shares, np.inf)
        group_sizes = np.maximum(self.totals, 1)
        fewest_rows = (observed * group_sizes).min(axis=0)
        limits = np.minimum(observed.min(), fewest_rows / group_sizes)
        return np.where(threshold < limits, threshold, limits / 2)

    def as_r_smooths_text(self, laplace: float) -> "LevelShares":
        """The shares with `laplace` left out of their totals, so that they add to more than 1.

        R adds `laplace` to a total once for each level, and finds no levels in a column of text.
        """
        row_counts = self.totals - laplace * len(self.levels)
        shares = self.shares * self.totals / np.where(row_counts > 0, row_counts, np.nan)
        return replace(self, shares=shares, totals=row_counts)


@internal_dataclass()
class WordShares:
    """All the columns of a bag of words, in which a row is a text.

    Counts of words are multinomial, and a share is the word's part of all the words of a group. Flags that say whether
    a word occurs are Bernoulli, and a share is the part of a group's texts that have the word.
    """

    shares: np.ndarray  # groups × words
    are_flags: bool

    @classmethod
    def of(
        cls, x: "csr_array", codes: np.ndarray, group_sizes: np.ndarray, laplace: float, are_flags: bool
    ) -> "WordShares":
        """Estimate the shares from a matrix of texts × words, and the code of each text's group."""
        counts = _sums_by_group(x, codes, len(group_sizes))
        # `laplace` is added once for each outcome: present and absent for a flag, and else each word.
        totals = group_sizes + 2 * laplace if are_flags else counts.sum(axis=1) + laplace * x.shape[1]
        shares = (counts + laplace) / np.where(totals > 0, totals, 1)[:, None]
        return cls(np.ascontiguousarray(shares), are_flags)

    def log_densities(self, x: "np.ndarray | csr_array", threshold: float, eps: float) -> np.ndarray:
        log_present = _logs_with_stand_in(self.shares, threshold, eps)
        if not self.are_flags:
            return (x @ log_present.T).T
        # Starting from a text with no words, and correcting for the words that it has, keeps the product sparse.
        log_absent = _logs_with_stand_in(1 - self.shares, threshold, eps)
        return ((x > 0) @ (log_present - log_absent).T + log_absent.sum(axis=1)).T


Density = Normal | LevelShares | WordShares


def _sums_by_group(x: "csr_array", codes: np.ndarray, n_groups: int) -> np.ndarray:
    """The column sums of each group's rows, found by multiplying `x` by a 0/1 matrix of groups × rows."""
    n = len(codes)
    membership = scipy.sparse.csc_array((np.ones(n), codes, np.arange(n + 1)), shape=(n_groups, n))
    if n_groups <= _FEW_GROUPS:
        return (x.T @ membership.T.toarray()).T
    return (membership @ x).toarray()


def _logs_with_stand_in(shares: np.ndarray, threshold: float, eps: float) -> np.ndarray:
    """The logs of the shares of words. The stand-in for zero is at most half the least share that was observed."""
    is_observed = shares > eps
    stand_in = threshold
    if threshold <= THRESHOLD:
        stand_in = min(threshold, shares.min(where=is_observed, initial=1.0) / 2)
    return np.log(np.where(is_observed, shares, stand_in))
